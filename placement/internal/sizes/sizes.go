// Package sizes fits files of unequal size to a plan that was made by counting
// them. It tries random swaps of twins (see region.Set), and keeps those that
// bring the hosts' bytes and the shares' costs nearer to even, by least squares.
// So every share keeps its number of pairs and files.
// Like package divide, it gives the same result on every platform.
package sizes

import (
	"math"
	"slices"

	"allpairs/placement/internal/region"
)

// mean is what the average file weighs. It is fine enough to tell sizes apart,
// and small enough for a region.Scale of millions of files.
const mean = 512

// Files are the files of a set, by position.
type Files struct {
	Order  region.Order
	groups []region.Span
	sizes  []int64
}

// New weighs the files of a set by their bytes. It returns nil if they are all
// the same, or if bytes is nil.
func New(set region.Set, bytes []int64) *Files {
	if bytes == nil || set.Len() == 0 {
		return nil
	}
	files := set.Order.Files(set.Groups...)
	all := 0.0
	for _, file := range files {
		all += float64(bytes[file])
	}
	f := &Files{make(region.Order, len(files)), set.Groups, make([]int64, len(files))}
	for at, file := range files {
		f.Order[at] = int32(file)
		f.sizes[at] = max(1, int64(math.Round(float64(bytes[file])*float64(mean*len(files))/max(all, 1))))
	}
	if slices.Min(f.sizes) == slices.Max(f.sizes) {
		return nil
	}
	return f
}

// AboutEqual says that the sizes' standard deviation is within a quarter of their mean.
func (f *Files) AboutEqual() bool {
	var squares int64
	for _, size := range f.sizes {
		squares += (size - mean) * (size - mean)
	}
	return squares <= int64(len(f.sizes))*(mean/4)*(mean/4)
}

// Scale weighs the files as they now stand.
func (f *Files) Scale(cost region.Cost) region.Scale { return region.NewScale(f.sizes, cost) }
