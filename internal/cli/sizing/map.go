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
	files, err := list(o.Request(), o.SkipBad)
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
	ahead := 0 // downloads that wait for a slot, on each rank
	if note := AssumeSizes(files); note != "" {
		ahead, needs.Notes = o.TasksAhead(atOnce), []string{note}
	}
	needs.Scratch = preloaded
	sizes := slices.Sorted(slices.Values(weights(files)))
	slices.Reverse(sizes)
	for i, size := range sizes[:min(len(sizes), ranks*(atOnce+ahead))] {
		if needs.Scratch += size; i < ranks*atOnce {
			needs.Scratch += size // for its outputs
		}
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
