package figure

import (
	"regexp"
	"slices"
	"strconv"
	"testing"

	"allpairs/internal/result/metadata"
)

func TestDistinctNamesAvoidNamesThatAreTaken(t *testing.T) {
	f := Figure{labels: []string{"a", "b", "c", "d", "e"}, Names: []string{"x", "x", "x (a)", "d", "d"}}
	if got := f.DistinctNames(); !slices.Equal(got, []string{"x (a) (a)", "x (b)", "x (a)", "d", "d (e)"}) {
		t.Errorf("got %q", got)
	}
}

func TestEachGroupHasItsOwnColour(t *testing.T) {
	column := metadata.Column{Values: []string{"", "7"}}
	for i := range 200 {
		column.Values = append(column.Values, strconv.Itoa(i))
	}
	s, seen, valid := NewStrip(column), map[string]bool{}, regexp.MustCompile(`^#[0-9a-f]{6}$`)
	for _, g := range s.Groups {
		if seen[g.Colour] || !valid.MatchString(g.Colour) {
			t.Errorf("%s has the colour %s", g.Name, g.Colour)
		}
		seen[g.Colour] = true
	}
	if len(s.Groups) != 200 || s.Groups[0].Name != "7" || s.Of[0] != -1 || s.Of[1] != 0 {
		t.Errorf("got %d groups, the first %v, and positions %v", len(s.Groups), s.Groups[0], s.Of[:2])
	}
}
