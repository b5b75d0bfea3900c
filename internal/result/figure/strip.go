package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"allpairs/internal/result/metadata"
)

// A Strip gives each value of a column a colour.
type Strip struct {
	Column string
	Groups []Group // the largest first
	Of     []int   // each label's position in Groups, or -1 if its cell is blank
}

// A Group is the labels that have one value.
type Group struct {
	Name   string
	Colour string // such as #0072b2
}

// NewStrip gives the largest groups the colours that are easiest to tell apart.
// The order of the labels and of the table's rows makes no difference.
func NewStrip(c metadata.Column) Strip {
	sizes := map[string]int{}
	for _, value := range c.Values {
		sizes[value]++
	}
	delete(sizes, "")
	names := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	s, position := Strip{Column: c.Name, Of: make([]int, len(c.Values))}, map[string]int{"": -1}
	for i, name := range names {
		s.Groups, position[name] = append(s.Groups, Group{name, colour(i)}), i
	}
	for i, value := range c.Values {
		s.Of[i] = position[value]
	}
	return s
}

// AddStrip adds a column's strip. Its groups give up the colours that an earlier
// strip has, for as long as the Palette has others.
func (f *Figure) AddStrip(c metadata.Column) {
	s, taken, own := NewStrip(c), map[string]bool{}, map[string]bool{}
	for _, earlier := range f.Strips {
		for _, g := range earlier.Groups {
			taken[g.Colour] = true
		}
	}
	for _, g := range s.Groups {
		own[g.Colour] = true
	}
	spare := slices.DeleteFunc(Palette(), func(colour string) bool { return taken[colour] || own[colour] })
	for i, g := range s.Groups {
		if taken[g.Colour] && len(spare) > 0 {
			s.Groups[i].Colour, spare = spare[0], spare[1:]
		}
	}
	f.Strips = append(f.Strips, s)
}

// Palette returns the first colours, as many as a reader can tell apart.
func Palette() []string {
	colours := make([]string, 26)
	for i := range colours {
		colours[i] = colour(i)
	}
	return colours
}

// bestColours are for colour-blind readers too: Okabe and Ito's colours without their
// black, and then those of Paul Tol's muted scheme that are least like them.
var bestColours = []string{
	"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
	"#332288", "#882255", "#999933", "#117733", "#aa4499",
}

// colour goes on past bestColours in steps of the golden angle, which keep any
// number of hues evenly spread, and at three levels of lightness.
func colour(i int) string {
	if i < len(bestColours) {
		return bestColours[i]
	}
	const saturation = 0.6
	hue, lightness := math.Mod(float64(i)*137.50776, 360), []float64{0.7, 0.35, 0.52}[i%3]
	channel := func(offset float64) int {
		k := math.Mod(offset+hue/30, 12)
		return int(math.Round(255 * (lightness - saturation*min(lightness, 1-lightness)*max(-1, min(k-3, 9-k, 1)))))
	}
	return fmt.Sprintf("#%02x%02x%02x", channel(0), channel(8), channel(4))
}
