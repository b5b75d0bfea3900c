package placements

import (
	"slices"
	"testing"

	"allpairs/bench/internal/timing"
)

func TestACrowdedClockGivesNoRatio(t *testing.T) {
	for crowded, want := range map[bool][]string{false: {"4.00x", "2.50x"}, true: {"crowded", "2.50x"}} {
		f := findings{Crowded: crowded}
		for _, seconds := range []float64{1, 2, 3, 4} {
			f.Rows = append(f.Rows, row{Measured: timing.Times{Split: timing.Split{Total: seconds}}, Projected: &timing.Times{Split: timing.Split{Total: seconds + 1}}})
		}
		var got []string
		for _, table := range f.Tables()[1:] {
			last := table.Rows[4]
			got = append(got, last[len(last)-1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("crowded %v: got %q, want %q", crowded, got, want)
		}
	}
}
