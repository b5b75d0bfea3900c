package matrix

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A whole is a matrix in memory.
type whole struct {
	Layout
	values []float64
}

func awkwardLabels() []string {
	return []string{
		"plain", "E. coli K-12", "E._coli_K-12", "x(1):[y],z;", `say "hi"`, `"quoted"`, "5' end", "=1+1", "+a", "-b", "@c",
		"'=d", "'e", " =f ", "#g", "# h", "tab\there", "two\nlines", "cr\rlf\r\n.", "Müller 大腸菌", "NA", "007", "1.5", `back\slash`,
	}
}

// random has values that ten decimals hold exactly, and a zero diagonal if it is square.
func random(l Layout) whole {
	random := rand.New(rand.NewPCG(1, 2))
	cols := len(l.Columns())
	m := whole{l, make([]float64, len(l.Rows)*cols)}
	for i := range l.Rows {
		for j := range cols {
			switch {
			case l.Symmetric && j < i:
				m.values[i*cols+j] = m.values[j*cols+i]
			case l.Cols != nil || j != i:
				m.values[i*cols+j] = float64(random.Int64N(5e9)) / 1e10
			}
		}
	}
	return m
}

func (m whole) with(i, j int, v float64) whole {
	cols := len(m.Columns())
	if m.values[i*cols+j] = v; m.Symmetric {
		m.values[j*cols+i] = v
	}
	return m
}

func examples() map[string]whole {
	abc := Layout{Rows: []string{"a", "b", "c"}, Symmetric: true}
	tiny := abc
	tiny.KeepTiny = true
	return map[string]whole{
		"two files":       random(Layout{Rows: []string{"a", "b"}, Symmetric: true}),
		"awkward labels":  random(Layout{Rows: awkwardLabels(), Symmetric: true}),
		"numeric labels":  random(Layout{Rows: []string{"1", "2", "3.5"}, Symmetric: true}),
		"several flushes": random(Layout{Rows: numbered(300), Symmetric: true}),
		"ordered":         random(Layout{Rows: abc.Rows}),
		"rectangle":       random(Layout{Rows: awkwardLabels()[:9], Cols: awkwardLabels()[7:]}),
		"equal sides":     random(Layout{Rows: []string{"a", "b"}, Cols: []string{"c", "d"}}),
		"one row":         random(Layout{Rows: []string{"q"}, Cols: abc.Rows}),
		"one column":      random(Layout{Rows: abc.Rows, Cols: []string{"r"}}),
		"column 2":        random(Layout{Rows: []string{"a", "b"}, Cols: []string{"2"}}),
		"no value":        random(abc).with(0, 1, math.NaN()).with(0, 2, math.NaN()),
		"diagonal":        random(abc).with(0, 0, 1).with(1, 1, 2.5).with(2, 2, math.NaN()),
		"large":           random(abc).with(0, 1, -123456.25).with(0, 2, 1e300).with(1, 2, math.Inf(1)),
		"tiny":            random(tiny).with(0, 1, 1.25e-30).with(0, 2, -3e-11).with(1, 2, 1.23456789e-7),
	}
}

// store writes a few rows at a time, from a buffer that it spoils after each call.
func store(t testing.TB, dir string, f Format, m whole) {
	t.Helper()
	sink, err := Create(dir, f, m.Layout)
	check(t, err)
	defer sink.Discard()
	cols, i := len(m.Columns()), 0
	for band := range slices.Chunk(m.values, 2*cols) {
		band = slices.Clone(band)
		for row := range slices.Chunk(band, cols) {
			if m.Symmetric && !f.NeedsLower() {
				spoil(row[:i])
			}
			i++
		}
		check(t, sink.WriteRows(band))
		spoil(band)
	}
	check(t, sink.Commit())
}

func spoil(values []float64) {
	for i := range values {
		values[i] = 666
	}
}

func load(path string) (whole, error) {
	r, err := Open(path)
	if err != nil {
		return whole{}, err
	}
	return drain(r)
}

func drain(r *Reader) (whole, error) {
	defer r.Close()
	m := whole{Layout: r.Layout}
	for {
		row, err := r.Next()
		if err == io.EOF {
			return m, nil
		} else if err != nil {
			return m, err
		}
		m.values = append(m.values, row...)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantSame(t testing.TB, got, want whole) {
	t.Helper()
	if !slices.Equal(got.Rows, want.Rows) || !slices.Equal(got.Cols, want.Cols) || got.Symmetric != want.Symmetric {
		t.Fatalf("got %.500s\nwant %.500s", fmt.Sprintf("%#v", got.Layout), fmt.Sprintf("%#v", want.Layout))
	}
	if !slices.EqualFunc(got.values, want.values, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Fatalf("got %.500s\nwant %.500s", fmt.Sprint(got.values), fmt.Sprint(want.values))
	}
}

func listing(t testing.TB, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// TestFullDisk comes early because its limit also holds for go test's own log of
// opened files, which grows with each test and with the length of TMPDIR.
func TestFullDisk(t *testing.T) {
	for _, f := range allFormats() {
		t.Run(string(f), func(t *testing.T) { testFullDisk(t, f, examples()["several flushes"]) })
	}
}

func TestSinkConformance(t *testing.T) {
	for _, f := range allFormats() {
		for name, m := range examples() {
			t.Run(string(f)+"/"+name, func(t *testing.T) { testRoundTrip(t, f, m) })
		}
		for name, test := range map[string]func(*testing.T, Format, whole){
			"unfinished": testUnfinished, "killed": testKilled, "size": testSize, "spoilt": testSpoilt,
		} {
			t.Run(string(f)+"/"+name, func(t *testing.T) { test(t, f, examples()["several flushes"]) })
		}
	}
}

func testRoundTrip(t *testing.T, f Format, m whole) {
	dir := t.TempDir()
	if f == PHYLIP && m.Cols != nil {
		if _, err := Create(dir, f, m.Layout); err == nil || listing(t, dir) != nil {
			t.Fatal("PHYLIP took a rectangle")
		}
		return
	}
	store(t, dir, f, m)
	if got := listing(t, dir); !slices.Equal(got, slices.Sorted(slices.Values(f.Files()))) {
		t.Errorf("the folder has %q", got)
	}
	written := m.Layout
	if m.values = slices.Clone(m.values); f == PHYLIP {
		m.Rows = phylipNames(m.Rows)
	}
	for i := range m.Rows {
		if f == Pairs && m.Cols == nil {
			m = m.with(i, i, 0)
		}
	}
	got, err := load(dir)
	check(t, err)
	wantSame(t, got, m)

	r, err := OpenWritten(t.Context(), dir, written)
	check(t, err)
	got, err = drain(r)
	check(t, err)
	for k := range got.values {
		if m.Symmetric && k%len(m.Rows) < k/len(m.Rows) {
			got.values[k] = m.values[k]
		}
	}
	wantSame(t, got, whole{written, m.values})
}

func testSpoilt(t *testing.T, f Format, m whole) {
	dir := t.TempDir()
	store(t, dir, f, m)
	read := func(l Layout) error {
		r, err := OpenWritten(t.Context(), dir, l)
		if err == nil {
			_, err = drain(r)
		}
		return err
	}
	other := m.Layout
	if other.Rows = slices.Concat(m.Rows[1:], m.Rows[:1]); read(other) == nil {
		t.Error("OpenWritten took another matrix")
	}
	check(t, os.Truncate(filepath.Join(dir, f.Files()[0]), 100_000))
	if read(m.Layout) == nil {
		t.Error("OpenWritten took a part of the matrix")
	}
}

func testUnfinished(t *testing.T, f Format, m whole) {
	cols := len(m.Rows)
	for name, values := range map[string][]float64{
		"too few rows":  m.values[cols:],
		"too many rows": slices.Concat(m.values, m.values[:cols]),
		"part of a row": m.values[1:],
	} {
		dir := t.TempDir()
		sink, err := Create(dir, f, m.Layout)
		check(t, err)
		sink.WriteRows(values)
		if err := sink.Commit(); err == nil || listing(t, dir) != nil {
			t.Errorf("%s: Commit gave %v and left %q", name, err, listing(t, dir))
		}
	}
}

func testKilled(t *testing.T, f Format, m whole) {
	dir := t.TempDir()
	killed, err := Create(dir, f, m.Layout)
	check(t, err)
	check(t, killed.WriteRows(m.values))
	if _, err := Open(dir); err == nil {
		t.Error("a matrix that was never committed can be read")
	}
	next, err := Create(dir, f, m.Layout)
	check(t, err)
	if killed.Commit() == nil {
		t.Error("one writer committed another's file")
	}
	check(t, errors.Join(next.WriteRows(m.values), next.Commit()))
	if got := listing(t, dir); len(got) != len(f.Files()) {
		t.Errorf("the folder has %q", got)
	}
}

// A limit on the size of files fails writes as a full disk does.
func testFullDisk(t *testing.T, f Format, m whole) {
	dir, old := t.TempDir(), examples()["two files"]
	store(t, dir, f, old)
	var limit unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 300_000, Max: limit.Max}))
	defer unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)

	sink, err := Create(dir, f, m.Layout)
	check(t, err)
	sink.WriteRows(m.values) // Commit must fail even for a caller that does not look
	if err := sink.Commit(); !errors.Is(err, unix.EFBIG) || !strings.Contains(err.Error(), filepath.Join(dir, f.Files()[0])) {
		t.Errorf("Commit gave %v", err)
	}
	if got := listing(t, dir); len(got) != len(f.Files()) {
		t.Errorf("the folder has %q", got)
	}
	got, err := load(dir)
	check(t, err)
	wantSame(t, got, old)
}

func testSize(t *testing.T, f Format, m whole) {
	dir, total := t.TempDir(), 0.0
	defer unix.Umask(unix.Umask(0o027))
	store(t, dir, f, m)
	for _, name := range f.Files() {
		info, err := os.Stat(filepath.Join(dir, name))
		check(t, err)
		if total += float64(info.Size()); info.Mode().Perm() != 0o640 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if ratio := float64(f.Size(m.Layout)) / total; ratio < 1 || ratio > 1.15 {
		t.Errorf("Size is %.3f of the truth", ratio)
	}
	if size := f.Size(Layout{Rows: numbered(100_000), Symmetric: true}); size < 39e9 {
		t.Errorf("100,000 files take %d bytes", size)
	}
}

func TestExactText(t *testing.T) {
	m := whole{Layout{Rows: []string{"a b", "=c", `d"`}, Symmetric: true}, []float64{0, .5, -1e-12, .5, 0, math.NaN(), -1e-12, math.NaN(), 0}}
	for f, want := range map[Format]string{
		TSV: "|a b|'=c|\"d\"\"\"\n" +
			"a b|0.0000000000|0.5000000000|0.0000000000\n" +
			"'=c|0.5000000000|0.0000000000|NA\n" +
			"\"d\"\"\"|0.0000000000|NA|0.0000000000\n",
		PHYLIP: "3\n" +
			"a_b        0.0000000000 0.5000000000 0.0000000000\n" +
			"=c         0.5000000000 0.0000000000 NA\n" +
			"d\"         0.0000000000 NA 0.0000000000\n",
		Pairs: "a b|'=c|0.5000000000\na b|\"d\"\"\"|0.0000000000\n'=c|\"d\"\"\"|NA\n",
		NPY:   "a b\n'=c\nd\"\n",
	} {
		dir := t.TempDir()
		store(t, dir, f, m)
		got, err := os.ReadFile(filepath.Join(dir, f.Files()[len(f.Files())-1]))
		check(t, err)
		if got = bytes.ReplaceAll(got, []byte("\t"), []byte("|")); string(got) != want {
			t.Errorf("%s:\n%s\nwant\n%s", f, got, want)
		}
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{"a-b": "a-b", "-1": "'-1", "\t=x": "' =x", "a\r\nb\x1b": `"a  b "`, `@"`: `"'@"""`} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPHYLIPNamesStayUnique(t *testing.T) {
	got := phylipNames([]string{"a b", "a_b", "a\tb", "a_b_2", "c\u00a0d"})
	if want := []string{"a_b_3", "a_b", "a_b_4", "a_b_2", "c_d"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
