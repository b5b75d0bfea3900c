package cvtree

import (
	"slices"
	"strings"
	"testing"
)

func FuzzParseMetric(f *testing.F) {
	for _, seed := range append(metricNames(), "Jaccard", "MIN2MAX", "", " hao", "dice,hao") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got, err := ParseMetric(name)
		for metric := Hao; metric <= Mash; metric++ {
			if named := strings.ToLower(name) == metric.String(); named != (err == nil && got == metric) {
				t.Errorf("%q gives %v, %v", name, got, err)
			}
		}
	})
}

// FuzzGroups requires that accepted groups partition the alphabet, keep together
// just what the list did, and have a standard spelling that reads as itself.
func FuzzGroups(f *testing.F) {
	for _, seed := range []string{"", "AG,CT", "uc, ga", "ILMV,FWY,DE,KR", ",,A ,", "AG,AT", "ACGU", "TU", "A-G", "é\xff"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, list string, dna bool) {
		a, listed := Protein, strings.ToUpper(list)
		if dna {
			a, listed = DNA, strings.ReplaceAll(listed, "U", "T")
		}
		groups, err := a.groups(list)
		if err != nil {
			return
		}
		if all := slices.Sorted(slices.Values([]byte(strings.Join(groups, "")))); string(all) != residuesOf(a) || len(groups) < 2 {
			t.Fatalf("%q gives %q, which do not partition the alphabet", list, groups)
		}
		for _, given := range strings.Fields(strings.ReplaceAll(listed, ",", " ")) {
			if !slices.ContainsFunc(groups, func(g string) bool { return len(g) == len(given) && strings.Trim(given, g) == "" }) {
				t.Errorf("%q gives %q, without %s", list, groups, given)
			}
		}
		standard := method(t, Options{Alphabet: a, Groups: list}).Options(a).Groups
		if again, err := a.groups(standard); err != nil || !slices.Equal(again, groups) {
			t.Errorf("%q gives %q, but its standard spelling %q gives %q, %v", list, groups, standard, again, err)
		}
	})
}
