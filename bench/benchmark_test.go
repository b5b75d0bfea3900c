package bench_test

import (
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/peers"
	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

// These benchmarks time whole runs of the built program, each beside another
// in the same run. Use -benchtime 1x or 3x.

const mebibyte = 1 << 20

// A series is the runs of one job.
type series struct {
	runner job.Runner
	job    job.Job
	layout job.Layout

	seconds float64 // in all
	peak    int64   // of any rank in any run
	last    job.Outcome
}

func oneThread(b *testing.B, dir string, flags ...string) *series {
	return &series{
		runner: job.Runner{Program: testbed.Binary(b), Launcher: job.Local(), Dir: b.TempDir(), Env: []string{"GOMAXPROCS=1"}},
		job:    job.Job{Command: "run", Flags: flags, Inputs: input.Request{Paths: []string{dir}}},
		layout: job.Layout{Nodes: 1, RanksPerNode: 1, Threads: 1},
	}
}

// onRanks makes real processes of the ranks, so that each has its own peak.
func (s *series) onRanks(b *testing.B, ranks int) *series {
	for _, setting := range testbed.MPIEnv() {
		name, value, _ := strings.Cut(setting, "=")
		b.Setenv(name, value)
	}
	s.layout.Nodes, s.runner.Env = ranks, nil
	var err error
	if s.runner.Launcher, err = job.Discover(b.Context(), []string{testbed.Launcher(b, testbed.OpenMPI)}, s.layout); err != nil {
		b.Fatal(err)
	}
	return s
}

func (s *series) run(b *testing.B) {
	var err error
	if s.last, err = s.runner.Run(b.Context(), s.job, s.layout); err != nil {
		b.Fatal(err)
	}
	s.seconds += s.last.WallSeconds
	for _, rank := range s.last.Ranks {
		s.peak = max(s.peak, rank.PeakMemory)
	}
}

func (s *series) peakMiB() float64 { return float64(s.peak) / mebibyte }

func shigella(b *testing.B) string {
	dir := b.TempDir()
	if err := peers.Untar(b.Context(), testbed.ReferenceData(b, "shigella.tar.xz"), dir); err != nil {
		b.Fatal(err)
	}
	return dir
}

func BenchmarkShigellaBesideMash(b *testing.B) {
	mash, dir := testbed.Need(b, "mash"), shigella(b)
	files, _ := filepath.Glob(filepath.Join(dir, "*.faa"))
	ours := oneThread(b, dir)
	var ourSeconds, mashSeconds float64
	for b.Loop() {
		ours.run(b)
		seconds, err := peers.TimeMash(b.Context(), mash, files, b.TempDir())
		if err != nil {
			b.Fatal(err)
		}
		ourSeconds, mashSeconds = ourSeconds+ours.last.Elapsed, mashSeconds+seconds
	}
	b.ReportMetric(ourSeconds/mashSeconds, "time/mash")
	b.ReportMetric(ours.peakMiB(), "peak-MiB")
}

func BenchmarkShigellaIn256M(b *testing.B) {
	withBudget(b, shigella(b), "256M")
}

// BenchmarkLargeGenomes has vectors smaller than the budget at k=12, and
// larger at k=13.
func BenchmarkLargeGenomes(b *testing.B) {
	dir := testbed.Genomes(b, 2, 150_000_000)
	for _, k := range []string{"12", "13"} {
		b.Run("k="+k, func(b *testing.B) { withBudget(b, dir, "256M", "-k", k) })
	}
}

// withBudget sets a job under a memory budget beside the same job without one.
func withBudget(b *testing.B, dir, budget string, flags ...string) {
	free, bounded := oneThread(b, dir, flags...), oneThread(b, dir, append(flags, "--memory", budget)...)
	for b.Loop() {
		free.run(b)
		bounded.run(b)
		if free.last.Digest != bounded.last.Digest {
			b.Fatal("the budget changed the matrix")
		}
	}
	b.ReportMetric(bounded.seconds/free.seconds, "time/unbounded")
	b.ReportMetric(bounded.peakMiB(), "peak-MiB")
	b.ReportMetric(free.peakMiB(), "unbounded-peak-MiB")
	b.ReportMetric(float64(free.last.Ranks[0].BytesPrepared)/float64(free.last.Files)/mebibyte, "MiB/vector")
}

func BenchmarkManyTinyFiles(b *testing.B) {
	tiny := func(count int) *series {
		return oneThread(b, testbed.Proteomes(b, count, 300), "--format", "npy", "--no-tree").onRanks(b, 2)
	}
	few, many := tiny(2_000), tiny(20_000)
	for b.Loop() {
		few.run(b)
		many.run(b)
	}
	perPair := func(s *series) float64 { return s.seconds / float64(b.N) / float64(s.last.Work) }
	b.ReportMetric(perPair(many)/perPair(few), "pair-time/2000-files")
	b.ReportMetric(perPair(many)*1e9, "ns/pair")
	b.ReportMetric(many.peakMiB(), "peak-MiB/rank")
}

var nearestFiles = flag.Int("nearest-files", 100_000, "how many files BenchmarkNearestOfManyTinyFiles compares")

// BenchmarkNearestOfManyTinyFiles measures the memory and the disk that a sparse job takes.
func BenchmarkNearestOfManyTinyFiles(b *testing.B) {
	s := oneThread(b, testbed.Proteomes(b, *nearestFiles, 300), "--nearest", "10").onRanks(b, 2)
	var stored int64
	measure := func(dir string) error {
		run, err := record.Read(dir)
		if err != nil {
			return err
		}
		if run.Sparse.Lines != 10*int64(*nearestFiles) {
			return fmt.Errorf("the list has %d lines", run.Sparse.Lines)
		}
		for _, rank := range run.Ranks {
			s.peak = max(s.peak, rank.PeakMemory)
		}
		b.ReportMetric(run.WallSeconds/float64(run.PairsComputed)*1e9, "ns/pair")
		stored, err = bytesIn(dir)
		return err
	}
	for b.Loop() {
		if _, err := s.runner.Inspect(b.Context(), s.job, s.layout, measure); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(s.peakMiB(), "peak-MiB/rank")
	b.ReportMetric(float64(stored)/mebibyte, "output-MiB")
}

func bytesIn(dir string) (bytes int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}
