package bench_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"allpairs/bench/internal/job"
	"allpairs/internal/test/testbed"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// BenchmarkQuery looks up one proteome among many, on one thread: in a sampled index
// beside Mash with saved sketches, and in an exact one beside a job that has no index.
// It needs a folder such as the 414 proteomes of ShigellaProject.
func BenchmarkQuery(b *testing.B) {
	references := os.Getenv("ALLPAIRS_STRAIN_PROTEOMES")
	if references == "" {
		b.Skip("ALLPAIRS_STRAIN_PROTEOMES is not set")
	}
	files, err := job.Paths(input.Request{Paths: []string{references}, Extensions: fasta.Extensions()})
	if err != nil {
		b.Fatal(err)
	}
	mash, ours, isolate, dir := testbed.Need(b, "mash"), testbed.Binary(b), files[len(files)/2], b.TempDir()
	db, sketches := filepath.Join(dir, "refs.db"), filepath.Join(dir, "refs.msh")
	compare := func(b *testing.B, peerName string, peer ...string) {
		var ourSeconds, peerSeconds, peak float64
		for b.Loop() {
			seconds, mebibytes := timeProgram(b, ours, "query", isolate, "--db", db, "--threads", "1")
			ourSeconds, peak = ourSeconds+seconds, max(peak, mebibytes)
			seconds, _ = timeProgram(b, peer...)
			peerSeconds += seconds
		}
		b.ReportMetric(ourSeconds/float64(b.N), "s/query")
		b.ReportMetric(ourSeconds/peerSeconds, "time/"+peerName)
		b.ReportMetric(peak, "peak-MiB")
	}
	b.Run("sample-16", func(b *testing.B) {
		timeProgram(b, ours, "index", references, "--sample", "16", "-o", db, "--overwrite")
		timeProgram(b, append([]string{mash, "sketch", "-a", "-s", "10000", "-o", sketches}, files...)...)
		compare(b, "mash", mash, "dist", sketches, isolate)
	})
	b.Run("exact", func(b *testing.B) {
		timeProgram(b, ours, "index", references, "-o", db, "--overwrite")
		compare(b, "run-against", ours, "run", isolate, "--against", references, "--threads", "1", "-o", filepath.Join(dir, "out"), "--overwrite")
	})
}

func timeProgram(b *testing.B, args ...string) (seconds, peakMiB float64) {
	cmd := job.Command(b.Context(), args...)
	seconds, err := job.Time(b.Context(), cmd)
	if err != nil {
		b.Fatal(err)
	}
	return seconds, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
