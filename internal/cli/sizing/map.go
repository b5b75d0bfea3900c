package sizing

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"allpairs/internal/tasks"
	"allpairs/io/input"
)

// Map estimates a job of one task for each file. A task's outputs are taken to
// be as large as its input.
func Map(o tasks.Options, n Nodes) (needs Needs, err error) {
	const wholeNodeCPUs = 64
	o.Inputs.Exclude = o.Output
	files, err := list(o.Inputs, o.SkipBad)
	if err != nil {
		return Needs{}, err
	}
	var preloaded int64
	if o.Preload != "" {
		if preloaded, err = treeWeight(o.Preload); err != nil {
			return Needs{}, fmt.Errorf("--preload: %w", err)
		}
	}
	ranks := n.ranksEach()
	atOnce := max(cmp.Or(n.CPUs, wholeNodeCPUs/ranks)/o.ThreadsPerTask, 1) // on each rank
	if n.CPUs > 0 || o.Runtime.Memory > 0 {
		needs.Memory = int64(ranks) * request(cmp.Or(o.Runtime.Memory, forCommands(atOnce)+min(preloaded, mostMemory)), ranks*n.Count)
	}
	needs.Scratch = preloaded
	sizes := slices.Sorted(slices.Values(weights(files)))
	for _, size := range sizes[max(len(sizes)-ranks*atOnce, 0):] {
		needs.Scratch += 2 * size
	}
	return needs, nil
}

func treeWeight(root string) (total int64, err error) {
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, err := os.Stat(path); err == nil {
			total += input.File{Path: path, Size: info.Size()}.Weight()
		}
		return nil
	})
	return total, err
}
