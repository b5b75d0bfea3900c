package cv

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"allpairs/cvtree"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

func TestPrepareWithLittleMemory(t *testing.T) {
	k, err := New(Options{Options: cvtree.Options{K: 9}})
	if err != nil {
		t.Fatal(err)
	}
	in := spmd.Input{Path: filepath.Join(testbed.Genomes(t, 2, 200_000), "s1.fna"), Memory: 1 << 30}
	var want, got bytes.Buffer
	if err := k.Prepare(t.Context(), &in, &want); err != nil {
		t.Fatal(err)
	}

	in.Memory, in.Scratch = 100<<10, t.TempDir()
	if err := k.Prepare(t.Context(), &in, &got); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("the vector differs, or %v", err)
	}
	if left, _ := os.ReadDir(in.Scratch); len(left) > 0 {
		t.Errorf("scratch still has %v", left)
	}

	in.Scratch = filepath.Join(in.Scratch, "missing")
	if err := k.Prepare(t.Context(), &in, io.Discard); exit.Status(err) != exit.Failed {
		t.Errorf("without scratch, the error is %v", err)
	}
}
