// Package timing turns a job's record into the times that bench reports, as
// measured or as projected. It is pure arithmetic on the record.
package timing

import (
	"cmp"
	"slices"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/results"
	"allpairs/internal/result/record"
)

// A Split is a job's seconds in three parts that add up to Total.
type Split struct {
	Distribution float64 `json:"t_distribution"`
	Comparison   float64 `json:"t_comparison"`
	Output       float64 `json:"t_output"`
	Total        float64 `json:"t_total"`
}

// Parts names the parts of a Split, in the order of Seconds.
func Parts() []string { return []string{"T_distribution", "T_comparison", "T_output"} }

// Seconds returns the parts.
func (s Split) Seconds() []float64 { return []float64{s.Distribution, s.Comparison, s.Output} }

// Measure splits a job's time by the clock. Phases overlap, so it follows the
// rank that kept the others waiting: the last one to finish comparing. What
// that rank did before then, other than compare, is distribution.
func Measure(run *record.Run) Split {
	last := slices.MaxFunc(Ranks(run), func(a, b Rank) int { return cmp.Compare(a.Finished, b.Finished) })
	return Split{
		Distribution: last.Finished - last.Comparing,
		Comparison:   last.Comparing,
		Output:       run.WallSeconds - last.Finished,
		Total:        run.WallSeconds,
	}
}

// A Rank is one rank's seconds.
type Rank struct {
	Host      string  `json:"host"`
	Finished  float64 `json:"finished_at"`       // its last comparison, from the job's start
	Comparing float64 `json:"comparing_seconds"` // fetches included, as they stall it

	// The CPU time of all its threads, under the same three parts as the job's time.
	CPU Split `json:"cpu_seconds"`

	Phases map[record.Phase]record.Timing `json:"phases"` // as recorded
}

// Ranks returns each rank's times.
func Ranks(run *record.Run) []Rank {
	ranks := make([]Rank, len(run.Ranks))
	for i, r := range run.Ranks {
		compare, fetch := r.Phases[record.Compare], r.Phases[record.Fetch]
		ranks[i] = Rank{
			Host:      r.Host,
			Finished:  compare.End,
			Comparing: min(compare.Wall+fetch.Wall, compare.End),
			CPU:       sum(func(p record.Phase) float64 { return r.Phases[p].CPU }),
			Phases:    r.Phases,
		}
	}
	return ranks
}

// sum adds up the seconds of each phase into its part.
func sum(seconds func(record.Phase) float64) (s Split) {
	for _, phase := range record.Phases() {
		switch phase {
		case record.Plan, record.Stage, record.Prepare, record.Exchange:
			s.Distribution += seconds(phase)
		case record.Fetch, record.Compare:
			s.Comparison += seconds(phase)
		default:
			s.Output += seconds(phase)
		}
	}
	s.Total = s.Distribution + s.Comparison + s.Output
	return s
}

// A Spread sums up the seconds of repeated runs.
type Spread struct {
	Median float64 `json:"median"` // of an even number, the slower of the middle two
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// Median returns the run of median time, which keeps its parts consistent, and
// the spread of all.
func Median[T any](runs []T, seconds func(T) float64) (T, Spread) {
	sorted := slices.SortedFunc(slices.Values(runs), func(a, b T) int { return cmp.Compare(seconds(a), seconds(b)) })
	median := sorted[len(sorted)/2]
	return median, Spread{seconds(median), seconds(sorted[0]), seconds(sorted[len(sorted)-1])}
}

// Times are the Split of the repeat with the median total, and the spread of all.
type Times struct {
	Split
	Spread Spread `json:"t_total_spread"`
}

// Measured returns the median repeat, and the times by the clock.
func Measured(repeats []job.Outcome) (job.Outcome, Times) {
	median, spread := Median(repeats, func(o job.Outcome) float64 { return o.WallSeconds })
	return median, Times{Measure(median.Run), spread}
}

// Projected returns the times that Project estimates.
func Projected(repeats []job.Outcome, link Link) Times {
	median, spread := Median(repeats, func(o job.Outcome) float64 { return Project(o.Run, link).Total })
	return Times{Project(median.Run, link), spread}
}

// Cells returns the parts, the total and the range, for a table.
func (t Times) Cells() (cells []string) {
	for _, seconds := range append(t.Seconds(), t.Total) {
		cells = append(cells, results.Seconds(seconds))
	}
	return append(cells, results.Range(t.Spread.Min, t.Spread.Max))
}
