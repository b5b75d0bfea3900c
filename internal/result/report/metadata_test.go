package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/metadata"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/io/matrix"
)

func writeTable(t testing.TB, name string, rows [][]string) string {
	t.Helper()
	var text bytes.Buffer
	check(t, csv.NewWriter(&text).WriteAll(rows))
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, text.Bytes(), 0o666))
	return path
}

// strainRows gives each file a strain, its family as the function families has it, and a host.
func strainRows(labels []string) [][]string {
	rows := [][]string{{"id", "strain", "family", "host"}}
	for i, label := range labels {
		rows = append(rows, []string{label, fmt.Sprint("strain ", i), fmt.Sprint("F", i%4), []string{"cow", "pig", "hen"}[i%3]})
	}
	return rows
}

// withMetadata makes a job one that was given a table.
func withMetadata(t testing.TB, rows [][]string, labelBy string, colorBy ...string) func(*record.Run) {
	path := writeTable(t, "strains.csv", rows)
	return func(run *record.Run) { run.Figure = &record.Figure{Metadata: path, LabelBy: labelBy, ColorBy: colorBy} }
}

// wideMetadata has more than a page can hold: long cells that JSON must escape, and a conflict for one file in five.
func wideMetadata(labels []string) annotation {
	long := strings.Repeat("<", 50)
	m := &metadata.Matched{Columns: []metadata.Column{{Name: "name", Values: numbered(long, len(labels))}}}
	for k := range min(1+100_000/len(labels), 100) {
		c := metadata.Column{Name: fmt.Sprint(k, long), Values: numbered(long, len(labels))}
		if k < 2 {
			c.Values = slices.Repeat([]string{long, long, "stray" + long, long, long}, len(labels))[:len(labels)]
		}
		m.Columns = append(m.Columns, c)
	}
	return annotation{figure: &figure.Figure{Metadata: m}, labelBy: "name"}
}

func TestChosenColumnsGetRoomFirst(t *testing.T) {
	a := wideMetadata(numbered("s", 1000))
	a.labelBy = a.figure.Metadata.Columns[50].Name
	for _, room := range []int{200_000, 500_000} { // the first is too little for whole cells
		d := a.newMetadataData(inputOrder(1000), room)
		if encodedSize(d) > room || d.LabelBy < 0 || d.Columns[d.LabelBy].Name != a.labelBy || len(d.Columns)+d.LeftOut.Files != 101 {
			t.Errorf("%d bytes hold %d columns in %d, with the names at %d", room, len(d.Columns), encodedSize(d), d.LabelBy)
		}
	}
}

// A job is a folder with a record, whose page was written with a table.
type job struct {
	dir, table string
	page       []byte
}

func newJob(t *testing.T) job {
	f := distances(numbered("s", 12))
	dir, run := f.folder(t), f.record()
	withMetadata(t, strainRows(f.Rows[:11]), "strain", "family")(run)
	check(t, Write(t.Context(), dir, run))
	check(t, run.Write(dir))
	page, err := os.ReadFile(filepath.Join(dir, FileName))
	check(t, err)
	return job{dir, run.Figure.Metadata, page}
}

// report runs the command, and returns the columns of names and strips, the page's data and the messages.
func (j job) report(t *testing.T, flags ...string) (columns string, d shown, stderr string) {
	t.Helper()
	stderr = testbed.Succeed(t, testbed.Allpairs(t, append([]string{"report", j.dir}, flags...)...)).Stderr
	if d = readPage(t, filepath.Join(j.dir, FileName)); d.Metadata != nil {
		for _, at := range append([]int{d.Metadata.LabelBy}, d.Metadata.ColorBy...) {
			if columns += "/"; at >= 0 {
				columns += d.Metadata.Columns[at].Name
			}
		}
	}
	return columns, d, stderr
}

func TestFlagsTakeThePlaceOfTheJobs(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	newick, err := os.ReadFile(filepath.Join(j.dir, "tree.nwk"))
	check(t, err)
	other := writeTable(t, "other.csv", [][]string{{"site", "sample"}, {"farm", "s0003"}})
	for _, c := range []struct {
		flags []string
		want  string
	}{
		{[]string{"--color-by", "HOST", "--color-by", "family"}, "/strain/host/family"},
		{[]string{"--label-by", "id"}, "/id/family"},
		{[]string{"--metadata", writeTable(t, "moved.csv", strainRows(numbered("s", 12)))}, "/strain/family"},
		{[]string{"--metadata", other, "--id-column", "sample"}, "/"},
	} {
		if got, _, _ := j.report(t, c.flags...); got != c.want {
			t.Errorf("%q gives %s", c.flags, got)
		}
	}
	for _, flags := range [][]string{{"--outgroup-by", "strain=strain 5"}, {"--outgroup", "s0005"}} {
		if _, d, _ := j.report(t, flags...); d.Tree.Midpoint || d.Rows.Labels[11] != "s0005" {
			t.Errorf("%q gives the order %q", flags, d.Rows.Labels)
		}
	}
	_, d, stderr := j.report(t)
	contains(t, []string{stderr}, "s0011")
	contains(t, d.Warnings[0].Items, "s0011")
	for name, want := range map[string][]byte{FileName: j.page, "tree.nwk": newick} {
		if got, err := os.ReadFile(filepath.Join(j.dir, name)); !bytes.Equal(got, want) {
			t.Errorf("%s has changed: %v", name, err)
		}
	}
}

func TestAPageIsMadeWithoutATableThatHasGone(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	check(t, os.Remove(j.table))
	columns, d, stderr := j.report(t, "--midpoint")
	if columns != "" || !strings.Contains(stderr, "warning") || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0].Advice, j.table) {
		t.Errorf("got %q, %+v and %s", columns, d.Warnings, stderr)
	}
	if r := testbed.Run(t, testbed.Allpairs(t, "report", j.dir, "--color-by", "host")); r.Status != exit.Refused || !strings.Contains(r.Stderr, j.table) {
		t.Errorf("status %d, %s", r.Status, r.Stderr)
	}
}

func TestRefusedFlagsLoseNothing(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	table := writeTable(t, "table.html", strainRows(numbered("s", 12)))
	run, err := record.Read(j.dir)
	check(t, err)
	run.Figure.Metadata = table
	check(t, run.Write(j.dir))
	sparse := filepath.Dir(onALine().sparsePage(t, record.Sparse{Nearest: 1}))
	for _, c := range []struct {
		want string
		args []string
	}{
		{table, []string{j.dir, "-o", table}},
		{table, []string{j.dir, "-o", table, "--metadata", j.table}},
		{table, []string{filepath.Join(j.dir, "matrix.tsv"), "-o", table}},
		{table, []string{sparse, "-o", table, "--metadata", table}},
		{`no column "colour"`, []string{j.dir, "--color-by", "colour"}},
		{"absent.csv", []string{j.dir, "--metadata", "absent.csv"}},
		{"nobody", []string{j.dir, "--outgroup", "nobody"}},
		{"not both", []string{j.dir, "--outgroup", "s0001", "--midpoint"}},
		{"negative", []string{j.dir, "--max-distance", "-1"}},
		{"with --metadata", []string{sparse, "--label-by", "strain"}},
		{"has none", []string{sparse, "--midpoint"}},
		{"allpairs cluster", []string{sparse, "--max-distance", "1"}},
	} {
		if r := testbed.Run(t, testbed.Allpairs(t, append([]string{"report"}, c.args...)...)); r.Status != exit.Refused || !strings.Contains(r.Stderr, c.want) {
			t.Errorf("%q: status %d, %s", c.args, r.Status, r.Stderr)
		}
	}
	if page, err := os.ReadFile(filepath.Join(j.dir, FileName)); Wrote(table) || !bytes.Equal(page, j.page) {
		t.Errorf("the table or the page has changed: %v", err)
	}
}

func testSparseMetadata(t *testing.T, b *browser) {
	f := onALine()
	b.open(f.sparsePage(t, record.Sparse{MaxDistance: new(2.5)}, withMetadata(t, strainRows(f.Rows), "strain")))
	b.choose("#column", "host")
	b.find("hen")
	checkTable(t, b, "s0005strain 5hen|s0003strain 3cow|2|1|1/s0002strain 2hen|none kept|0|")
}

func testMetadataStaysText(t *testing.T, b *browser) {
	cells := []string{`</script><script>alert(1)</script>`, `<img src=x onerror=alert(2)>`, `"a" &amp; 'b' ]]> {{data}}`, `=cmd|' /C calc'!A0`}
	const heading = `<img src=y>"`
	labels := numbered("s", 24)
	rows := [][]string{{"id", heading, "name"}}
	for i, label := range labels {
		rows = append(rows, []string{label, cells[i%4], "a\u202eb\ufffe" + cells[i%4]})
	}
	rows[9][1] = cells[1] // a conflict
	given, closest := withMetadata(t, rows, "name", heading), record.Sparse{Nearest: 5}
	against := fixture{matrix.Layout{Rows: numbered("q", 4), Cols: labels}, families, matrix.TSV, "distance", false, 1}
	checkPage := func(scripts int, parts ...string) {
		t.Helper()
		for _, part := range parts {
			contains(t, b.texts(part), cells[:2]...)
		}
		if len(b.texts("script")) != scripts || len(b.texts("img")) > 0 || strings.ContainsAny(b.texts("body")[0], "\u202e\ufffe") {
			t.Errorf("the page with %q has markup or controls from the table", parts)
		}
	}
	b.open(distances(labels).page(t, given))
	contains(t, b.point(".names", 0.5, 0.01), heading+": ")
	b.enter("#nearest input", "<")
	checkPage(3, rowLabels, ".strip-legend", "#nearest", "#clusters", "#conflicts")
	b.choose("#collapse", heading)
	b.choose("#layout", "Circular tree")
	contains(t, b.save("#save-figure", "figure.svg"), append(cells, heading)...)

	b.open(against.page(t, given))
	checkPage(3, "#hits", ".strip-legend")
	b.open(against.sparsePage(t, closest, given))
	checkPage(2, "#hits")
	b.open(distances(labels).sparsePage(t, closest, given))
	checkPage(2, "#neighbours")
}
