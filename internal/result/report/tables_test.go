package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/result/cluster"
	"allpairs/internal/result/match"
	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
	"allpairs/io/matrix"
)

func singleLinkage(t *testing.T, n int, condensed []float64, limit float64) cluster.Clusters {
	found, err := cluster.Condensed(t.Context(), n, condensed, cluster.Options{Linkage: cluster.Single, MaxDistance: limit})
	check(t, err)
	return found
}

func TestALinkageHasTheClustersOfEveryDistance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		n, levels, gaps := 1+random.IntN(30), 1+random.IntN(60), random.Float64()
		l, condensed := newLinkage(n), []float64(nil)
		for i := range n {
			row := make([]float64, n-i-1)
			for j := range row {
				if row[j] = float64(random.IntN(levels)); random.Float64() < gaps {
					row[j] = math.NaN()
				}
			}
			l.addRow(i, row)
			condensed = append(condensed, row...)
		}
		for limit := range levels {
			got, want := newLinks(n), singleLinkage(t, n, condensed, float64(limit))
			for file, distance := range l.distance {
				if distance <= float64(limit) {
					got.join(file, int(l.to[file]))
				}
			}
			if !slices.EqualFunc(got.sets(), repeats(n, func(file int) int { return want.Number[file] }), slices.Equal) {
				t.Fatalf("at %d, %v has the clusters %v, not %v", limit, condensed, got.sets(), want.Number)
			}
		}
	}
}

func checkRows(t *testing.T, b *browser, table string, want ...string) {
	t.Helper()
	if got := b.table(table); !slices.Equal(got, want) {
		t.Errorf("%s has %q\nwant %q", table, got, want)
	}
}

func testClusters(t *testing.T, b *browser) {
	f := onALine()
	f.format = matrix.NPY // in which 10.001 - 10 is not 0.001
	f.value = func(i, j int) float64 { return onALine().value(i, j) * (1 + 1e-12) }
	b.open(f.page(t))
	for limit, want := range map[string][]string{
		"0.001": {"1|2|s0000, s0004", "2|1|s0001", "3|1|s0002", "4|1|s0003", "5|1|s0005"},
		"2":     {"2|3|s0001, s0003, s0005", "1|2|s0000, s0004", "3|1|s0002"},
		"7":     {"1|5|s0000, s0001, s0003, and 2 more", "2|1|s0002"},
	} {
		b.enter("#cluster-distance", limit)
		checkRows(t, b, "#clusters", want...)
		contains(t, b.texts("#clusters .caption"), "--linkage single --max-distance "+limit)
	}
}

func testNearest(t *testing.T, b *browser) {
	b.open(onALine().page(t))
	b.click("#nearest th button")
	checkRows(t, b, "#nearest", "s0000|s0004|0.001", "s0001|s0003|1", "s0002|s0004|39.999", "s0003|s0001|1", "s0004|s0000|0.001", "s0005|s0003|2")

	b.open(distances(numbered("s", 64)).page(t))
	b.click("#nearest .save button:last-child")
	contains(t, b.texts("#nearest .save"), "11–20 of 64")
	b.enter("#nearest input", "S0063")
	contains(t, b.table("#nearest")[:1], "s0063")
	first := b.texts("#nearest td button")[0]
	b.click("#nearest td button")
	contains(t, b.texts("#caption"), "Showing 48 of 64")
	contains(t, b.texts(`.labels text[fill="#d6451b"]`), first)
}

func testConflicts(t *testing.T, b *browser) {
	f := distances(numbered("s", 40))
	rows := strainRows(f.Rows)
	for i := range rows {
		rows[i] = rows[i][:3]
	}
	rows[1+20][2], rows[1+13][2] = "F3", ""
	b.open(f.page(t, withMetadata(t, rows, "")))
	checkRows(t, b, "#conflicts .table", "s0020|family|F3|F0", "s0013|family|blank|F1")
	contains(t, b.table("#agreement"), "family|0.")
	if order := eval[string](b, `[...document.querySelectorAll("section:has(h2):not([hidden])")].map(s => s.id).join()`); order != "nearest,clusters,conflicts,job,citing" {
		t.Errorf("the sections are %s", order)
	}
}

func testHits(t *testing.T, b *browser) {
	settings := map[string]string{"kernel": "cvtree", "metric": "mash", "alphabet": "dna", "k": "21"}
	limit, ok := match.Threshold(settings)
	if !ok {
		t.Fatal("Mash distances have no threshold")
	}
	values := [][]float64{{0.9, 0.7, limit, 0.7, 0, 0.7, 0.7}, {math.NaN(), 0.8, math.NaN(), math.NaN(), math.NaN(), math.NaN(), 0.6}}
	f := fixture{matrix.Layout{Rows: numbered("q", 2), Cols: numbered("r", 7)}, func(i, j int) float64 { return values[i][j] }, matrix.TSV, "distance", false, 1}
	var want []string
	for _, h := range []struct {
		query, reference int
		match            string
	}{{0, 4, "yes"}, {0, 2, "yes"}, {0, 1, "no"}, {0, 3, "no"}, {0, 5, "no"}, {1, 6, "no"}, {1, 1, "no"}} {
		row := strainRows(f.Cols)[1+h.reference]
		want = append(want, fmt.Sprintf("%s|%s|%v|%s|%s", f.Rows[h.query], row[0], values[h.query][h.reference], h.match, strings.Join(row[1:], "|")))
	}
	changes := []func(*record.Run){func(run *record.Run) { run.Settings = settings }, withMetadata(t, strainRows(f.Cols), "")}
	for _, page := range []string{f.page(t, changes...), f.sparsePage(t, record.Sparse{Nearest: 6}, changes...)} {
		b.open(page)
		checkRows(t, b, "#hits", want...)
		if first := b.texts(":is(table, svg) th"); fmt.Sprint(first[:7]) != "[query reference distance match strain family host]" ||
			!eval[bool](b, `byId("hits").contains(document.querySelector("table, svg"))`) {
			t.Errorf("the page does not lead with the hits, but has %q", first)
		}
	}
	b.open(f.sparsePage(t, record.Sparse{MaxDistance: &limit}, changes...))
	checkRows(t, b, "#hits", want[0], want[1], "q0001|NA|NA|no|||")

	dir, run := f.folder(t), f.record()
	check(t, run.Write(dir))
	pages, err := Request{MaxDistance: new(0.6)}.Rebuild(t.Context(), dir, "")
	check(t, err)
	b.open(pages[0])
	contains(t, b.table("#hits"), "q0001|r0006|0.6|yes", "q0001|r0001|0.8|no")

	b.open(f.page(t, func(run *record.Run) { run.Settings = map[string]string{"kernel": "exec"} }))
	if headings := fmt.Sprint(b.texts("#hits th")); headings != "[query reference distance]" {
		t.Errorf("with no threshold, the headings are %s", headings)
	}
}

// linesOf returns the rows of a command's table, in the form of browser.table.
func linesOf(tsv string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimSuffix(tsv, "\n"), "\t", "|"), "\n")[1:]
}

func testTablesAreThoseOfTheCommands(t *testing.T, b *browser) {
	f := distances(numbered("s", 32))
	rows := [][]string{{"id", "family"}}
	for file, label := range f.Rows {
		rows = append(rows, []string{label, fmt.Sprint("F", file%4)})
	}
	rows[1+20][1], rows[1+13][1], rows[1+6][1] = "F3", "", "F0"
	dir, table, checked := f.folder(t), writeTable(t, "strains.csv", rows), t.TempDir()
	check(t, f.record().Write(dir))
	output := func(command string, flags ...string) string {
		return testbed.Succeed(t, testbed.Allpairs(t, append([]string{command, dir}, flags...)...)).Stdout
	}
	const limit = "0.49002" // which cuts through one family
	output("report", "--metadata", table, "--max-distance", limit)
	b.open(filepath.Join(dir, FileName))

	var want []string
	for _, line := range linesOf(output("cluster", "--linkage", "single", "--max-distance", limit)) {
		want = append(want, line[:strings.LastIndex(line, "|")])
	}
	got := eval[[]string](b, `clustersAt(data.clusters, byId("cluster-distance").valueAsNumber).flatMap((files, i) => files.map(file => labelAt(rows, file) + "|" + (i + 1))).sort()`)
	if !slices.Equal(got, want) {
		t.Errorf("the page has the clusters %q\nwant %q", got, want)
	}

	output("taxonomy", "--metadata", table, "-o", checked)
	conflicts, err := os.ReadFile(filepath.Join(checked, "conflicts.tsv"))
	check(t, err)
	contains(t, []string{string(conflicts)}, "s0020")
	checkRows(t, b, "#conflicts .table", linesOf(strings.ReplaceAll(string(conflicts), "\t\t", "\tblank\t"))...)
}
