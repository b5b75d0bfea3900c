package accuracy

import (
	"fmt"
	"strings"

	"allpairs/bench/internal/chart"
	"allpairs/bench/internal/results"
)

type findings struct {
	Rows  []rowScores `json:"rows"`
	Notes []string    `json:"notes"`
}

type rowScores struct {
	Row         string   `json:"row"`
	Data        string   `json:"data"`
	Files       int      `json:"files"`
	Flags       []string `json:"recommended_flags"`
	Default     score    `json:"no_flags"`
	Recommended score    `json:"recommended"`
	Mash        *score   `json:"mash,omitempty"`
}

func (r rowScores) describe() string { return fmt.Sprintf("%d %s", r.Files, r.Data) }

func (s score) String() string { return fmt.Sprintf("%.3f", s.Distance) }

func (f *findings) Tables() []results.Table {
	t := results.Table{Title: "Normalised Robinson-Foulds distance to the published tree (0 is the same tree)", Notes: f.Notes}
	t.Add("row", "data", "no flags", "recommended", "with", "Mash")
	for _, r := range f.Rows {
		mash := "-"
		if r.Mash != nil {
			mash = r.Mash.String()
		}
		t.Add(r.Row, r.describe(), r.Default.String(), r.Recommended.String(), strings.Join(r.Flags, " "), mash)
	}
	return []results.Table{t}
}

func (f *findings) Charts() map[string]chart.Chart {
	c := chart.Bars{Title: "Distance to the published tree: shorter is better", Axis: "normalised Robinson-Foulds distance"}
	for _, r := range f.Rows {
		bars := []chart.Bar{
			{Label: "allpairs", Parts: []float64{r.Default.Distance}, End: r.Default.String()},
			{Label: "allpairs " + strings.Join(r.Flags, " "), Parts: []float64{r.Recommended.Distance}, End: r.Recommended.String()},
		}
		if r.Mash != nil {
			bars = append(bars, chart.Bar{Label: "mash triangle", Parts: []float64{0, r.Mash.Distance}, End: r.Mash.String()})
		}
		c.Groups = append(c.Groups, chart.Group{Name: r.describe(), Bars: bars})
	}
	return map[string]chart.Chart{"scores": c}
}
