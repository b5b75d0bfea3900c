package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/io/matrix"
)

// shown is the part of a page's data that the tests look at.
type shown struct {
	Values   string
	Rows     struct{ Labels []string }
	Tree     *struct{ Midpoint bool }
	Warnings []warning
	Metadata *metadataData
	Job      *struct{ Lines []rankLine }
}

func readPage(t *testing.T, path string) (d shown) {
	t.Helper()
	page, err := os.ReadFile(path)
	check(t, err)
	_, rest, _ := bytes.Cut(page, []byte(`type="application/json">`))
	check(t, json.NewDecoder(bytes.NewReader(rest)).Decode(&d))
	return d
}

func TestWarnings(t *testing.T) {
	f := distances(numbered("s", 12))
	if clean := readPage(t, f.page(t)).Warnings; len(clean) > 0 {
		t.Errorf("a clean run has %v", clean)
	}
	f.value = func(i, j int) float64 {
		if v, ok := map[[2]int]float64{{0, 4}: 0, {1, 5}: 0.001, {5, 9}: 0.004, {2, 6}: 0.006}[[2]int{min(i, j), max(i, j)}]; ok {
			return v
		}
		return families(i, j)
	}
	var got []string
	for _, w := range readPage(t, f.page(t, func(run *record.Run) {
		run.Inputs[4].Hash = run.Inputs[0].Hash
		run.Inputs[3].Letters, run.Inputs[7].Letters, run.Inputs[8].Letters = 250, 3000, 1500
		run.Inputs[10].Ambiguous, run.Inputs[11].Ambiguous = 50, 5
		run.Skipped = []record.Skipped{{Path: "empty.faa", Cause: "it is empty"}}
	})).Warnings {
		got = append(got, w.Title+": "+strings.Join(w.Items, "; "))
	}
	want := []string{
		"1 file was skipped: empty.faa: it is empty",
		"1 set of identical files: s0000, s0004",
		"1 set of near-identical files: s0001, s0005, s0009 (closest 0.001)",
		"2 files of unusual size: s0003: 250 residues or bases, 4.0 times smaller than the median; s0007: 3,000 residues or bases, 3.0 times larger than the median",
		"1 file with many ambiguous residues or bases: s0010: 5.0% of its sequence",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAQueryAmongItsReferencesIsNoCopy(t *testing.T) {
	f := fixture{matrix.Layout{Rows: numbered("s", 2), Cols: numbered("s", 5)}, families, matrix.TSV, "distance", false, 1}
	page := f.page(t, func(run *record.Run) { copy(run.Inputs, run.References) })
	if warnings := readPage(t, page).Warnings; len(warnings) > 0 {
		t.Errorf("got %v", warnings)
	}
}

func TestHeldShares(t *testing.T) {
	if got := heldShares([][2]int{{1, 3}, {4, 5}}, 5); got != "09909" {
		t.Errorf("got %s", got)
	}
	if got, want := heldShares([][2]int{{5, 21}, {3190, 3195}}, 3195), "591"+strings.Repeat("0", 316)+"9"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAUsersOwnTree(t *testing.T) {
	f := distances(numbered("s", 3))
	dir := f.folder(t)
	withTree := func(newick string) shown {
		check(t, os.WriteFile(filepath.Join(dir, "tree.nwk"), []byte(newick), 0o666))
		check(t, Write(t.Context(), dir, f.record()))
		return readPage(t, filepath.Join(dir, FileName))
	}
	if d := withTree("(s0000:1,(s0002:9,s0001:1):1);"); d.Tree == nil || d.Tree.Midpoint || d.Rows.Labels[2] != "s0000" {
		t.Errorf("a rooted tree gives %+v", d)
	}
	for _, newick := range []string{"(s0000,s0001,other);", "(s0000,s0001);", "(s0000,s0001,s0002,s0002);", "s0000;"} {
		if d := withTree(newick); d.Tree != nil || !slices.Equal(d.Rows.Labels, f.Rows) || len(d.Warnings) != 1 {
			t.Errorf("%s gives %+v", newick, d)
		}
	}
}

// TestPagesStayUnder10MB fills every part of the page at once. The size of the cells does not depend on their values.
func TestPagesStayUnder10MB(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("<é", 150)
	for _, l := range []matrix.Layout{
		{Rows: numbered(long, 1024), Symmetric: true},
		{Rows: numbered(long[:150], 20_000), Symmetric: true},
		{Rows: numbered(long[:30], mostDetailed), Symmetric: true},
		{Rows: numbered(long[:60], 20_000), Cols: numbered("r", 26)},
		{Rows: numbered("q", 13), Cols: numbered("GCF_000005845.2_ASM584v2_Escherichia_coli_", mostDetailed-13)},
		{Rows: numbered("q", 2), Cols: numbered("Escherichia_coli_", 250_000)},
	} {
		run := fixture{Layout: l, values: "distance", ranks: 1000}.record()
		run.Command, run.Notes = slices.Concat(l.Rows, l.Cols), l.Columns()
		s := subject{layout: l, values: run.Values, run: run}
		if l.Symmetric {
			s.tree = caterpillar(l.Rows)
		}
		if len(l.Columns()) <= 20_000 {
			s.annotation = wideMetadata(l.Columns())
		}
		path := filepath.Join(t.TempDir(), FileName)
		check(t, s.write(path, func(h *heatMap) error {
			for i := range h.key {
				h.key[i], h.nearest[i] = 1.234567891e-20, len(h.key)-1-i
			}
			for i := range l.Rows {
				if l.Symmetric {
					h.linkage.to[i], h.linkage.distance[i] = int32(len(l.Rows)-1-i), 1234.0/7
				} else {
					h.closest = append(h.closest, slices.Repeat([]neighbour{{i % len(l.Cols), 1e-20 / 3}}, hitsPerQuery))
				}
			}
			return nil
		}))
		info, err := os.Stat(path)
		check(t, err)
		if info.Size() >= 10e6 {
			t.Errorf("%d by %d files take %d bytes", len(l.Rows), len(l.Columns()), info.Size())
		}
	}
}

// caterpillar returns the deepest tree of some labels.
func caterpillar(labels []string) *tree.Tree {
	t := &tree.Tree{Nodes: []tree.Node{{Label: labels[0]}}}
	for _, label := range labels[1:] {
		at := len(t.Nodes)
		t.Nodes = append(t.Nodes, tree.Node{Label: label, Length: 1.0 / 3}, tree.Node{Label: "100", Length: 1e-4 / 3, Children: []int{at - 1, at}})
	}
	return t
}

func TestACancelledPageLeavesNothing(t *testing.T) {
	f := distances(numbered("s", 4))
	dir := f.folder(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Write(ctx, dir, f.record())
	if left, _ := filepath.Glob(filepath.Join(dir, "*report*")); !errors.Is(err, context.Canceled) || exit.Status(err) == exit.Refused || left != nil {
		t.Errorf("got %v and %v", err, left)
	}
}

func TestCommandRebuildsWhatRunsWrote(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 6, 3000)
	for _, flags := range [][]string{
		{"-k", "4,5", "--ranks", "3", "--separate-hosts", "--bootstrap", "3"},
		{"--format", "phylip", "--similarity"},
		{"--format", "pairs", "--no-tree"},
		{"--format", "npy", "--against", testbed.Proteomes(t, 2, 2000)},
		{"--exec", "case {a} in *s01*) exit 3;; *s02*) ;; *) echo 7;; esac", "--ordered"},
	} {
		out := t.TempDir()
		for range 2 { // the second reuses every pair
			r := testbed.Run(t, testbed.Allpairs(t, slices.Concat([]string{"run", in, "-o", out}, flags)...))
			pages, _ := filepath.Glob(filepath.Join(out, "k?", FileName))
			if pages == nil {
				pages = []string{filepath.Join(out, FileName)}
			}
			var written [][]byte
			for _, page := range pages {
				b, err := os.ReadFile(page)
				if written = append(written, b); errors.Join(err, os.Remove(page)) != nil {
					t.Fatalf("%q: %v\n%s", flags, err, r.Stderr)
				}
			}
			if got := testbed.Succeed(t, testbed.Allpairs(t, "report", out)).Stdout; got != strings.Join(pages, "\n")+"\n" {
				t.Errorf("%q: report prints %q", flags, got)
			}
			for i, page := range pages {
				if b, err := os.ReadFile(page); !bytes.Equal(b, written[i]) {
					t.Errorf("%q: %s has changed: %v", flags, page, err)
				}
			}
		}
	}
}

func TestCommandOnAMatrixFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, c := range map[string]struct {
		text, values string
		tree         bool
	}{
		"mash.phy": {"\t4\na\nb\t0.3\nc\t0.1\t0.3\nd\t0.3\t0.1\t0.3\n", "distance", true},
		"gaps.csv": {",a,b,c\na,0,NA,1\nb,NA,0,2\nc,1,2,0\n", "distance", false},
		"ani.tsv":  {"\ta\tb\na\t100\t97\nb\t97\t100\n", "value", false},
	} {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, []byte(c.text), 0o666))
		testbed.Succeed(t, testbed.Allpairs(t, "report", path))
		if d := readPage(t, path[:len(path)-3]+FileName); d.Values != c.values || (d.Tree != nil) != c.tree || d.Job != nil {
			t.Errorf("%s gives %+v", name, d)
		}
	}
	ani := filepath.Join(dir, "ani.tsv")
	check(t, os.WriteFile(filepath.Join(dir, "gaps."+FileName), []byte("<p>mine"), 0o666))
	testbed.Succeed(t, testbed.Allpairs(t, "report", ani)) // over its own page
	for want, args := range map[string][]string{
		"did not write it":         {filepath.Join(dir, "gaps.csv")},
		"needs the name of a file": {ani, "-o", "-"},
		"a pipe or a device":       {os.DevNull},
		"name one":                 {},
		"no such file":             {filepath.Join(dir, "absent")},
		"has no matrix":            {dir},
		"is not a web page":        {ani, "-o", ani},
	} {
		if r := testbed.Run(t, testbed.Allpairs(t, append([]string{"report"}, args...)...)); r.Status != exit.Refused || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: status %d, %s", args, r.Status, r.Stderr)
		}
	}
}

func TestAPageNeverReplacesAResult(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	testbed.Succeed(t, testbed.Allpairs(t, "run", testbed.Proteomes(t, 3, 500), "-o", out))
	for name, refused := range map[string]bool{"matrix.tsv": true, "tree.nwk": true, record.FileName: true, FileName: false} {
		path := filepath.Join(out, name)
		if _, err := new(Request).Rebuild(t.Context(), out, path); refused != (exit.Status(err) == exit.Refused) || refused == Wrote(path) {
			t.Errorf("-o %s: %v", name, err)
		}
	}
}

func TestAJobsMatrixHoldsWhatTheJobSaid(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 3, 500)
	for want, flags := range map[string][]string{
		"value":      {"--exec", ": {a} {b}; echo 7", "--diagonal", "0"}, // these look like distances
		"similarity": {"--similarity"},
	} {
		out := t.TempDir()
		testbed.Succeed(t, testbed.Allpairs(t, slices.Concat([]string{"run", in, "-o", out}, flags)...))
		pages, err := new(Request).Rebuild(t.Context(), filepath.Join(out, "matrix.tsv"), "")
		check(t, err)
		if d := readPage(t, pages[0]); d.Values != want || d.Tree != nil {
			t.Errorf("%q gives %+v", flags, d)
		}
	}
}

func FuzzClip(f *testing.F) {
	for _, text := range []string{"", "E. coli", `</script>&"\`, "bell\a\u202e\xff\u2028", strings.Repeat("é", 40)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const width = 32
		got := clip(text, width)
		encoded, err := json.Marshal(got)
		check(t, err)
		if !utf8.ValidString(got) || utf8.RuneCountInString(got) > width || strings.ContainsFunc(got, unicode.IsControl) || clip(got, width) != got {
			t.Errorf("got %q", got)
		}
		if len(encoded)+len(",") > jsonSize(got) {
			t.Errorf("%s takes more than %d bytes", encoded, jsonSize(got))
		}
	})
}

// BenchmarkWrite is the time that a run waits for its page.
func BenchmarkWrite(b *testing.B) {
	for _, c := range []struct {
		files  int
		format matrix.Format
	}{{64, matrix.TSV}, {1024, matrix.TSV}, {1024, matrix.NPY}, {20_000, matrix.NPY}} {
		b.Run(fmt.Sprint(c.files, "/", c.format), func(b *testing.B) {
			f := distances(numbered("s", c.files))
			f.format, f.tree, f.ranks = c.format, c.files <= 1024, 8
			dir, run := f.folder(b), f.record()
			b.ReportAllocs()
			for b.Loop() {
				check(b, Write(b.Context(), dir, run))
			}
		})
	}
}
