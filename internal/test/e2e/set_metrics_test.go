package e2e

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestSetMetricsGiveTheSameBytesHoweverTheyRun(t *testing.T) {
	files := filesIn(t, testbed.Genomes(t, 6, 100_000))
	for _, metric := range []string{"snp", "snp-count", "mash"} {
		t.Run(metric, func(t *testing.T) {
			t.Parallel()
			job := slices.Concat([]string{"--metric", metric, "--no-report"}, files)
			asNPY := func(job []string, flags ...string) []string {
				return slices.Concat(job, flags, []string{"--format", "npy"})
			}
			whole := runInto(t, t.TempDir(), asNPY(job)...)

			sliced := t.TempDir()
			testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Binary(t), asNPY(append([]string{"run", "-o", sliced}, job...), "--separate-hosts", "--slices", "2")...))
			if run := readRecord(t, sliced); run.Slices != 2 || run.Ranks[0].SumBytesSent+run.Ranks[1].SumBytesSent == 0 {
				t.Errorf("the job had %d slices, or its ranks sent no sums", run.Slices)
			}
			resumed := runInto(t, t.TempDir(), asNPY(job[:len(job)-2])...)
			if run := readRecord(t, runInto(t, resumed, asNPY(job)...)); run.PairsReused != 6 || run.PairsComputed != 9 {
				t.Errorf("%d pairs computed and %d reused", run.PairsComputed, run.PairsReused)
			}
			for how, out := range map[string]string{"sliced": sliced, "resumed": resumed} {
				if readText(t, out, "matrix.npy") != readText(t, whole, "matrix.npy") {
					t.Errorf("%s, the matrix differs", how)
				}
			}

			want := testbed.Succeed(t, testbed.Allpairs(t, "export", whole, "--nearest", "2")).Stdout
			if got := readText(t, runInto(t, t.TempDir(), append(job, "--nearest", "2")...), "pairs.tsv"); got != want || strings.Count(got, "\n") != 12 {
				t.Errorf("--nearest gives\n%swant\n%s", got, want)
			}
		})
	}
}

func TestSetMetricsGiveTheSameBytesInLittleMemory(t *testing.T) {
	// Under this budget, a set takes more than one pass to build, and some go to scratch.
	genomes := testbed.Genomes(t, 4, 1_000_000)
	for _, metric := range []string{"snp", "snp-count", "mash"} {
		t.Run(metric, func(t *testing.T) {
			t.Parallel()
			job := []string{genomes, "--metric", metric, "--no-report", "--format", "npy", "--threads", "2"}
			free, bounded := runInto(t, t.TempDir(), job...), runInto(t, t.TempDir(), append(job, "--memory", "61M")...)
			if readText(t, bounded, "matrix.npy") != readText(t, free, "matrix.npy") {
				t.Error("the budget changed the matrix")
			}
		})
	}
}

func TestSampledSetMetricsAreCloseToTheExactOnes(t *testing.T) {
	genomes := testbed.Genomes(t, 4, 100_000)
	for _, metric := range []string{"snp", "snp-count", "mash"} {
		t.Run(metric, func(t *testing.T) {
			t.Parallel()
			exact := runInto(t, t.TempDir(), genomes, "--no-report", "--metric", metric)
			sampled := runInto(t, t.TempDir(), genomes, "--no-report", "--metric", metric, "--sample", "4")
			closest, err := strconv.ParseFloat(readCells(t, exact, "matrix.tsv")[[2]string{"s1", "s2"}], 64)
			if got := rmsError(t, sampled, exact); err != nil || !(got > 0 && got < 0.15*closest) {
				t.Errorf("the RMS error is %v, where close relatives are at %v (%v)", got, closest, err)
			}
			if e := readRecord(t, sampled).Estimate; e == nil || e.Sample != 4 || e.TypicalError <= 0 {
				t.Errorf("the estimate is %+v", e)
			}
		})
	}
}

func TestTheMashMetricIsWhatMashGivesWithEveryKmer(t *testing.T) {
	mash := testbed.Need(t, "mash")
	for name, c := range map[string]struct {
		dir   string
		flags []string
	}{
		"DNA":     {testbed.Genomes(t, 4, 20_000), nil},
		"protein": {testbed.Proteomes(t, 4, 20_000), []string{"-a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sketch := filepath.Join(t.TempDir(), "all.msh")
			testbed.Succeed(t, testbed.Command(t, mash, slices.Concat([]string{"sketch", "-s", "100000", "-o", sketch}, c.flags, filesIn(t, c.dir))...))
			table := testbed.Succeed(t, testbed.Command(t, mash, "dist", sketch, sketch)).Stdout
			ours := readCells(t, runInto(t, t.TempDir(), c.dir, "--no-report", "--metric", "mash"), "matrix.tsv")
			if strings.Count(table, "\n") != len(ours) {
				t.Fatalf("we have %d cells, and mash gives\n%s", len(ours), table)
			}
			label := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
			for line := range strings.Lines(table) {
				fields := strings.Split(line, "\t")
				pair := [2]string{label(fields[0]), label(fields[1])}
				want, wantErr := strconv.ParseFloat(fields[2], 64)
				got, err := strconv.ParseFloat(ours[pair], 64)
				// Mash prints six digits.
				if err != nil || wantErr != nil || math.Abs(got-want) > 1e-6 {
					t.Errorf("%v: got %q, and mash gives %q", pair, ours[pair], fields[2])
				}
			}
		})
	}
}
