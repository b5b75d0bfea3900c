package cluster

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/resultdir"
)

// Task is what messages call this package's work.
const Task = "clustering"

// OfMatrix clusters the rows of a square matrix. With average, a pair may have
// a different distance each way, and their mean counts. o.Memory must be set.
func OfMatrix(ctx context.Context, m *resultdir.Matrix, average bool, o Options) (Clusters, error) {
	if err := m.NeedsSquare(Task); err != nil {
		return Clusters{}, err
	}
	n := len(m.Layout.Rows)
	o.KeepTiny = m.Layout.KeepTiny
	m.AllowGaps()
	triangles := 0
	if o.Linkage.NeedsEveryPair() {
		triangles++
	}
	if !m.Layout.Symmetric { // a pair's two directions are far apart in the file
		triangles++
	}
	if need := int64(triangles) * tree.Memory(n); need > o.Memory {
		advice := "use a larger machine or --memory, or fewer files with --subset"
		if m.Layout.Symmetric {
			advice += "; --linkage single and greedy hold only one row at a time"
		}
		return Clusters{}, fmt.Errorf("%s linkage of %d files needs %s of memory, and there is %s; %s",
			o.Linkage, n, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(o.Memory)), advice)
	}
	if m.Layout.Symmetric {
		return Find(ctx, n, m.EachDistance, o)
	}
	condensed, err := m.Condensed(o.Memory, average)
	if err != nil {
		return Clusters{}, err
	}
	return Condensed(ctx, n, condensed, o)
}
