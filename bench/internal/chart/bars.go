package chart

import (
	"io"
	"slices"
)

// Bars is a chart of stacked horizontal bars, in groups.
type Bars struct {
	Title, Subtitle string
	Parts           []string // the legend, in the order of Bar.Parts
	Groups          []Group

	// Axis names the scale that all bars share. Without one, each group's
	// longest bar fills the width.
	Axis string
}

// A Group is bars under a heading, which may be empty.
type Group struct {
	Name string
	Bars []Bar
}

// A Bar is one row.
type Bar struct {
	Label     string
	Parts     []float64
	End       string // written after the bar
	Projected bool
}

func (b Bar) length() (sum float64) {
	for _, part := range b.Parts {
		sum += part
	}
	return sum
}

func (g Group) longest() (length float64) {
	for _, bar := range g.Bars {
		length = max(length, bar.length())
	}
	return length
}

const barHeight = 16

// WriteSVG draws the chart.
func (c Bars) WriteSVG(w io.Writer) error {
	d := newDrawing(c.Title, c.Subtitle)
	if len(c.Parts) > 0 {
		d.legend(c.Parts, func(i int, x, y float64) {
			d.Boxes = append(d.Boxes, box{X: x, Y: y - 6, W: swatch - 6, H: 12, Colour: colour(i)})
		})
	}
	left, right, longest := c.extent(d.Width)
	marks, top := ticks(longest), d.Height
	for _, g := range c.Groups {
		full := marks[len(marks)-1]
		if c.Axis == "" && g.longest() > 0 {
			full = g.longest()
		}
		g.draw(d, left, (right-left)/full)
	}
	if c.Axis != "" {
		for _, mark := range marks {
			x := left + (right-left)*mark/marks[len(marks)-1]
			d.Grid = append(d.Grid, stroke{Points: []point{{x, top}, {x, d.Height}}})
			d.write(x, d.Height+12, "middle", tickLabel(mark))
		}
		d.write((left+right)/2, d.Height+34, "middle", c.Axis)
		d.Height += 44
	}
	d.Height += 12
	return d.render(w)
}

// extent leaves room for the texts on both sides of the bars.
func (c Bars) extent(width float64) (left, right, longest float64) {
	labels, ends := []float64{0}, []float64{0}
	for _, g := range c.Groups {
		longest = max(longest, g.longest())
		for _, bar := range g.Bars {
			labels, ends = append(labels, textWidth(bar.Label)), append(ends, textWidth(bar.End))
		}
	}
	return margin + slices.Max(labels) + 8, width - margin - slices.Max(ends), longest
}

func (g Group) draw(d *drawing, left, scale float64) {
	if g.Name != "" {
		d.Texts = append(d.Texts, text{point{margin, d.Height + 12}, g.Name, "start", true})
		d.Height += 26
	}
	for _, bar := range g.Bars {
		x, middle := left, d.Height+barHeight/2
		for i, part := range bar.Parts {
			if part > 0 {
				length := max(part*scale, 0.5) // or it would vanish
				d.Boxes = append(d.Boxes, box{x, d.Height, length, barHeight, colour(i), bar.Projected})
				x += length
			}
		}
		d.write(left-8, middle, "end", bar.Label)
		d.write(x+6, middle, "start", bar.End)
		d.Height += barHeight + 5
	}
	d.Height += 6
}
