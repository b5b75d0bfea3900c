package mpi

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/test/testbed"
	"allpairs/spmd/comm"
)

// BenchmarkTwoRanks reports what rank 0 of two measures: the speed and CPU cost
// of Alltoall beside plain sends and receives, the latency of Pool, and the CPU
// that waiting takes. Run it with -benchtime 1x.
func BenchmarkTwoRanks(b *testing.B) {
	if launch, launched := Detect(); launched {
		asRank(b, launch, measure)
		return
	}
	for _, family := range testbed.MPIFamilies() {
		b.Run(string(family), func(b *testing.B) {
			r := testbed.Succeed(b, testbed.MPIRun(b, family, 2, os.Args[0], "-test.run=^$", "-test.bench=TwoRanks", "-test.benchtime=1x"))
			for _, line := range strings.Split(r.Stdout, "figure: ")[1:] {
				var value float64
				var unit string
				fmt.Sscan(line, &value, &unit)
				b.ReportMetric(value, unit)
			}
		})
	}
}

func measure(b testing.TB, c *Comm) {
	timed := func(repeats int, f func() error) (wall, cpu float64) {
		c.Barrier()
		start, used := time.Now(), cpuTime()
		for range repeats {
			if err := f(); err != nil {
				b.Fatal(err)
			}
		}
		return time.Since(start).Seconds() / float64(repeats), (cpuTime() - used).Seconds() / float64(repeats)
	}
	report := func(value float64, unit string) {
		if c.rank == 0 {
			fmt.Println("figure:", value, unit)
		}
	}

	pool := func() error { _, err := comm.Pool(c, c.rank); return err }
	wall, _ := timed(500, pool)
	report(wall*1e6, "µs/Pool")
	for _, delay := range []time.Duration{100 * time.Millisecond, 2 * time.Second} {
		wall, cpu := timed(int(2*time.Second/delay), func() error {
			time.Sleep(time.Duration(c.rank) * delay)
			return pool()
		})
		report(100*cpu/wall, fmt.Sprintf("%%cpu-waiting-%v", delay))
	}

	const volume = 128 << 20
	parcels := func(length int) (parcels []comm.Parcel) {
		for data := range slices.Chunk(bytes.Repeat([]byte{1}, volume), length) {
			parcels = append(parcels, comm.Parcel{Peer: 1 - c.rank, Data: data})
		}
		return parcels
	}
	for _, length := range []int{8 << 20, 32 << 10} {
		name, send, recv := fmt.Sprint(length>>10, "K"), parcels(length), parcels(length)
		timed(2, func() error { return c.Alltoall(send, recv) }) // the first use of a page is slow
		wall, cpu := timed(3, func() error { return c.Alltoall(send, recv) })
		_, plainCPU := timed(3, func() error { return c.sendPlainly(send, recv) })
		report(volume/1e9/wall, "GB/s-"+name)
		report(cpu/(volume/1e9), "cpu-s/GB-"+name)
		report(cpu/plainCPU, "cpu/plain-"+name)
	}
}

// sendPlainly does Alltoall's work with a send and a receive for each parcel.
func (c *Comm) sendPlainly(send, recv []comm.Parcel) error {
	return c.do(func() (err error) {
		var requests []*request
		for i, p := range slices.Concat(recv, send) {
			name, r := "Irecv", new(request)
			if i >= len(recv) {
				name = "Issend"
			}
			defer c.release(r)
			requests = append(requests, r)
			if err := c.begin(r, name, pin(r, p.Data), uintptr(len(p.Data)), c.lib.byteType, uintptr(p.Peer), 0, c.lib.world); err != nil {
				return err
			}
		}
		return c.awaitAll(requests)
	})
}

func cpuTime() time.Duration {
	var used unix.Timespec
	unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used)
	return time.Duration(used.Nano())
}
