package peers

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"allpairs/bench/internal/chart"
	"allpairs/bench/internal/results"
	"allpairs/bench/internal/timing"
)

// tolerance is how far two matrices of the same distance may differ.
const tolerance = 1e-9

type findings struct {
	Comparisons []comparison `json:"comparisons"`
	Vectors     []vectorSize `json:"vectors"`
	Notes       []string     `json:"notes"`
}

type comparison struct {
	Row     string  `json:"row"`
	Work    string  `json:"work"`
	Subject times   `json:"subject"`
	Against times   `json:"against"`
	Ratio   float64 `json:"time_ratio"` // the subject's over the other's

	// Difference is the largest between the matrices. Mash's distance is another one.
	Difference *float64 `json:"largest_difference,omitempty"`
}

type times struct {
	Program        program       `json:"program"`
	InstructionSet string        `json:"instruction_set,omitempty"`
	Runs           int           `json:"runs"`
	Seconds        timing.Spread `json:"seconds"`
	PeakMemory     int64         `json:"peak_memory_bytes,omitempty"`
}

type vectorSize struct {
	Work       string  `json:"work"`
	Residues   int64   `json:"residues"`
	Bytes      int64   `json:"bytes"`
	PerResidue float64 `json:"bytes_per_residue"`
}

func analyse(rows []row, all sides, notes []string) *findings {
	f := &findings{Notes: notes}
	for _, r := range rows {
		subject, against := all.find(r.workload, r.subject), all.find(r.workload, r.against)
		if against == nil {
			f.Vectors = append(f.Vectors, subject.vectorSize())
			continue
		}
		c := comparison{Row: r.name, Work: subject.describe(), Subject: subject.times(), Against: against.times()}
		c.Ratio = c.Subject.Seconds.Median / c.Against.Seconds.Median
		if r.against != mash {
			c.Difference = new(largestDifference(subject.values, against.values))
		}
		f.Comparisons = append(f.Comparisons, c)
	}
	return f
}

func (s *side) times() times {
	t := times{Program: s.program, Runs: len(s.seconds)}
	_, t.Seconds = timing.Median(s.seconds, func(seconds float64) float64 { return seconds })
	if s.record != nil {
		t.InstructionSet, t.PeakMemory = s.record.InstructionSet, s.record.Ranks[0].PeakMemory
	}
	return t
}

func (s *side) vectorSize() vectorSize {
	v := vectorSize{Work: s.describe(), Bytes: s.record.Ranks[0].BytesPrepared}
	for _, in := range s.record.Inputs {
		v.Residues += in.Letters
	}
	v.PerResidue = float64(v.Bytes) / float64(v.Residues)
	return v
}

// largestDifference counts a missing value as 1, the whole range of a distance.
func largestDifference(a, b []float64) (largest float64) {
	for i := range a {
		if largest = max(largest, math.Abs(a[i]-b[i])); !(largest < 1) {
			return 1
		}
	}
	return largest
}

func (f *findings) disagreement() error {
	for _, c := range f.Comparisons {
		if c.Difference == nil || *c.Difference <= tolerance {
			continue
		}
		hint := ""
		if c.Against.Program == cvtree {
			hint = "; CVTree 3 follows the published formula at commit 40ab28d, and not at every later one"
		}
		return fmt.Errorf("%s: the matrices of %s and %s differ by %.1g%s", c.Work, c.Subject.Program, c.Against.Program, *c.Difference, hint)
	}
	return nil
}

func (c comparison) verdict() string {
	if c.Ratio < 1 {
		return results.Number(1/c.Ratio) + " times as fast"
	}
	return results.Number(c.Ratio) + " times as long"
}

func (t times) label() string {
	if t.Program == ours {
		return fmt.Sprintf("%s, %s", t.Program, t.InstructionSet)
	}
	return string(t.Program)
}

func (f *findings) Tables() (tables []results.Table) {
	runs := results.Table{Title: "Whole runs, on one thread unless it says two (seconds)"}
	runs.Add("row", "work", "subject", "time", "range", "memory", "against", "time", "range", "subject is", "matrices differ by")
	for _, c := range f.Comparisons {
		s, a, difference := c.Subject.Seconds, c.Against.Seconds, "-"
		if c.Difference != nil {
			difference = fmt.Sprintf("%.1g", *c.Difference)
		}
		runs.Add(c.Row, c.Work, c.Subject.label(), results.Seconds(s.Median), results.Range(s.Min, s.Max), humanize.IBytes(uint64(c.Subject.PeakMemory)),
			c.Against.label(), results.Seconds(a.Median), results.Range(a.Min, a.Max), c.verdict(), difference)
	}
	vectors := results.Table{Title: "Size of the vectors"}
	vectors.Add("work", "residues", "bytes", "bytes per residue")
	for _, v := range f.Vectors {
		vectors.Add(v.Work, humanize.Comma(v.Residues), humanize.Comma(v.Bytes), results.Number(v.PerResidue))
	}
	for _, t := range []results.Table{runs, vectors} {
		if len(t.Rows) > 1 {
			tables = append(tables, t)
		}
	}
	tables[0].Notes = f.Notes
	return tables
}

func (f *findings) Charts() map[string]chart.Chart {
	c := chart.Bars{Title: "Whole runs: shorter is faster", Subtitle: "Measured on one thread, unless it says two. Each pair of bars has its own scale."}
	for _, row := range f.Comparisons {
		subject, against := row.Subject.Seconds.Median, row.Against.Seconds.Median
		c.Groups = append(c.Groups, chart.Group{Name: row.Work, Bars: []chart.Bar{
			{Label: row.Subject.label(), Parts: []float64{subject}, End: results.Seconds(subject) + " s, " + row.verdict()},
			{Label: row.Against.label(), Parts: []float64{0, against}, End: results.Seconds(against) + " s"},
		}})
	}
	if len(c.Groups) == 0 {
		return nil
	}
	return map[string]chart.Chart{"time": c}
}
