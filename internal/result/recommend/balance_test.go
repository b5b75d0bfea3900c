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

func TestARankThatDidNotEndLastIsNotBlamed(t *testing.T) {
	comparing := func(start, end float64) record.Rank {
		return record.Rank{Threads: 1, Pairs: 500, Phases: map[record.Phase]record.Timing{record.Compare: {Start: start, End: end, Wall: end - start}}}
	}
	ranks := []record.Rank{comparing(1, 41), comparing(1, 11), comparing(1, 11), comparing(30, 40)}
	if got := ForBalance(ranks, 42); got == nil || got.Rank != 0 {
		t.Errorf("rank 0 ended last, but got %+v", got)
	}
	ranks[3] = comparing(60, 70) // its host was slow to read its files
	if got := ForBalance(ranks, 71); got != nil {
		t.Errorf("the job waited for rank 3, but got %+v", got)
	}
}
