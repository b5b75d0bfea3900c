package resultdir

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/io/input"
)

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
