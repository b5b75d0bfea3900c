package cluster

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func slurmAvoidsAMissingPlugin(t *testing.T, c *testbed.Cluster) {
	lacksPMIx, inputs := c.WithoutPlugin(t, "mpi_pmix"), testbed.Proteomes(t, 3, 300)
	for _, job := range []struct {
		flags     []string
		note, log string
	}{
		{[]string{"--nodes", "1"}, "", "on 1 rank"},
		{[]string{"--nodes", "2"}, "so the job uses pmi2", "on 2 ranks"},
		{[]string{"--mpi", "pmi2", "--sbatch=--ntasks-per-node=2"}, "", "on 2 ranks"},
	} {
		submit := c.Command(t, testbed.Binary(t), slices.Concat([]string{"slurm", "--submit", "--cpus", "1"}, job.flags, []string{"--", "run", inputs, "-o", "out"})...)
		submit.Dir, submit.Env = t.TempDir(), append(submit.Env, lacksPMIx)
		r := testbed.Succeed(t, submit)
		id := regexp.MustCompile(`\d+`).FindString(r.Stdout)
		if state, log := c.Wait(t, id), slurmLog(submit.Dir, id); state != "COMPLETED" || !strings.Contains(log, job.log) || !strings.Contains(r.Stderr, job.note) {
			t.Errorf("%v: the job is %s\n%s%s", job.flags, state, r.Stderr, log)
		}
	}
	insist := c.Command(t, testbed.Binary(t), "slurm", "--nodes", "2", "--mpi", "pmix", "--", "run", inputs, "-o", "out")
	insist.Env = append(insist.Env, lacksPMIx)
	if r := testbed.Succeed(t, insist); !strings.Contains(r.Stdout, "srun --mpi=pmix ") || !strings.Contains(r.Stderr, "warning: srun --mpi=list shows no pmix") {
		t.Errorf("%+v", r)
	}
}

func TestPluginListsOfOtherSlurms(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 2, 300)
	for list, want := range map[string]string{
		"srun: MPI types are...\nsrun: none\nsrun: pmi2\nsrun: pmix_v3\n":                                   "--mpi=pmix_v3 ",
		"MPI plugin types are...\n\tnone\n\tpmi2\nspecific pmix plugin versions available: pmix_v4,pmix_v5": "--mpi=pmix_v4 ",
		"MPI plugin types are...\n\tnone\n\tcray_shasta\n":                                                  "only none, cray_shasta; give --mpi",
	} {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "srun"), []byte("#!/bin/sh\necho '"+list+"' >&2"), 0o777); err != nil {
			t.Fatal(err)
		}
		cmd := testbed.Allpairs(t, "slurm", "--nodes", "2", "--", "run", inputs, "-o", "out")
		cmd.Env = append(cmd.Environ(), "PATH="+bin)
		if r := testbed.Run(t, cmd); !strings.Contains(r.Stdout+r.Stderr, want) {
			t.Errorf("%q: %+v", list, r)
		}
	}
}

// With no --cpus, this job takes all memory, and Slurm sets no variable for that.
func slurmForgetsInheritedMemory(t *testing.T, c *testbed.Cluster) {
	submit := c.Command(t, testbed.Binary(t), "slurm", "--submit", "--", "run", testbed.Proteomes(t, 2, 300), "-o", "out", "--exec", "echo 1")
	submit.Dir, submit.Env = t.TempDir(), append(submit.Env, "SLURM_MEM_PER_NODE=10", "SLURM_MEM_PER_GPU=10")
	id := regexp.MustCompile(`\d+`).FindString(testbed.Succeed(t, submit).Stdout)
	if state := c.Wait(t, id); state != "COMPLETED" {
		t.Errorf("the job is %s\n%s", state, slurmLog(submit.Dir, id))
	}
}
