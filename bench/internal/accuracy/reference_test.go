package accuracy

import (
	"slices"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestRecommendedFlagsComeCloseToThePublishedTrees(t *testing.T) {
	o := Options{Data: testbed.ReferenceData(t)}
	for name, most := range map[string]float64{"prokaryotes": 0.31, "fish": 0.10, "shigella": 0.35} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := allRows()[slices.IndexFunc(allRows(), func(r row) bool { return r.name == name })]
			g, err := o.open(t.Context(), r, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			if s, err := g.scoreOurs(t.Context(), testbed.Binary(t), r.flags...); err != nil || s.Distance > most {
				t.Errorf("%q scores %v, and must score at most %v; error: %v", r.flags, s, most, err)
			}
		})
	}
}
