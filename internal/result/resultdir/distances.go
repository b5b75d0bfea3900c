package resultdir

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"allpairs/cvtree/tree"
	"allpairs/io/input"
)

// Condensed returns the upper triangle, for a tree that must fit in memory
// bytes. With average, a pair may have a different distance each way.
func (m *Matrix) Condensed(memory int64, average bool) ([]float64, error) {
	if m.Layout.Cols != nil {
		return nil, fmt.Errorf("%s: a tree needs each file against every other, but %s", m.Path, m.Layout.WhyNotSquare())
	}
	labels := m.Layout.Rows
	n := len(labels)
	if need := tree.Memory(n); need > memory {
		return nil, fmt.Errorf("a tree of %d taxa needs %s of memory, and there is %s; use a larger machine or --memory, or fewer taxa with --subset",
			n, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(memory)))
	}
	m.SkipLower()
	condensed := make([]float64, 0, n*(n-1)/2)
	for i := range n {
		row, err := m.Next()
		if err != nil {
			return nil, err
		}
		if err := m.checkDistances(i, row); err != nil {
			return nil, err
		}
		for j, at := 0, i-1; j < i && !m.Layout.Symmetric; j, at = j+1, at+n-j-2 {
			there, back := condensed[at], row[j]
			if !average && math.Abs(there-back) > rounding*max(1, math.Abs(there)) {
				return nil, fmt.Errorf("%s is not symmetric: %q to %q is %g, and back is %g; --average takes the mean of the two", m.Path, labels[j], labels[i], there, back)
			}
			condensed[at] = (there + back) / 2
		}
		condensed = append(condensed, row[i+1:]...)
	}
	return condensed, nil
}

func (m *Matrix) checkDistances(i int, row []float64) error {
	if m.values() != "" {
		return nil
	}
	if err := m.checkSelf(i, row); err != nil {
		return err
	}
	if k := slices.IndexFunc(row[i:], func(v float64) bool { return v < -rounding }); k >= 0 {
		return fmt.Errorf("%s has %g for %q and %q, so it does not seem to hold distances; if it does, add --values distance", m.Path, row[i+k], m.Layout.Rows[i], m.Layout.Rows[i+k])
	}
	return nil
}

// SupportedTree returns the path of the job's own tree, if that has support
// values, which the matrix alone cannot give. Otherwise it returns "".
func (s Source) SupportedTree() string {
	const name = "tree.nwk"
	if s.run == nil || s.run.Replicates == 0 || !slices.Contains(s.run.Outputs, name) {
		return ""
	}
	return filepath.Join(filepath.Dir(s.Path), name)
}

// IsTree tells a Newick file by its name.
func IsTree(path string) bool {
	return slices.Contains([]string{".nwk", ".newick", ".tre", ".tree", ".treefile"}, strings.ToLower(filepath.Ext(input.UnpackedName(path))))
}

// ReadTree reads a Newick file.
func ReadTree(path string) (t *tree.Tree, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const limit = 256 << 20
	text, err := io.ReadAll(io.LimitReader(input.Text(file), limit))
	if err != nil {
		return nil, err
	}
	if len(text) == limit {
		return nil, fmt.Errorf("a tree may have at most %d MiB", limit>>20)
	}
	return tree.Parse(string(text))
}
