package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// A sleepingJob has 4 ranks of one thread, whose commands only sleep, so that two cores suffice.
type sleepingJob struct {
	files    int
	seconds  func(a, b int) float64 // for a pair
	slowness [4]float64
}

// run returns the job's time, and the least that its commands' own times allow.
func (j sleepingJob) run(b *testing.B, schedule string) (seconds, ideal float64) {
	// Each file has the times of its pairs, a line for each rank.
	files, work, speed := map[string]string{}, 0.0, 0.0
	for a := range j.files {
		text := fmt.Sprintln(a + 1)
		for _, slowness := range j.slowness {
			for other := range j.files {
				text += fmt.Sprintf("%.4f ", j.seconds(min(a, other), max(a, other))*slowness)
			}
			text += "\n"
		}
		files[fmt.Sprintf("f%02d", a)] = text
		for other := range a {
			work += j.seconds(other, a)
		}
	}
	for _, slowness := range j.slowness {
		speed += 1 / slowness
	}
	const command = `read other <{b}; { read _; for r in 0 1 2 3; do read times; [ $r = $RANK ] && break; done; } <{a}
		set -- $times; shift $((other - 1)); sleep $1; echo 1`
	out := b.TempDir()
	testbed.Succeed(b, withRanks(b, 4, "run", filepath.Join(inputFolder(b, files), "in"), "-o", out, "--exec", command, "--threads", "1", "--separate-hosts", "--schedule", schedule))
	return wallSeconds(b, out), work / speed
}

func wallSeconds(b *testing.B, out string) float64 {
	run, err := record.Read(out)
	if err != nil {
		b.Fatal(err)
	}
	return run.WallSeconds
}

// BenchmarkSteal reports the time of --schedule steal as a ratio to the ideal, which
// leaves out starting the commands and should be under 1.25, and to the static plan's.
func BenchmarkSteal(b *testing.B) {
	even, constant := [4]float64{1, 1, 1, 1}, func(int, int) float64 { return 0.15 }
	for _, c := range []struct {
		name string
		sleepingJob
	}{
		{"even", sleepingJob{28, constant, even}},
		{"slow-rank", sleepingJob{22, constant, [4]float64{1, 4, 1, 1}}},
		{"hundredfold-at-random", sleepingJob{24, func(a, b int) float64 {
			return 0.008 * math.Pow(100, rand.New(rand.NewPCG(uint64(a), uint64(b))).Float64())
		}, even}},
		{"hundredfold-in-a-corner", sleepingJob{24, func(_, b int) float64 {
			if b < 12 {
				return 0.6
			}
			return 0.006
		}, even}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				static, _ := c.run(b, "static")
				steal, ideal := c.run(b, "steal")
				b.ReportMetric(steal/ideal, "x-ideal")
				b.ReportMetric(steal/static, "x-static")
				b.ReportMetric(steal, "s")
			}
		})
	}
}

// BenchmarkStealCVTree reports the time of a CVTree job with --schedule steal, as a ratio to the
// static plan's: on sound ranks, and with one suspended for 0.3 s in every 0.4 s. Each rank needs a core.
func BenchmarkStealCVTree(b *testing.B) {
	inputs, ranks := testbed.Proteomes(b, 500, 400_000), min(4, max(2, runtime.NumCPU()))
	for _, suspend := range []bool{false, true} {
		run := func(b *testing.B, schedule string) (seconds float64, matrix string) {
			out := b.TempDir()
			cmd := withRanks(b, ranks, "run", inputs, "-o", out, "--threads", "1", "--separate-hosts", "--no-tree", "--no-report", "--schedule", schedule)
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			rank := processOfRank(b, cmd.Process.Pid, ranks-1)
			for suspend && rank.Signal(syscall.SIGSTOP) == nil {
				time.Sleep(300 * time.Millisecond)
				rank.Signal(syscall.SIGCONT)
				time.Sleep(100 * time.Millisecond)
			}
			if err := cmd.Wait(); err != nil {
				b.Fatal(err)
			}
			return wallSeconds(b, out), readText(b, out, "matrix.tsv")
		}
		b.Run("suspended="+strconv.FormatBool(suspend), func(b *testing.B) {
			if !suspend {
				run(b, "static") // a first run pays for reading the inputs, and for memory that a virtual machine has not touched
			}
			for b.Loop() {
				static, want := run(b, "static")
				steal, got := run(b, "steal")
				if got != want {
					b.Fatal("the matrices differ")
				}
				b.ReportMetric(steal/static, "x-static")
				b.ReportMetric(steal, "s")
			}
		})
	}
}
