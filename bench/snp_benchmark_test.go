package bench_test

import (
	"os"
	"testing"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/peers"
	"allpairs/internal/test/testbed"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// BenchmarkSNPBesideMash needs a folder of proteomes of one species, plain or
// gzipped, such as the 414 of ShigellaProject.
func BenchmarkSNPBesideMash(b *testing.B) {
	dir := os.Getenv("ALLPAIRS_STRAIN_PROTEOMES")
	if dir == "" {
		b.Skip("ALLPAIRS_STRAIN_PROTEOMES is not set")
	}
	mash := testbed.Need(b, "mash")
	files, err := job.Paths(input.Request{Paths: []string{dir}, Extensions: fasta.Extensions()})
	if err != nil {
		b.Fatal(err)
	}
	jobs := []struct {
		name string
		*series
		elapsed float64
	}{
		{name: "exact", series: oneThread(b, dir, "--metric", "snp")},
		{name: "in-1G", series: oneThread(b, dir, "--metric", "snp", "--memory", "1G")},
		{name: "sample-8", series: oneThread(b, dir, "--metric", "snp", "--sample", "8")},
	}
	var mashSeconds float64
	for b.Loop() {
		for i := range jobs {
			jobs[i].run(b)
			jobs[i].elapsed += jobs[i].last.Elapsed
		}
		if exact, bounded := jobs[0], jobs[1]; exact.last.Digest != bounded.last.Digest {
			b.Fatal("the budget changed the matrix")
		}
		seconds, err := peers.TimeMash(b.Context(), mash, files, b.TempDir())
		if err != nil {
			b.Fatal(err)
		}
		mashSeconds += seconds
	}
	for _, j := range jobs {
		b.ReportMetric(j.elapsed/mashSeconds, j.name+"-time/mash")
		b.ReportMetric(j.peakMiB(), j.name+"-peak-MiB")
	}
}
