package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestSnakemakeComputesOnlyANewGenomesPairs(t *testing.T) {
	t.Parallel()
	snakemake, dir, genomes := testbed.Need(t, "snakemake"), t.TempDir(), testbed.Proteomes(t, 5, 3000)
	late := readText(t, genomes, "s5.faa")
	os.Remove(filepath.Join(genomes, "s5.faa"))
	os.Symlink(genomes, filepath.Join(dir, "genomes"))
	workflow := func(args ...string) {
		cmd := testbed.Command(t, snakemake, append([]string{"--cores", "1", "--snakefile", filepath.Join(testbed.Root(t), "examples/snakemake/Snakefile")}, args...)...)
		path := "PATH=" + filepath.Dir(testbed.Binary(t)) + ":" + os.Getenv("PATH")
		cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), testbed.MPIEnv(), []string{path, "XDG_CACHE_HOME=" + t.TempDir()})
		testbed.Succeed(t, cmd)
	}
	workflow()
	writeText(t, filepath.Join(genomes, "new $strain.faa"), late)
	workflow("--config", "launcher="+testbed.Launcher(t, testbed.OpenMPI)+" -n 2")

	if run := readRecord(t, dir, "distances"); run.PairsComputed != 4 || run.PairsReused != 6 || len(run.Ranks) != 2 {
		t.Errorf("%d pairs were computed and %d reused, on %d ranks", run.PairsComputed, run.PairsReused, len(run.Ranks))
	}
	for _, name := range []string{"rooted.nwk", "clusters.tsv"} {
		if text := readText(t, dir, name); !strings.Contains(text, "new $strain") {
			t.Errorf("%s lacks the new genome:\n%s", name, text)
		}
	}
}
