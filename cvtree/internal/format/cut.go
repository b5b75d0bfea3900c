package format

import (
	"io"
	"slices"
	"sort"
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
		c := &cutVector{whole: v.storage}
		var index []entry
		for page, r := range reaches {
			if at, _ := slices.BinarySearch(segments, r.first); at < len(segments) && segments[at] <= r.last {
				index = append(index, c.add(v.index[page]))
			}
		}
		c.tail = slices.Concat(bytesOf(index), bytesOf([]trailer{{v.Summary, int64(len(index)), version}}))
		cuts[i] = io.NewSectionReader(c, 0, c.pageBytes+int64(len(c.tail)))
	}
	return cuts, nil
}

// A cutVector is some of another's pages, followed by its own index and trailer.
type cutVector struct {
	whole     Storage
	runs      []pageRun
	pageBytes int64
	tail      []byte
}

// A pageRun is neighbouring pages: where they end in the cut vector, and how much later they are in the whole.
type pageRun struct{ end, shift int64 }

// add appends a page, and returns its entry in the new index.
func (c *cutVector) add(e entry) entry {
	shift := e.offset - c.pageBytes
	e.offset, c.pageBytes = c.pageBytes, c.pageBytes+8*int64(e.size)
	if last := len(c.runs) - 1; last >= 0 && c.runs[last].shift == shift {
		c.runs = c.runs[:last]
	}
	c.runs = append(c.runs, pageRun{c.pageBytes, shift})
	return e
}

func (c *cutVector) ReadAt(p []byte, off int64) (done int, err error) {
	for i := sort.Search(len(c.runs), func(i int) bool { return c.runs[i].end > off }); i < len(c.runs) && done < len(p); i++ {
		n := int(min(c.runs[i].end-off, int64(len(p)-done)))
		into := p[done : done+n : done+n]
		pages, err := c.whole.Slice(off+c.runs[i].shift, n, &into)
		if err != nil {
			return done, err
		}
		done, off = done+copy(p[done:], pages), off+int64(n)
	}
	if done < len(p) {
		done += copy(p[done:], c.tail[off-c.pageBytes:])
	}
	return done, nil
}
