package mpi

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/spmd/comm"
)

// A transport is a Comm as both implementations give it.
type transport interface {
	comm.Comm
	Barrier() error
}

// conform is what one rank does to hold a Comm to its contract.
func conform(c transport) error {
	for _, check := range []func(transport) error{
		checkBcast, checkGather, checkAlltoall, checkMessages, checkValues, checkOutOfStep, checkMismatch,
	} {
		if err := check(c); err != nil {
			return fmt.Errorf("rank %d: %w", c.Rank(), err)
		}
		runtime.GC()
	}
	return nil
}

func TestConformanceInProcess(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		var running sync.WaitGroup
		for _, c := range comm.InProcess(size) {
			running.Go(func() {
				if err := conform(c); err != nil {
					t.Errorf("%d ranks: %v", size, err)
					c.Abort(exit.Failed)
				}
			})
		}
		running.Wait()
	}
}

// With a small maxMessage, data take the path that gigabytes take otherwise.
func TestConformanceUnderMPI(t *testing.T) {
	for _, run := range []struct{ ranks, maxMessage int }{{1, maxMessage}, {3, maxMessage}, {3, 20_011}} {
		t.Run(fmt.Sprintf("%d ranks, messages to %d", run.ranks, run.maxMessage), func(t *testing.T) {
			onRanks(t, run.ranks, func(t testing.TB, c *Comm) {
				c.maxMessage = run.maxMessage
				if err := conform(c); err != nil {
					t.Fatal(err)
				}
				c.within(exitTimeout, func() error { c.broken = nil; return nil }) // by checkMismatch, on all ranks alike
			})
		})
	}
}

// pattern returns bytes that differ for each key.
func pattern(length int, key ...int) []byte {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(key))
	b := make([]byte, length)
	rand.NewChaCha8(seed).Read(b)
	return b
}

// lengths lie on both sides of the libraries' eager limits, and of ours.
func lengths() []int { return []int{0, 1, 5000, 20_011, 20_012, 40_022, 0, 7, 300_000} }

func checkBcast(c transport) error {
	for i, length := range lengths() {
		root, want, mine := i%c.Size(), pattern(length, i), []byte("ignored")
		if c.Rank() == root {
			mine = bytes.Clone(want)
		}
		if got, err := c.Bcast(root, mine); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("Bcast of %d bytes gave %d wrong ones, error %v", length, len(got), err)
		}
	}
	return nil
}

func checkGather(c transport) error {
	for i := range lengths() {
		root := i % c.Size()
		var want [][]byte
		for rank := range c.Size() {
			want = append(want, pattern(lengths()[i*(rank+1)%len(lengths())], i, rank))
		}
		mine := bytes.Clone(want[c.Rank()])
		got, err := c.Gather(root, mine)
		clear(mine)
		if c.Rank() != root {
			want = nil
		}
		if err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
			return fmt.Errorf("Gather %d is wrong, error %v", i, err)
		}
	}
	return nil
}

func checkAlltoall(c transport) error {
	for _, count := range []int{0, 1, 40, 3000} {
		random := rand.New(rand.NewPCG(1, uint64(count))) // the same on all ranks
		mapped, err := unix.Mmap(-1, 0, 16<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return err
		}
		defer unix.Munmap(mapped)
		var send, recv, want []comm.Parcel
		for i := range count {
			from, to, length := random.IntN(c.Size()), random.IntN(c.Size()), random.IntN(300)
			if i < 40 {
				length = lengths()[(i+1)%len(lengths())]
			}
			if from == c.Rank() {
				send = append(send, comm.Parcel{Peer: to, Data: pattern(length, i)})
			}
			if to == c.Rank() {
				room := make([]byte, length)
				if i%2 == 0 {
					room, mapped = mapped[:length], mapped[length:]
				}
				recv = append(recv, comm.Parcel{Peer: from, Data: room})
				want = append(want, comm.Parcel{Peer: from, Data: pattern(length, i)})
			}
		}
		err = c.Alltoall(send, recv)
		if err != nil || !slices.EqualFunc(recv, want, func(a, b comm.Parcel) bool { return bytes.Equal(a.Data, b.Data) }) {
			return fmt.Errorf("Alltoall of %d parcels is wrong, error %v", count, err)
		}
	}
	return nil
}

func checkMessages(c transport) error {
	if _, ok, err := c.Poll(); ok || err != nil {
		return fmt.Errorf("Poll found a message that nobody sent, error %v", err)
	}
	if err := c.Barrier(); err != nil {
		return err
	}
	short := lengths()[:4]
	for i, length := range short {
		for to := range c.Size() {
			b := pattern(length, c.Rank(), to, i)
			if err := c.Send(to, b); err != nil {
				return err
			}
			clear(b)
		}
	}
	// Nothing is taken before this returns, so Send cannot have waited for that.
	if err := c.Barrier(); err != nil {
		return err
	}
	next := make([]int, c.Size())
	for left := len(short) * c.Size(); left > 0; {
		p, ok, err := c.Poll()
		if err != nil {
			return err
		}
		if !ok {
			time.Sleep(time.Millisecond)
			continue
		}
		if i := next[p.Peer]; !bytes.Equal(p.Data, pattern(short[i], p.Peer, c.Rank(), i)) {
			return fmt.Errorf("message %d from rank %d is wrong", i, p.Peer)
		}
		next[p.Peer]++
		left--
	}
	if err := c.Barrier(); err != nil {
		return err
	}
	return c.Send(0, pattern(20_000)) // never taken, which must not hold up the end
}

func checkValues(c transport) error {
	ranks, err := comm.Pool(c, c.Rank())
	if err != nil || len(ranks) != c.Size() || !slices.IsSorted(ranks) || ranks[c.Size()-1] != c.Size()-1 {
		return fmt.Errorf("Pool gave %v, error %v", ranks, err)
	}
	var local error
	if c.Rank() == c.Size()-1 {
		local = exit.Refuse(errors.New("bad file"))
	}
	if err := comm.Agree(c, local); exit.Status(err) != exit.Refused || err.Error() != "bad file" {
		return fmt.Errorf("Agree gave %v", err)
	}
	return nil
}

func checkOutOfStep(c transport) error {
	if c.Size() == 1 {
		return nil
	}
	calls := []func() error{
		c.Barrier,
		func() error { _, err := c.Bcast(0, []byte{1}); return err },
		func() error { _, err := c.Bcast(1, []byte{1}); return err },
		func() error { _, err := c.Gather(1, []byte{1}); return err },
		func() error { return c.Alltoall(nil, nil) },
	}
	for i := range calls {
		if err := calls[(i+min(c.Rank(), 1))%len(calls)](); !errors.Is(err, comm.ErrOutOfStep) {
			return fmt.Errorf("different calls gave error %v", err)
		}
	}
	return checkBcast(c)
}

func checkMismatch(c transport) error {
	next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	if c.Alltoall([]comm.Parcel{{Peer: next, Data: make([]byte, 8)}}, []comm.Parcel{{Peer: previous, Data: make([]byte, 9)}}) == nil {
		return errors.New("Alltoall put 8 bytes in a parcel of 9")
	}
	return nil
}

// onRanks runs body on the ranks of each MPI family. They are copies of this
// program, which run the same test and find themselves launched.
// Each leaves a file when it has passed, because their output is interleaved.
func onRanks(t *testing.T, ranks int, body func(testing.TB, *Comm)) {
	onRanksWith(t, ranks, func(testing.TB, testbed.MPI) string { return "" }, body)
}

const libraryVariable = "ALLPAIRS_TEST_LIBRARY"

// onRanksWith is onRanks with a choice of library.
func onRanksWith(t *testing.T, ranks int, library func(testing.TB, testbed.MPI) string, body func(testing.TB, *Comm)) {
	const passedDir = "ALLPAIRS_TEST_PASSED"
	if launch, launched := Detect(); launched {
		if asRank(t, launch, body); !t.Failed() {
			if err := os.WriteFile(filepath.Join(os.Getenv(passedDir), fmt.Sprint(launch.rank)), nil, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		return
	}
	for _, family := range testbed.MPIFamilies() {
		cmd, dir := testbed.MPIRerun(t, family, ranks), t.TempDir()
		cmd.Env = append(cmd.Environ(), passedDir+"="+dir, libraryVariable+"="+library(t, family))
		r := testbed.Succeed(t, cmd)
		if passed, _ := os.ReadDir(dir); len(passed) != ranks {
			t.Errorf("%s: %d of %d ranks passed:\n%s%s", family, len(passed), ranks, r.Stdout, r.Stderr)
		}
	}
}

func asRank(t testing.TB, launch Launch, body func(testing.TB, *Comm)) {
	c, err := Open(launch, Options{Library: os.Getenv(libraryVariable), Patience: 2 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	body(t, c)
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
}
