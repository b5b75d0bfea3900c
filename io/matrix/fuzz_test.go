package matrix

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzTable(f *testing.F) {
	fuzzOpen(f, TSV, func(name string) bool { return !hasAnyPrefix(name, "PHYLIP", "mash t", "mash,", "CVTree", "pairs") })
}

func FuzzPHYLIP(f *testing.F) {
	fuzzOpen(f, PHYLIP, func(name string) bool { return hasAnyPrefix(name, "PHYLIP", "mash t", "mash,", "CVTree") })
}

func FuzzPairs(f *testing.F) {
	fuzzOpen(f, Pairs, func(name string) bool { return hasAnyPrefix(name, "pairs") })
}

func FuzzNPY(f *testing.F) { fuzzOpen(f, NPY, func(string) bool { return false }) }

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// fuzzOpen starts from our own files in a format, and from the savedForms that
// match. Whatever Open accepts must be read to its end, have unique labels, be
// symmetric exactly if it says so, and give the same values after a trip through npy.
func fuzzOpen(f *testing.F, format Format, match func(name string) bool) {
	for name, text := range savedForms() {
		if match(name) {
			f.Add([]byte(text))
		}
	}
	for _, m := range examples() {
		if len(m.values) < 200 && format.Check(m.Layout) == nil {
			f.Add(encoded(f, format, m))
		}
	}
	path := filepath.Join(f.TempDir(), "matrix")
	f.Fuzz(func(t *testing.T, data []byte) {
		check(t, os.WriteFile(path, data, 0o666))
		r, err := Open(path)
		if err != nil {
			return
		}
		m, err := drain(r)
		check(t, err)
		check(t, m.checkLabels())
		check(t, NPY.Check(m.Layout))
		cols := len(m.Columns())
		if len(m.values) != len(m.Rows)*cols {
			t.Fatalf("%d values for %d by %d", len(m.values), len(m.Rows), cols)
		}
		symmetric := m.Cols == nil
		for k, v := range m.values {
			if symmetric {
				mirror := m.values[k%cols*cols+k/cols]
				symmetric = v == mirror || math.IsNaN(v) && math.IsNaN(mirror)
			}
		}
		if symmetric != m.Symmetric {
			t.Fatalf("Symmetric is %v for %v", m.Symmetric, m.values)
		}
		check(t, os.WriteFile(path, encoded(t, NPY, m), 0o666))
		again, err := load(path)
		check(t, err)
		wantSame(t, whole{m.Layout, again.values}, m)
	})
}

func encoded(t testing.TB, format Format, m whole) []byte {
	var text strings.Builder
	sink, err := Output{Format: format}.Stream(&text, m.Layout)
	check(t, err)
	check(t, sink.WriteRows(m.values))
	check(t, sink.Commit())
	return []byte(text.String())
}

// FuzzLabels checks that any label comes back from a table, a list of pairs and a list of labels.
func FuzzLabels(f *testing.F) {
	for _, label := range append(awkwardLabels(), "", "\x1a") {
		f.Add(label)
	}
	f.Fuzz(func(t *testing.T, label string) {
		if len(label) > maxCell/4 {
			return
		}
		for _, cell := range []string{tableLabel(label), lineLabel(label)} {
			s := newScanner(strings.NewReader("first line\n"+cell+"\t1\n"), '\t')
			s.nextLine()
			if !s.nextLine() || s.label() != label || !slices.Equal(s.values(nil), []float64{1}) {
				t.Errorf("%q, written as %q, does not come back: %v", label, cell, s.err)
			}
		}
	})
}

func FuzzParseFormats(f *testing.F) {
	for _, seed := range []string{"tsv", "tsv,npy", " PHYLIP , pairs,phylip", "", "tsv,", "tsv npy", "csv"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		var want []Format
		valid := true
		for _, name := range strings.Split(strings.ToLower(list), ",") {
			format := Format(strings.TrimSpace(name))
			valid = valid && (format == "tsv" || format == "phylip" || format == "npy" || format == "pairs")
			if !slices.Contains(want, format) {
				want = append(want, format)
			}
		}
		if got, err := ParseFormats(list); (err == nil) != valid || valid && !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v", list, got, err)
		}
	})
}
