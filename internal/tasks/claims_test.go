package tasks

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func TestOrdinaryLabelsAreKept(t *testing.T) {
	c := newClaims()
	for _, label := range []string{"a", "a b's", "-x", "GCF_1/protein", "GCF_1/rna", "a/b", "a.out", "run.json"} {
		if e := c.name(label, false); e.Name != label {
			t.Errorf("%q became %q", label, e.Name)
		}
	}
}

// FuzzOutputNames takes labels, one to a line. No output may lie outside the
// folder, within another output, or on one of the job's own files.
func FuzzOutputNames(f *testing.F) {
	parts := []string{"a", "b", "a.out", "", ".", "..", "-", "\xff", ".tasks", ".lock", "run.json", "settings.json", "tasks.tsv", strings.Repeat("é", 200)}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 40 {
		var labels strings.Builder
		for range 30 {
			labels.WriteString(parts[random.IntN(len(parts))] + []string{"/", "\n"}[random.IntN(2)])
		}
		f.Add(labels.String(), i%2 == 0)
	}
	f.Add("a\na/b\na.out/c\nb/c\nb", true)
	f.Fuzz(func(t *testing.T, labels string, folder bool) {
		c, paths := newClaims(), []string{stateDir, ".lock", "run.json", "settings.json", tableFile}
		for label := range strings.SplitSeq(labels, "\n") {
			for _, p := range c.name(label, folder).paths() {
				if !filepath.IsLocal(p) || filepath.Clean(p) != p || len(filepath.Base(p)) > 255 {
					t.Fatalf("%q became %q", label, p)
				}
				for _, other := range paths {
					if strings.HasPrefix(p+"/", other+"/") || strings.HasPrefix(other, p+"/") {
						t.Fatalf("%q overlaps %q", p, other)
					}
				}
				paths = append(paths, p)
			}
		}
	})
}
