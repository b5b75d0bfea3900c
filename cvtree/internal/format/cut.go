package format

import (
	"io"
	"slices"
)

// segmentOf returns the segment that holds a key.
func (s Shape) segmentOf(key uint64) int { return int((key*Segments + Segments - 1) / s.Keys) }

// SegmentBytes returns about how much of the vector is in each segment.
func (v *Vector) SegmentBytes() []int64 {
	bytes := make([]int64, Segments)
	for _, e := range v.index {
		first, last := v.segmentOf(e.firstKey), v.segmentOf(e.lastKey)
		for segment := first; segment <= last; segment++ {
			bytes[segment] += 8 * int64(e.size) / int64(last-first+1)
		}
	}
	return bytes
}

// Cut returns, for each ascending list of segments, a vector that has only their
// pages, and the summary of the whole. It copies nothing until one is read.
func (v *Vector) Cut(lists [][]int) []*io.SectionReader {
	cuts := make([]*io.SectionReader, len(lists))
	var index []entry
	for i, segments := range lists {
		cut := NewExcerpt(v.storage)
		index = index[:0]
		for _, e := range v.index {
			for len(segments) > 0 && v.SegmentStart(segments[0]+1) <= e.firstKey {
				segments = segments[1:]
			}
			if len(segments) > 0 && v.SegmentStart(segments[0]) <= e.lastKey {
				e.offset = cut.Add(e.offset, 8*int64(e.size))
				index = append(index, e)
			}
		}
		cuts[i] = cut.End(slices.Concat(bytesOf(index), bytesOf([]trailer{{v.Summary, int64(len(index)), version}})))
	}
	return cuts
}
