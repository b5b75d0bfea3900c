package tasks

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOrdinaryLabelsAreKept(t *testing.T) {
	c := newClaims()
	for _, label := range []string{"a", "a b's", "-x", "GCF_1/protein", "GCF_1/rna", "a/b", "a.out", "run.json"} {
		if e := c.name(label, false); e.Name != label {
			t.Errorf("%q became %q", label, e.Name)
		}
	}
}

func TestNoOutputLiesOutsideOrWithinAnother(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "b", "a.out", "", ".", "..", ".tasks", ".lock", "run.json", "tasks.tsv", strings.Repeat("é", 200)})
	label := rapid.Map(rapid.SliceOfN(part, 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	rapid.Check(t, func(t *rapid.T) {
		c, folder := newClaims(), rapid.Bool().Draw(t, "folder")
		paths := []string{stateDir, ".lock", "run.json", "settings.json", tableFile}
		for _, label := range rapid.SliceOfDistinct(label, rapid.ID).Draw(t, "labels") {
			for _, p := range c.name(label, folder).paths() {
				if !filepath.IsLocal(p) || filepath.Clean(p) != p || len(filepath.Base(p)) > 255 {
					t.Fatalf("%q became %q", label, p)
				}
				for _, other := range paths {
					if strings.HasPrefix(p+"/", other+"/") || strings.HasPrefix(other, p+"/") {
						t.Fatalf("%q meets %q", p, other)
					}
				}
				paths = append(paths, p)
			}
		}
	})
}
