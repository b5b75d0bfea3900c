package spmd_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"testing"

	"allpairs/spmd"
)

// large is the toy with large blocks, which notes how they were run.
type large struct {
	toy
	mostItems int
}

func (*large) LargeBlocks() bool { return true }

func (k *large) Compare(ctx context.Context, b *spmd.Block) error {
	k.mostItems = max(k.mostItems, len(b.Items)) // the race detector sees blocks that overlap
	// Each part waits for the others, so this ends only if they have a thread each.
	var started sync.WaitGroup
	started.Add(b.Threads)
	err := b.Split(b.Threads, func(int, int) error { started.Done(); started.Wait(); return nil })
	if err != nil || b.Threads != 3 {
		return errors.Join(err, errors.New("the block does not have the rank's three threads"))
	}
	return k.toy.Compare(ctx, b)
}

func TestAKernelCanAskForLargeBlocks(t *testing.T) {
	t.Setenv("ALLPAIRS_CHECKPOINT", "100h") // so that a busy machine cuts the blocks no smaller
	k := new(large)
	o := spmd.Options{Inputs: numbered(t, 250), Output: t.TempDir(), Threads: 3, NoReport: true, Log: io.Discard}
	if err := spmd.Run(t.Context(), o, k); err != nil {
		t.Fatal(err)
	}
	if k.mostItems <= 2*64 || read(t, o.Output, "matrix.tsv") != k.table(o.Inputs, nil) {
		t.Errorf("the largest block had %d items, or the matrix is wrong", k.mostItems)
	}
}

// faulty is the toy on a machine that fails at one file.
type faulty struct {
	toy
	fault error
}

func (k *faulty) Prepare(ctx context.Context, in *spmd.Input, w io.Writer) error {
	if in.Label == "f003" {
		return k.fault
	}
	return k.toy.Prepare(ctx, in, w)
}

func TestAFaultOfTheMachineIsNeverSkipped(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 5), Output: t.TempDir(), Ranks: 2, SkipBad: true}
	host, _ := os.Hostname()
	for _, fault := range []error{spmd.MachineError(errors.New("scratch is full")), fmt.Errorf("reading: %w", syscall.ESTALE)} {
		fail(t, t.Context(), o, &faulty{fault: fault}, 1, "on "+host+": "+o.Inputs[2]+": "+fault.Error())
		if exists(o.Output, "matrix.tsv") {
			t.Error("there is a matrix without the file")
		}
	}
}
