package resultdir

import (
	"os"
	"path/filepath"
	"slices"
)

// TreeFile is the name of a job's tree.
const TreeFile = "tree.nwk"

// SupportedTree returns the path of the job's own tree, if that has support
// values, which the matrix alone cannot give. Otherwise it returns "".
func (s Source) SupportedTree() string {
	if s.run == nil || s.run.Replicates == 0 || !slices.Contains(s.run.Outputs, TreeFile) {
		return ""
	}
	return filepath.Join(filepath.Dir(s.Path), TreeFile)
}

// JobOfTree returns the folder of the job whose own tree a path leads to, or "".
func JobOfTree(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	for _, name := range []string{target, path} { // the job's file may itself be a link
		if filepath.Base(name) == TreeFile && writerOf(name) != nil {
			return filepath.Dir(name)
		}
	}
	return ""
}

// IsOfOtherJob says whether a job wrote the source, in some other folder than dir.
func (s Source) IsOfOtherJob(dir string) bool {
	own, _ := os.Stat(filepath.Dir(s.Path))
	other, _ := os.Stat(dir)
	return s.run != nil && !os.SameFile(own, other)
}
