package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestSlicesUnderMPIGiveTheSameBytesAndMoveLess(t *testing.T) {
	inputs := testbed.Proteomes(t, 24, 300_000)
	want := readText(t, runInto(t, t.TempDir(), inputs, "--format", "npy"), "matrix.npy")
	received := map[string]int64{}
	for _, c := range []struct {
		family         testbed.MPI
		slices, memory string
		want           int
	}{{testbed.OpenMPI, "1", "1G", 0}, {testbed.OpenMPI, "auto", "1G", 4}, {testbed.MPICH, "2", "61M", 2}} {
		out := t.TempDir()
		testbed.Succeed(t, testbed.MPIRun(t, c.family, 4, testbed.Binary(t), "run", inputs, "-o", out, "--format", "npy", "--separate-hosts",
			"--exchange", "on", "--slices", c.slices, "--memory", c.memory))
		run := readRecord(t, out)
		if readText(t, out, "matrix.npy") != want || run.Slices != c.want {
			t.Errorf("%+v: the matrix differs, or the job had %d slices", c, run.Slices)
		}
		for _, rank := range run.Ranks {
			received[c.slices] += rank.BytesReceived
		}
	}
	if received["auto"] > received["1"]*7/10 {
		t.Errorf("the ranks received these bytes, by --slices: %v", received)
	}
}

func TestAKilledSlicedJobResumesWithOtherSlices(t *testing.T) {
	inputs, out := slowInputs(t, 60), t.TempDir()
	want := readText(t, runInto(t, t.TempDir(), inputs), "matrix.tsv")
	cmd := testbed.MPIRun(t, testbed.OpenMPI, 3, testbed.Binary(t), "run", inputs, "-o", out, "--separate-hosts", "--slices", "3")
	startSlowJob(t, cmd, out)
	ranks := ranksUnder(cmd.Process.Pid)
	if syscall.Kill(ranks[1], syscall.SIGKILL); cmd.Wait() == nil {
		t.Fatal("the job looks finished")
	}
	for _, pid := range ranks {
		testbed.Await(t, "the ranks to end", func() bool { return testbed.Exited(pid) })
	}
	saved := savedPairs(t, out)
	run := readRecord(t, runInto(t, out, inputs, "--ranks", "2", "--slices", "2"))
	if readText(t, out, "matrix.tsv") != want || run.PairsReused != saved {
		t.Errorf("the matrix differs, or %d of %d saved pairs were reused", run.PairsReused, saved)
	}
}

func TestPlanAndSlurmKnowOfSlices(t *testing.T) {
	inputs := testbed.Proteomes(t, 24, 300_000)
	script := func(flags ...string) testbed.Result {
		args := []string{"slurm", "--nodes", "8", "--cpus", "1", "--mpi", "pmix", "--", "run", inputs, "-o", filepath.Join(t.TempDir(), "out")}
		return testbed.Succeed(t, testbed.Allpairs(t, append(args, flags...)...))
	}
	if r := script(); !strings.Contains(r.Stderr, "--slices 8 would") {
		t.Errorf("slurm does not advise slices:\n%s", r.Stderr)
	}
	if r := script("--slices", "auto"); strings.Contains(r.Stderr, "would") || !strings.Contains(r.Stdout, "--slices auto") {
		t.Errorf("slurm with slices: %+v", r)
	}

	var rows []struct{ Nodes, Slices, Pairs int }
	r := testbed.Succeed(t, testbed.Allpairs(t, "plan", inputs, "--nodes", "1,8", "--slices", "auto", "--no-estimate", "--json"))
	if err := json.Unmarshal([]byte(r.Stdout), &rows); err != nil || len(rows) != 2 || rows[0].Slices != 1 || rows[1].Slices != 8 || rows[1].Nodes != 8 {
		t.Errorf("plan with slices: %v\n%s", err, r.Stdout)
	}
}
