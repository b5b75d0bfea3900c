package e2e

import (
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// layerOf places a package by the longest of these paths that holds it. A
// package may import its own part of the tree, and layers further down.
func layerOf(pkg string) (layer int, part string) {
	layers := [][]string{
		{"", "examples", "packaging", "internal/test"},
		{"internal/cli"},
		{"bench"},
		{"internal/kernel", "internal/tasks"},
		{"spmd"},
		{"internal/engine"},
		{"internal/inputs"},
		{"internal/rank"},
		{"internal/result"},
		{"io", "spmd/mpi", "slurm"},
		{"cvtree"},
		{"placement", "spmd/comm"},
		{"internal/sys"},
	}
	for i, parts := range layers {
		for _, p := range parts {
			if len(p) > len(part) && strings.HasPrefix(pkg+"/", p+"/") {
				layer, part = i, p
			}
		}
	}
	return layer, part
}

func TestImportsPointOneWay(t *testing.T) {
	list := testbed.Command(t, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testbed.Root(t)
	testbed.Binary(t) // ties the cached result to the sources
	for line := range strings.Lines(testbed.Succeed(t, list).Stdout) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], "allpairs/")
		layer, part := layerOf(pkg)
		for _, name := range names[1:] {
			if ours, ok := strings.CutPrefix(name, "allpairs/"); ok {
				if l, p := layerOf(ours); p != part && l <= layer {
					t.Errorf("%s imports %s, which is not below it", pkg, ours)
				}
			}
			if strings.Contains(name, "purego") && part != "spmd/mpi" {
				t.Errorf("%s makes foreign calls", pkg)
			}
			if strings.Contains(name, "urfave") && !slices.Contains([]string{"internal/cli", "packaging"}, part) {
				t.Errorf("%s reads the command line", pkg)
			}
		}
	}
}
