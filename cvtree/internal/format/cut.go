package format

import (
	"io"
	"slices"
)

// segmentOf returns the segment that holds a key.
func (s Shape) segmentOf(key uint64) int { return int((key*Segments + Segments - 1) / s.Keys) }

// A reach is the segments of a page's first and last cores.
type reach struct{ first, last int }

func (v *Vector) reaches() ([]reach, error) {
	reaches := make([]reach, len(v.index))
	c := Cursor{vector: v}
	for i := range reaches {
		if err := c.nextPage(); err != nil {
			return nil, err
		}
		reaches[i] = reach{v.segmentOf(c.Key), v.segmentOf(c.page.key(len(c.page.cores) - 1))}
	}
	return reaches, nil
}

// SegmentBytes returns about how much of the vector is in each segment.
func (v *Vector) SegmentBytes() ([]int64, error) {
	reaches, err := v.reaches()
	bytes := make([]int64, Segments)
	for i, r := range reaches {
		for segment := r.first; segment <= r.last; segment++ {
			bytes[segment] += 8 * int64(v.index[i].size) / int64(r.last-r.first+1)
		}
	}
	return bytes, err
}

// Cut returns, for each ascending list of segments, a vector that has only their
// pages, and the summary of the whole. It copies nothing until one is read.
func (v *Vector) Cut(lists [][]int) ([]*io.SectionReader, error) {
	reaches, err := v.reaches()
	if err != nil {
		return nil, err
	}
	cuts := make([]*io.SectionReader, len(lists))
	for i, segments := range lists {
		cut := NewExcerpt(v.storage)
		var index []entry
		for page, r := range reaches {
			if at, _ := slices.BinarySearch(segments, r.first); at < len(segments) && segments[at] <= r.last {
				e := v.index[page]
				e.offset = cut.Add(e.offset, 8*int64(e.size))
				index = append(index, e)
			}
		}
		cuts[i] = cut.End(slices.Concat(bytesOf(index), bytesOf([]trailer{{v.Summary, int64(len(index)), version}})))
	}
	return cuts, nil
}
