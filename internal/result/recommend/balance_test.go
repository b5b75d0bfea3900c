package recommend

import (
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
)

func TestOnlyALongWaitForOneRankRecommendsStealing(t *testing.T) {
	for name, c := range map[string]struct {
		comparing []float64 // seconds, by rank
		pairs     int64     // of each
		job       float64
		want      string
	}{
		"a slow rank":         {[]float64{10, 11, 40, 10}, 500, 42, "rank 2, on node2, took 40 s over its pairs, and the ranks 18 s on average; with --schedule steal"},
		"a quick job":         {[]float64{0.5, 0.5, 3, 0.5}, 500, 3.5, ""},
		"nearly even":         {[]float64{900, 1000, 1200, 950}, 500, 1210, ""},
		"mostly preparing":    {[]float64{10, 11, 40, 10}, 500, 600, ""},
		"no pairs to take":    {[]float64{10, 11, 40, 10}, 4, 42, ""},
		"a lone rank":         {[]float64{40}, 500, 42, ""},
		"all pairs were done": {[]float64{0, 0}, 0, 42, ""},
	} {
		var ranks []record.Rank
		for i, seconds := range c.comparing {
			ranks = append(ranks, record.Rank{Host: "node" + strconv.Itoa(i), Threads: 4, Pairs: c.pairs, Phases: map[record.Phase]record.Timing{record.Compare: {Wall: seconds}}})
		}
		if got := ForBalance(ranks, c.job); (got == nil) != (c.want == "") || got != nil && !strings.HasPrefix(got.Recommendation, c.want) {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}
