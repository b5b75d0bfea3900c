package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/io/matrix"
)

// sparsePage writes the folder of a job that kept only some pairs, and returns the path of its report.
func (f fixture) sparsePage(t *testing.T, kept record.Sparse, changes ...func(*record.Run)) string {
	t.Helper()
	dir, run := t.TempDir(), f.record()
	run.Outputs, run.Sparse = matrix.Pairs.Files(), &kept
	path := filepath.Join(dir, run.Outputs[0])
	sink, err := matrix.Output{Format: matrix.Pairs, Only: &sparse.NewList(path, run).Kept}.Create(path, f.Layout)
	check(t, err)
	row := make([]float64, len(f.Columns()))
	for i := range f.Rows {
		for j := range row {
			row[j] = f.value(i, j)
		}
		check(t, sink.WriteRows(row))
	}
	check(t, sink.Commit())
	text, err := os.ReadFile(path)
	check(t, err)
	kept.Lines = int64(bytes.Count(text, []byte("\n")))
	for _, change := range changes {
		change(run)
	}
	check(t, Write(t.Context(), dir, run))
	check(t, run.Write(dir))
	return filepath.Join(dir, FileName)
}

func readSparsePage(t *testing.T, path string) (d sparseData) {
	t.Helper()
	page, err := os.ReadFile(path)
	check(t, err)
	_, rest, _ := bytes.Cut(page, []byte(`type="application/json">`))
	check(t, json.NewDecoder(bytes.NewReader(rest)).Decode(&d))
	return d
}

// onALine has files in groups of three and two, and one far from both.
func onALine() fixture {
	f, at := distances(numbered("s", 6)), []float64{10, 0, 50, 1, 10.001, 3}
	f.value = func(i, j int) float64 { return math.Abs(at[i] - at[j]) }
	return f
}

func TestTheSummaryOfASparseResult(t *testing.T) {
	d := readSparsePage(t, onALine().sparsePage(t, record.Sparse{MaxDistance: new(2.5)}))
	want := neighbourTable{
		Depth: mostNeighbours, Labels: numbered("s", 6), Counts: []int{1, 1, 0, 2, 1, 1}, Groups: []int{2, 1, 0, 1, 2, 1},
		Neighbours: []int{4, 3, 1, 5, 0, 3}, Values: []shortNumber{0.001, 1, 1, 2, 0.001, 2},
	}
	if !reflect.DeepEqual(d.Table, want) {
		t.Errorf("the table is %+v", d.Table)
	}
	got := fmt.Sprint(d.Alone, *d.Groups, *d.Histogram, len(d.Warnings), d.Warnings[0].Items)
	if want := "{1 [s0002]} {2 [{2 2 1 2} {3 3 1 3}] [{3 [s0001 s0003 s0005]} {2 [s0000 s0004]}]} {0.001 1 2 [2 0 0 0 2 0 0 0 0 1]} 1 [s0000, s0004 (closest 0.001)]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if d := readSparsePage(t, onALine().sparsePage(t, record.Sparse{Nearest: 1})); d.Groups != nil || !slices.Equal(d.Table.Neighbours, []int{4, 3, 4, 1, 0, 3}) {
		t.Errorf("with --nearest alone: %+v", d)
	}
}

func TestOnlyTheClosestNeighboursAreHeld(t *testing.T) {
	f := distances(numbered("s", 30))
	f.values, f.value = "similarity", func(i, j int) float64 { return float64(i + j) }
	table := readSparsePage(t, f.sparsePage(t, record.Sparse{MinSimilarity: new(0.0)})).Table
	if want := []int{29, 28, 27, 26, 25, 24, 23, 22, 21, 20}; table.Counts[0] != 29 || len(table.Neighbours) != 300 || !slices.Equal(table.Neighbours[:10], want) {
		t.Errorf("got %+v", table)
	}
}

func TestASparsePageIsRebuiltTheSame(t *testing.T) {
	page := onALine().sparsePage(t, record.Sparse{Nearest: 2, MaxDistance: new(9.0)}, sampled)
	want, err := os.ReadFile(page)
	check(t, err)
	for _, source := range []string{filepath.Dir(page), filepath.Join(filepath.Dir(page), "pairs.tsv")} {
		target := filepath.Join(t.TempDir(), FileName)
		_, err := Request{}.Rebuild(t.Context(), source, target)
		check(t, err)
		if got, err := os.ReadFile(target); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the page of %s differs: %v", source, err)
		}
	}
}

func TestASparseJobWithFailedPairs(t *testing.T) {
	page := onALine().sparsePage(t, record.Sparse{Nearest: 1})
	dir := filepath.Dir(page)
	run, err := record.Read(dir)
	check(t, err)
	run.PairsFailed, run.Outputs = 2, []string{sparse.PartialFile}
	check(t, os.Rename(filepath.Join(dir, "pairs.tsv"), filepath.Join(dir, sparse.PartialFile)))
	check(t, Write(t.Context(), dir, run))
	if d := readSparsePage(t, page); d.File != sparse.PartialFile || d.Warnings[0].Title != "2 pairs failed" {
		t.Errorf("got %+v", d)
	}
}

func TestSparsePagesStayUnder10MB(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		label      string
		files      int
		listsEvery bool
	}{{"GCF_000005845.2_ASM584v2_protein", 100_000, true}, {strings.Repeat("<", 60), 30_000, false}} {
		run := fixture{Layout: matrix.Layout{Rows: numbered(c.label, c.files), Symmetric: true}, values: "distance", ranks: 1000}.record()
		run.Sparse, run.Notes = &record.Sparse{MaxDistance: new(1.0)}, numbered(strings.Repeat("<", 500), 50)
		k := newKeptPairs(sparse.NewList("", run))
		for i := range c.files / 2 {
			for j := range 5 {
				check(t, k.add(sparse.Pair{Row: i, Col: c.files - 1 - (i/5*5 + j), Value: 1e-3 / 3}))
			}
		}
		path := filepath.Join(t.TempDir(), FileName)
		s := sparseSubject(k.list)
		if !c.listsEvery {
			s.annotation = wideMetadata(s.layout.Rows)
		}
		check(t, k.write(s, path))
		info, err := os.Stat(path)
		check(t, err)
		if listed := len(readSparsePage(t, path).Table.Counts); info.Size() >= 10e6 || listed == 0 || listed == c.files != c.listsEvery {
			t.Errorf("%d of %d files take %d bytes", listed, c.files, info.Size())
		}
	}
}

func (b *browser) find(label string) {
	b.enter("#search", label)
}

func checkTable(t *testing.T, b *browser, want string) {
	t.Helper()
	got := strings.Join(b.table("#neighbours"), "/")
	if got != want {
		t.Errorf("the table is %s\n        want %s", got, want)
	}
}

func testSparsePage(t *testing.T, b *browser) {
	page := onALine().sparsePage(t, record.Sparse{MaxDistance: new(2.5)})
	b.open(page)
	contains(t, b.texts("#kept"), "Only the pairs at a distance of 2.5 or less were kept", "--max-distance 2.5")
	contains(t, b.texts("#counts div"), "3of 15 pairs kept", "5of 6 files have a neighbour", "2groups; the largest has 3 files")
	contains(t, b.texts("#alone, #job"), "1 file with no neighbour", "s0002", "allpairs 1.2.3")
	contains(t, b.point(".bar", 0.5, 0.5), "2 files", "Distance 0.001 to 0.2009")
	checkTable(t, b, "s0000|s0004|0.001|1|2/s0004|s0000|0.001|1|2/s0001|s0003|1|1|1/s0003|s0001|1|2 ▸|1/s0005|s0003|2|1|1/s0002|none kept|0|")
	b.find("S0003")
	checkTable(t, b, "s0003|s0001|1|2 ▾|1/|s0005|2|")
	b.click("#neighbours .further button")
	checkTable(t, b, "s0005|s0003|2|1|1")
	b.click("#neighbours td:last-child button")
	checkTable(t, b, "s0001|s0003|1|1|1/s0003|s0001|1|2 ▸|1/s0005|s0003|2|1|1")

	b.open(distances(numbered("s", 41)).sparsePage(t, record.Sparse{Nearest: 3}))
	b.click("#next")
	contains(t, b.texts("#shown"), "21–40 of 41")
}

func testKindsOfSparseRun(t *testing.T, b *browser) {
	slope := func(row, col int) float64 { return float64(10*row - 7*col) }
	ordered := fixture{Layout: matrix.Layout{Rows: numbered("s", 2)}, value: slope, values: "value", ranks: 1}
	against := fixture{Layout: matrix.Layout{Rows: numbered("q", 2), Cols: numbered("r", 3)}, value: slope, values: "similarity", ranks: 1}
	infinite := distances(numbered("s", 2))
	infinite.value = func(int, int) float64 { return math.Inf(1) }
	for _, c := range []struct {
		fixture
		kept        record.Sparse
		text, table string
	}{
		{ordered, record.Sparse{MaxDistance: new(0.0)}, "a value in each direction", "s0000|s0001|-7|1|1/s0001|none kept|0|1"},
		{ordered, record.Sparse{MinSimilarity: new(0.0)}, "a similarity of 0 or more", "s0001|s0000|10|1|1/s0000|none kept|0|1"},
		{ordered, record.Sparse{MaxDistance: new(-9.0)}, "pairs.tsv is empty", "s0000|none kept|0/s0001|none kept|0"},
		{infinite, record.Sparse{Nearest: 1}, "each file's nearest neighbour was kept", "s0000|s0001|Infinity|1/s0001|s0000|Infinity|1"},
		{against, record.Sparse{Nearest: 2, MinSimilarity: new(-1.0)}, "each query's 2 nearest references at a similarity of -1 or more", "q0001|r0000|10|2 ▸/q0000|r0000|0|1"},
	} {
		b.open(c.sparsePage(t, c.kept))
		contains(t, b.texts("#kept"), c.text)
		checkTable(t, b, c.table)
		if drawn := eval[string](b, `overview.innerHTML`); strings.Contains(drawn, "NaN") || strings.Contains(drawn, "undefined") {
			t.Errorf("%s: %.3000s", c.text, drawn)
		}
	}
	b.find("r0001")
	checkTable(t, b, "q0001|r0000|10|2 ▾/|r0001|3|")
}

func testSparseTextStaysText(t *testing.T, b *browser) {
	labels := []string{`</script><script>alert(1)</script>`, `<img src=x onerror=alert(2)>`, `<!--<script>`, `it's "a" &amp; {{data}}`, "=Æ 大肠杆菌", "bell\a\u202e\xff"}
	b.open(distances(labels).sparsePage(t, record.Sparse{MaxDistance: new(0.46)}))
	want := append(labels[:5:5], "bell\ufffd\ufffd\ufffd")
	contains(t, b.texts("#neighbours td"), want...)
	contains(t, b.texts("#largest, #alone"), want...)
	if scripts, images := len(b.texts("script")), len(b.texts("img")); scripts != 2 || images != 0 {
		t.Errorf("the page has %d scripts and %d images", scripts, images)
	}
}
