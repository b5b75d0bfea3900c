package pipeline

import (
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/io/journal"
)

// A window is some pairs whose items have arrived.
type window struct {
	region cut.Region
	series journal.Series
	blobs  []*blob.Blob // by position among the rank's files; nil for a bad one
	before []int64      // the weight of the items before each position
}

func newWindow(region cut.Region, series journal.Series, blobs []*blob.Blob) window {
	const leastWeight = 64 // a pair of empty items takes time too
	before := make([]int64, len(blobs)+1)
	for i, b := range blobs {
		if before[i+1] = before[i] + leastWeight; b != nil {
			before[i+1] += b.Size
		}
	}
	return window{region, series, blobs, before}
}

// weight is the bytes of both items, summed over the pairs of r.
func (w window) weight(r cut.Region) (sum float64) {
	for _, t := range r {
		rows, cols := float64(w.before[t.Rows.Hi]-w.before[t.Rows.Lo]), float64(w.before[t.Cols.Hi]-w.before[t.Cols.Lo])
		if t.Triangle {
			sum += rows * float64(t.Rows.Len()-1)
		} else {
			sum += rows*float64(t.Cols.Len()) + cols*float64(t.Rows.Len())
		}
	}
	return sum
}
