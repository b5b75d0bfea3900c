package sets

import (
	"io"

	"allpairs/cvtree/internal/format"
)

// Cut returns, for each ascending list of segments, a set that has only their
// members, and the summary of the whole. A small set stays whole. It copies
// nothing until one is read.
func (s *Set) Cut(lists [][]int) ([]*io.SectionReader, error) {
	cuts, c := make([]*io.SectionReader, len(lists)), cursor{set: s}
	for i, segments := range lists {
		cut := format.NewExcerpt(s.storage)
		if !s.divisible() {
			cut.Add(0, s.storage.Size())
			cuts[i] = cut.End(nil)
			continue
		}
		t, width, buckets := s.trailer, int64(s.memberBytes()), 1<<(s.BucketBits-segmentBits)
		t.Segments = segmentSet{}
		var ends []uint32
		for _, segment := range segments {
			t.Segments[segment/64] |= 1 << (segment % 64)
			for bucket := segment * buckets; bucket < (segment+1)*buckets; bucket++ {
				start, end, err := c.bounds(bucket)
				if err != nil {
					return nil, err
				}
				ends = append(ends, uint32(cut.Add(start*width, (end-start)*width)/width+end-start))
			}
		}
		cuts[i] = cut.End(appendTail(nil, ends, t))
	}
	return cuts, nil
}
