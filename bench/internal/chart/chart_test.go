package chart

import (
	"bytes"
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
)

type picture struct {
	Texts []string `xml:"text"`
	Rects []struct {
		Width string `xml:"width,attr"`
		Fill  string `xml:"fill,attr"`
	} `xml:"rect"`
}

func draw(t *testing.T, c Chart) (p picture) {
	t.Helper()
	var svg bytes.Buffer
	if err := c.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") {
		t.Errorf("a coordinate is not a number:\n%s", &svg)
	}
	if err := xml.Unmarshal(svg.Bytes(), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLabelsStayText(t *testing.T) {
	const label = `</text><script>alert("&")</script>`
	for _, c := range []Chart{
		Bars{Title: label, Parts: []string{label}, Groups: []Group{{Bars: []Bar{{Label: label, Parts: []float64{0}}}}}},
		Lines{Title: label, Series: []Series{{Name: label, End: label, Points: []Point{{X: 1}}}}},
	} {
		texts := slices.DeleteFunc(draw(t, c).Texts, func(s string) bool { return s != label })
		if len(texts) != 3 {
			t.Errorf("%T shows the label %d times, want 3", c, len(texts))
		}
	}
}

func TestBarsAreToScaleAndProjectedOnesHatched(t *testing.T) {
	bars := []Bar{{Parts: []float64{2, 6}}, {Parts: []float64{4}, Projected: true}}
	var got []string
	for _, r := range draw(t, Bars{Axis: "s", Groups: []Group{{Bars: bars}}}).Rects[1:] {
		got = append(got, r.Width+" "+r.Fill)
	}
	if want := []string{"201.0 #0072b2", "603.0 #e69f00", "402.0 #0072b2", "402.0 url(#hatch)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTicksAreFewAndReachTheTop(t *testing.T) {
	for top := 1e-4; top < 1e6; top *= 1.07 {
		marks := ticks(top)
		if last := marks[len(marks)-1]; len(marks) < 4 || len(marks) > 9 || last < top || math.Abs(last-top) >= marks[1] {
			t.Fatalf("ticks(%g) = %v", top, marks)
		}
	}
}
