package spmd_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

// signalled is the toy, but its first block signals the process. All blocks then
// wait for the job to say that it is stopping.
type signalled struct {
	toy
	log         testbed.Log
	first, then syscall.Signal // then is 0 for none
	once        sync.Once
	finished    atomic.Int64 // pairs
	t           *testing.T
}

func (k *signalled) Compare(ctx context.Context, b *spmd.Block) error {
	k.once.Do(func() {
		syscall.Kill(os.Getpid(), k.first)
		testbed.Await(k.t, "the signal", func() bool { return ctx.Err() != nil || strings.Contains(k.log.String(), "pairs under way") })
		syscall.Kill(os.Getpid(), k.then)
	})
	if k.first != syscall.SIGUSR1 || k.then != 0 {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	k.onPair = func(int, int) error { k.finished.Add(1); return nil }
	return k.toy.Compare(ctx, b)
}

func TestOnlySIGUSR1FinishesTheRunningBlock(t *testing.T) {
	inputs := numbered(t, 9)
	for _, signals := range [][2]syscall.Signal{{syscall.SIGUSR1}, {syscall.SIGTERM}, {syscall.SIGUSR1, syscall.SIGINT}} {
		k := &signalled{first: signals[0], then: signals[1], t: t}
		o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Threads: 1, Log: &k.log}
		err := spmd.Run(t.Context(), o, k)
		finished := k.finished.Load()
		if polite := signals == [2]syscall.Signal{syscall.SIGUSR1}; spmd.ExitStatus(err) != 75 || polite != (finished > 0) || finished == 36 {
			t.Errorf("%v: %d pairs were finished, and then %v", signals, finished, err)
		}
		if run := succeed(t, o, new(toy)); run.PairsReused != finished || !strings.Contains(k.log.String(), fmt.Sprintf("\n%d of 36 pairs are saved", finished)) {
			t.Errorf("%v: %d pairs were finished and %d reused, after\n%s", signals, finished, run.PairsReused, &k.log)
		}
	}
}

func TestAStopBeforeTheWorkSaysSo(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	fail(t, ctx, spmd.Options{Inputs: numbered(t, 3), Output: t.TempDir(), Ranks: 2}, new(toy), 75, "0 new pairs are saved")
}
