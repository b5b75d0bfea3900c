package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// mapExample runs an example's script on two real ranks, with the folders of path
// ahead on PATH, and returns the folder that it ran in.
func mapExample(t *testing.T, name string, path ...string) string {
	script := filepath.Join(testbed.Root(t), "examples", name, "run.sh")
	cmd := testbed.Command(t, script, testbed.Launcher(t, testbed.OpenMPI), "-n", "2")
	path = append(path, filepath.Dir(testbed.Binary(t)), os.Getenv("PATH"))
	cmd.Dir, cmd.Env = t.TempDir(), slices.Concat(os.Environ(), testbed.MPIEnv(), []string{"PATH=" + strings.Join(path, ":")})
	testbed.Succeed(t, cmd)
	return cmd.Dir
}

func TestMapExampleBLAST(t *testing.T) {
	blastp := testbed.Need(t, "blastp")
	dir := mapExample(t, "blast")
	single := testbed.Command(t, blastp, "-query", "proteomes/s2.faa", "-db", "db/proteins", "-evalue", "1e-5", "-outfmt", "6")
	single.Dir = dir
	want, queries := testbed.Succeed(t, single).Stdout, strings.Count(readText(t, dir, "proteomes", "s2.faa"), ">")
	if got := readText(t, dir, "hits.tsv"); got != want || strings.Count(got, "\n") < queries || queries <= 200 {
		t.Errorf("%d queries gave %d hits in splits, and %d in one search", queries, strings.Count(got, "\n"), strings.Count(want, "\n"))
	}
}

func TestMapExampleVelvet(t *testing.T) {
	testbed.Need(t, "velveth")
	dir := mapExample(t, "velvet")
	firstRecord := func(path ...string) string {
		_, bases, _ := strings.Cut(strings.Split(readText(t, path...), ">")[1], "\n")
		return strings.ReplaceAll(bases, "\n", "")
	}
	for i := 1; i <= 3; i++ {
		genome := firstRecord(dir, "genomes", fmt.Sprintf("s%d.fna", i))
		contig := firstRecord(dir, "assemblies", fmt.Sprintf("s%d", i), "contigs.fa")
		opposite := []byte(strings.NewReplacer("A", "T", "C", "G", "G", "C", "T", "A").Replace(contig))
		slices.Reverse(opposite)
		// An assembler may shorten a repeat, so count k-mers rather than match the whole.
		const k = 21
		found, strands := 0, contig+" "+string(opposite)
		for at := range len(genome) - k {
			if strings.Contains(strands, genome[at:at+k]) {
				found++
			}
		}
		if found < len(genome)*98/100 || len(contig) > len(genome) {
			t.Errorf("genome %d has %d bases; a contig of %d has %d of its k-mers", i, len(genome), len(contig), found)
		}
	}
}

func TestMapExampleGTM(t *testing.T) {
	gtm := filepath.Join(t.TempDir(), "gtm")
	testbed.Succeed(t, testbed.Command(t, "go", "build", "-buildvcs=false", "-o", gtm, "allpairs/examples/gtm"))
	dir := mapExample(t, "gtm", filepath.Dir(gtm))
	want := testbed.Succeed(t, testbed.Command(t, gtm, "interpolate", filepath.Join(dir, "model.json"), filepath.Join(dir, "points.txt"))).Stdout
	if got := readText(t, dir, "places.tsv"); got != want || strings.Count(got, "\n") != 4000 {
		t.Errorf("the splits gave %d lines, which differ from those of a single run", strings.Count(got, "\n"))
	}
}
