package chart

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// Lines is a line chart with both axes from zero.
type Lines struct {
	Title, Subtitle string
	XLabel, YLabel  string
	Series          []Series
}

// A Series is one line.
type Series struct {
	Name   string
	Style  Style
	Points []Point // by rising X
	End    string  // written beside the last point, if that is at the right edge
}

func (s Series) last() Point { return s.Points[len(s.Points)-1] }

// A Point has a whisker from Low to High, if they differ.
type Point struct{ X, Y, Low, High float64 }

// A Style says what kind of figure a line shows.
type Style int

// The styles.
const (
	Measured Style = iota
	Projected
	Guide
)

// WriteSVG draws the chart.
func (c Lines) WriteSVG(w io.Writer) error {
	d := newDrawing(c.Title, c.Subtitle)
	var names []string
	var xs []float64
	var highest float64
	for _, s := range c.Series {
		for _, p := range s.Points {
			xs, highest = append(xs, p.X), max(highest, p.Y, p.High)
		}
	}
	for _, s := range c.Series {
		if s.End != "" && s.last().X < slices.Max(xs) { // other lines would cross its label
			s.Name += fmt.Sprintf(" (%.2f at %g)", s.last().Y, s.last().X)
		}
		names = append(names, s.Name)
	}
	d.legend(names, func(i int, x, y float64) {
		c.trace(d, i, []point{{x, y}, {x + swatch - 6, y}}, []point{{x + swatch/2 - 3, y}})
	})
	at := c.axes(d, xs, ticks(highest))

	var ends []text
	for i, s := range slices.Backward(c.Series) { // the first goes on top
		var line []point
		for _, p := range s.Points {
			line = append(line, at(p.X, p.Y))
			if p.Low != p.High {
				d.Strokes = append(d.Strokes, stroke{Points: []point{at(p.X, p.Low), at(p.X, p.High)}, Colour: colour(i)})
			}
		}
		c.trace(d, i, line, line)
		if last := line[len(line)-1]; s.End != "" && s.last().X == slices.Max(xs) {
			ends = append(ends, text{point: point{last.X + 12, last.Y}, Text: s.End, Anchor: "start"})
		}
	}
	d.Texts = append(d.Texts, apart(ends)...)
	return d.render(w)
}

// trace draws a line and its dots in the style of series i.
func (c Lines) trace(d *drawing, i int, line, dots []point) {
	switch c.Series[i].Style {
	case Guide:
		d.Strokes = append(d.Strokes, stroke{line, "#999", "2 3"})
		return
	case Projected:
		d.Strokes = append(d.Strokes, stroke{line, colour(i), "7 4"})
	case Measured:
		d.Strokes = append(d.Strokes, stroke{line, colour(i), ""})
	}
	for _, p := range dots {
		d.Dots = append(d.Dots, dot{p, colour(i), c.Series[i].Style == Projected})
	}
}

// axes draws the frame, with a mark at each of xs, and returns its scale.
func (c Lines) axes(d *drawing, xs, ys []float64) func(x, y float64) point {
	const left, rightMargin, height = 64, 170, 340
	d.write(margin, d.Height+8, "start", c.YLabel)
	top, right := d.Height+32, d.Width-rightMargin
	slices.Sort(xs)
	at := func(x, y float64) point {
		return point{left + (right-left)*x/xs[len(xs)-1], top + height*(1-y/ys[len(ys)-1])}
	}
	for _, y := range ys {
		p := at(0, y)
		d.Grid = append(d.Grid, stroke{Points: []point{p, {right, p.Y}}})
		d.write(left-8, p.Y, "end", tickLabel(y))
	}
	free := 0.0
	for _, x := range xs {
		if p, half := at(x, 0), textWidth(tickLabel(x))/2+4; p.X-half >= free {
			d.Grid = append(d.Grid, stroke{Points: []point{p, {p.X, top}}})
			d.write(p.X, p.Y+16, "middle", tickLabel(x))
			free = p.X + half
		}
	}
	d.write((left+right)/2, top+height+38, "middle", c.XLabel)
	d.Height = top + height + 60
	return at
}

// apart moves labels down until none covers the one above it.
func apart(labels []text) []text {
	const gap = 15
	slices.SortFunc(labels, func(a, b text) int { return cmp.Compare(a.Y, b.Y) })
	for i := 1; i < len(labels); i++ {
		labels[i].Y = max(labels[i].Y, labels[i-1].Y+gap)
	}
	return labels
}
