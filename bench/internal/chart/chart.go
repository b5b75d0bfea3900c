// Package chart draws line and bar charts as SVG files that stand alone.
//
// All text passes through html/template, so a label is never markup. Whatever
// is projected is drawn dashed or hatched, and its label must say so too.
package chart

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"strconv"
	"unicode/utf8"
)

// A Chart can draw itself.
type Chart interface {
	WriteSVG(w io.Writer) error
}

const (
	width     = 860
	margin    = 24
	lineStep  = 20  // between lines of text
	charWidth = 7.2 // a generous mean for the 13-pixel font
	swatch    = 30  // the room before a legend's text
)

// colour is from the palette of Okabe and Ito, for colour-blind readers.
func colour(i int) string {
	palette := [...]string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"}
	return palette[i%len(palette)]
}

// A drawing is what the template lays down, in this order.
type drawing struct {
	Title, Subtitle string
	Width, Height   float64
	Grid            []stroke
	Boxes           []box
	Strokes         []stroke
	Dots            []dot
	Texts           []text
}

type point struct{ X, Y float64 }

type stroke struct {
	Points []point
	Colour string
	Dashes string
}

type box struct {
	X, Y, W, H float64
	Colour     string
	Hatched    bool
}

type dot struct {
	point
	Colour string
	Hollow bool
}

type text struct {
	point
	Text   string
	Anchor string // "start", "middle" or "end"
	Bold   bool
}

func newDrawing(title, subtitle string) *drawing {
	return &drawing{Title: title, Subtitle: subtitle, Width: max(width, 2*margin+0.9*textWidth(subtitle)), Height: 78}
}

func (d *drawing) write(x, y float64, anchor, s string) {
	d.Texts = append(d.Texts, text{point: point{x, y}, Text: s, Anchor: anchor})
}

// legend sets names in rows at the foot of the drawing so far, and has key draw
// the mark before each.
func (d *drawing) legend(names []string, key func(i int, x, y float64)) {
	x := float64(margin)
	for i, name := range names {
		room := swatch + textWidth(name) + 24
		if x > margin && x+room > d.Width {
			x, d.Height = margin, d.Height+lineStep
		}
		key(i, x, d.Height)
		d.write(x+swatch, d.Height, "start", name)
		x += room
	}
	d.Height += lineStep
}

func textWidth(s string) float64 { return charWidth * float64(utf8.RuneCountInString(s)) }

// ticks returns round numbers from 0 to at least top.
func ticks(top float64) []float64 {
	if !(top > 0) {
		top = 1
	}
	step := math.Pow(10, math.Floor(math.Log10(top/8)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if top <= 8*step*factor {
			step *= factor
			break
		}
	}
	marks := []float64{0}
	for i := 1.0; marks[len(marks)-1] < top*(1-1e-9); i++ {
		marks = append(marks, i*step)
	}
	return marks
}

func tickLabel(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

//go:embed chart.svg
var svg string

func (d *drawing) render(w io.Writer) error {
	px := func(v float64) string { return strconv.FormatFloat(v, 'f', 1, 64) }
	t := template.Must(template.New("chart").Funcs(template.FuncMap{"px": px}).Parse(svg))
	return t.Execute(w, d)
}
