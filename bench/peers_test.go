package bench_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

type peerResults struct {
	Comparisons []struct {
		Row, Work        string
		Subject, Against struct {
			InstructionSet string `json:"instruction_set"`
			Runs           int
			Seconds        struct{ Median float64 }
		}
		Ratio      float64  `json:"time_ratio"`
		Difference *float64 `json:"largest_difference"`
	}
	Vectors []struct{ Residues, Bytes int }
	Notes   []string
}

func TestPeersRunsTheRowsThatItHasDataFor(t *testing.T) {
	t.Parallel()
	mash, data := testbed.Need(t, "mash"), t.TempDir()
	proteomes := testbed.Proteomes(t, 3, 5000)
	testbed.Need(t, "xz")
	testbed.Succeed(t, testbed.Command(t, "tar", "-cJf", filepath.Join(data, "shigella.tar.xz"), "-C", filepath.Dir(proteomes), filepath.Base(proteomes)))
	if err := os.Rename(testbed.Proteomes(t, 4, 5000), filepath.Join(data, "generated")); err != nil {
		t.Fatal(err)
	}
	r, _ := finish[peerResults](t, testbed.Allpairs(t, "bench", "peers", "--data", data, "--mash", mash, "--repeats", "2"), "peers", "time")

	if r.Comparisons[0].Row != "shigella" || r.Comparisons[0].Work != "3 Shigella proteomes, k=6" {
		t.Errorf("the first row is %+v", r.Comparisons[0])
	}
	exact, sampled := r.Comparisons[1], r.Comparisons[2]
	if exact.Row != "generated" || sampled.Row != "sampled" || sampled.Work != "4 generated proteomes, k=6" || exact.Against != sampled.Against {
		t.Errorf("the generated rows are %+v and %+v", exact, sampled)
	}
	for _, c := range r.Comparisons {
		besideMash := c.Row == "shigella" || c.Row == "generated" || c.Row == "sampled"
		if c.Subject.Runs != 2 || math.Abs(c.Ratio*c.Against.Seconds.Median-c.Subject.Seconds.Median) > 1e-9 || (c.Difference == nil) != besideMash {
			t.Errorf("unsound figures: %+v", c)
		}
		if (c.Row == "avx2" || c.Row == "portable") && (c.Subject.InstructionSet != c.Row || c.Against.InstructionSet == c.Row) {
			t.Errorf("the wrong instructions: %+v", c)
		}
	}
	if len(r.Vectors) != 1 || r.Vectors[0].Residues != 15000 || r.Vectors[0].Bytes == 0 {
		t.Errorf("the vectors are %+v", r.Vectors)
	}
	if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, "diverse (diverse proteomes): there is no") || !strings.Contains(notes, "viruses (viral proteomes): it needs --cvtree") {
		t.Errorf("the notes are %q", notes)
	}
}

// standIn is a script that answers as CVTree 3 does, by way of allpairs with
// some flags.
func standIn(t *testing.T, flags string) string {
	return write(t, fmt.Sprintf(`#!/bin/sh -e
test "$OMP_NUM_THREADS" = 1
while getopts qi:G:g:k:d: flag; do eval "$flag=\$OPTARG"; done
for word in $k; do
	'%s' run --list "$i" --list-dir "$G" -k $word --format phylip -o out$word %s
	mv out$word/matrix.phylip "$(echo "$d" | sed "s/[$]/$word/")"
done
`, testbed.Binary(t), flags), t.TempDir(), "cvtree")
}

func TestPeersChecksTheMatrices(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	for name, dir := range map[string]string{"viruses": testbed.Proteomes(t, 3, 3000), "klebsiella": testbed.Genomes(t, 3, 20_000)} {
		if err := os.Rename(dir, filepath.Join(data, name)); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"bench", "peers", "--data", data, "--repeats", "1", "--cvtree"}
	r, _ := finish[peerResults](t, testbed.Allpairs(t, append(args, standIn(t, "--compat cvtree3"))...), "peers", "time")
	if len(r.Comparisons) != 2 || *r.Comparisons[0].Difference != 0 || *r.Comparisons[1].Difference != 0 {
		t.Errorf("got %+v", r.Comparisons)
	}

	// Without --compat, both strands count.
	failed := testbed.Run(t, testbed.Allpairs(t, append(args, standIn(t, ""), "-o", t.TempDir())...))
	if failed.Status != 1 || !strings.Contains(failed.Stderr, "3 Klebsiella genomes, k=12: the matrices") {
		t.Errorf("status %d and %q", failed.Status, failed.Stderr)
	}
}
