package scaling

import (
	"fmt"
	"slices"

	"allpairs/bench/internal/chart"
	"allpairs/bench/internal/results"
	"allpairs/bench/internal/timing"
)

func (f *findings) Charts() map[string]chart.Chart {
	return map[string]chart.Chart{"speed-up": f.speedUpChart(), "time": f.timeChart(), "ranks": f.ranksChart()}
}

func (f *findings) subtitle() string {
	most := slices.MaxFunc(f.Rows, func(a, b row) int { return a.Files - b.Files }).Files
	files := fmt.Sprint(most, " files")
	if f.Weak {
		files = "up to " + files
	}
	text := fmt.Sprintf("allpairs %s on %s, with %s ranks", f.Job[0], files, f.Launcher.Family)
	if f.Launcher.SharedCores > 0 {
		text += fmt.Sprintf(" on one machine of %d cores", f.Launcher.SharedCores)
	}
	if f.Misfit {
		text += ". Warning: the projection does not fit the measured times"
	}
	return text + "."
}

func (f *findings) speedUpChart() chart.Lines {
	base := f.Rows[f.base]
	c := chart.Lines{Title: f.title() + ": speed-up", Subtitle: f.subtitle(), XLabel: "cores (nodes × ranks per node × threads)",
		YLabel: fmt.Sprintf("%ss per second, against %v", f.unit(), base.Layout)}
	for _, b := range f.bases() {
		for _, perNode := range f.perNode() {
			if s := f.series(b, perNode); len(s.Points) > 0 {
				c.Series = append(c.Series, s)
			}
		}
	}
	most := slices.MaxFunc(f.Rows, func(a, b row) int { return a.Cores() - b.Cores() }).Cores()
	c.Series = append(c.Series, chart.Series{Name: "ideal", Style: chart.Guide, Points: []chart.Point{
		{X: float64(base.Cores()), Y: 1}, {X: float64(most), Y: float64(most) / float64(base.Cores())}}})
	return c
}

func (f *findings) series(b basis, perNode string) chart.Series {
	s, kind := chart.Series{Name: b.name}, "measured"
	if b.projected {
		s.Style, kind = chart.Projected, "projected"
	}
	if len(f.perNode()) > 1 {
		s.Name, kind = perNode+" "+b.name, kind+", "+perNode
	}
	for _, r := range f.Rows {
		if v := b.of(r); r.PerNode() == perNode && v.SpeedUp > 0 {
			s.Points = append(s.Points, chart.Point{X: float64(r.Cores()), Y: v.SpeedUp,
				Low: v.SpeedUp * v.Total / v.Spread.Max, High: v.SpeedUp * v.Total / v.Spread.Min})
			s.End = fmt.Sprintf("%.2f %s", v.SpeedUp, kind)
		}
	}
	return s
}

func (f *findings) timeChart() chart.Bars {
	c := chart.Bars{Title: f.title() + ": where the time goes", Subtitle: f.subtitle(), Parts: timing.Parts(), Axis: "seconds"}
	for _, b := range f.bases() {
		group := chart.Group{Name: b.name}
		for _, r := range f.Rows {
			if v := b.of(r); b.projected || !r.Crowded {
				group.Bars = append(group.Bars, chart.Bar{Label: r.Layout.String(), Parts: v.Seconds(),
					End: results.Seconds(v.Total) + " s", Projected: b.projected})
			}
		}
		if len(group.Bars) > 0 {
			c.Groups = append(c.Groups, group)
		}
	}
	return c
}

// ranksChart shows the balance of the layout with the most ranks.
func (f *findings) ranksChart() chart.Bars {
	widest := slices.MaxFunc(f.Rows, func(a, b row) int { return len(a.Ranks) - len(b.Ranks) })
	var group chart.Group
	for i, rank := range widest.Ranks {
		group.Bars = append(group.Bars, chart.Bar{Label: fmt.Sprint("rank ", i), Parts: rank.CPU.Seconds(), End: results.Seconds(rank.CPU.Total) + " s"})
	}
	return chart.Bars{Title: fmt.Sprintf("Each rank's work on %v", widest.Layout), Subtitle: f.subtitle(),
		Parts: []string{"distribution", "comparison", "output"}, Axis: "CPU seconds, measured", Groups: []chart.Group{group}}
}
