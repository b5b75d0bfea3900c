package sizing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/engine"
	"allpairs/internal/tasks"
	"allpairs/io/input"
	"allpairs/spmd"
)

// sparseFiles makes a folder of files that have a size and take no room.
func sparseFiles(t *testing.T, count int, size int64) string {
	dir := t.TempDir()
	for i := range count {
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// eightfold is a kernel whose items are 8 times the size of their files.
type eightfold struct{ spmd.Kernel }

func (eightfold) Spec() spmd.Spec     { return spmd.Spec{Distance: true} }
func (eightfold) Hints() engine.Hints { return engine.Hints{Expansion: 8} }

func TestRun(t *testing.T) {
	six, kernels := []string{sparseFiles(t, 6, gibibyte)}, []spmd.Kernel{eightfold{}}
	for name, c := range map[string]struct {
		o               spmd.Options
		nodes           int
		memory, scratch int64 // in whole gibibytes
	}{
		// Four nodes hold 4 of the 6 files each: 32 of items, and 2 to work in.
		"in memory":          {spmd.Options{Inputs: six}, 4, 34, 4},
		"more than any node": {spmd.Options{Inputs: six}, 1, 48, 6 + 2},
		"the user's budget":  {spmd.Options{Inputs: six, Memory: 10 * gibibyte}, 4, 34, 4 + 24},
		"everywhere":         {spmd.Options{Inputs: six, Placement: "everywhere"}, 4, 48, 6 + 2},
		"against":            {spmd.Options{Inputs: []string{sparseFiles(t, 1, gibibyte)}, Against: six}, 6, 18, 2},
	} {
		got, err := Run(c.o, kernels, Nodes{Count: c.nodes, CPUs: 1})
		if err != nil || got.Memory/gibibyte != c.memory || got.Scratch/gibibyte != c.scratch {
			t.Errorf("%s: %+v, error %v", name, got, err)
		}
	}

	o := spmd.Options{Inputs: append(six, "/no/such/file")}
	if _, err := Run(o, kernels, Nodes{Count: 1}); err == nil || !strings.Contains(err.Error(), "/no/such/file") {
		t.Errorf("a missing file gives %v", err)
	}
	o.SkipBad = true
	if _, err := Run(o, kernels, Nodes{Count: 1}); err != nil {
		t.Errorf("a skipped file gives %v", err)
	}
}

func TestMap(t *testing.T) {
	o := tasks.Options{Inputs: input.Request{Paths: []string{sparseFiles(t, 9, gibibyte)}}, Preload: sparseFiles(t, 2, 5*gibibyte), ThreadsPerTask: 2}
	if got, err := Map(o, Nodes{Count: 3, CPUs: 4}); err != nil || got.Scratch != (10+2*2)*gibibyte || got.Memory <= 11*gibibyte {
		t.Errorf("two tasks at once: %+v, error %v", got, err)
	}
	if got, err := Map(o, Nodes{Count: 3}); err != nil || got.Memory != 0 {
		t.Errorf("whole nodes: %+v, error %v", got, err)
	}
}
