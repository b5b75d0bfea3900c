package report

import (
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/io/matrix"
)

const (
	rowLabels = "#figure .labels text"
	colLabels = "#figure .column-labels text"
)

func TestInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	tests := map[string]func(*testing.T, *browser){
		"figure": testFigure, "colours": testColours, "zoom": testZoom, "text": testTextStaysText,
		"summary": testSummary, "kinds": testKindsOfRun, "job": testJob,
		"sparse": testSparsePage, "sparse kinds": testKindsOfSparseRun, "sparse text": testSparseTextStaysText,
		"estimate": testEstimate, "slices": testSlices,
		"layouts": testLayouts, "names": testNamesAreReadable, "wedges": testWedges, "columns": testChoosingColumns, "scale bar": testScaleBar,
		"nearest": testNearest, "clusters": testClusters, "conflicts": testConflicts, "hits": testHits, "commands": testTablesAreThoseOfTheCommands,
		"sparse metadata": testSparseMetadata, "metadata text": testMetadataStaysText, "iTOL": testColoursAreThoseForITOL, "large wedges": testLargeWedgesFitAPage,
	}
	for _, name := range slices.Sorted(maps.Keys(tests)) { // they share the browser, so keep one order
		t.Run(name, func(t *testing.T) {
			b.t = t
			tests[name](t, b)
		})
	}
}

func contains(t *testing.T, texts []string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if all := strings.Join(texts, "\n"); !strings.Contains(all, want) {
			t.Errorf("no %q in %.2000q", want, all)
		}
	}
}

func fileOf(t *testing.T, label string) int {
	file, err := strconv.Atoi(label[1:5])
	check(t, err)
	return file
}

// checkCell points at a cell, and holds its tip to the labels beside it and to the matrix.
func checkCell(t *testing.T, b *browser, f fixture, row, col int) {
	t.Helper()
	rows, cols := b.texts(rowLabels), b.texts(colLabels)
	tip := b.point(".cells", (float64(col)+0.5)/float64(len(cols)), (float64(row)+0.5)/float64(len(rows)))
	want := fmt.Sprintf(" %.10g", f.value(fileOf(t, rows[row]), fileOf(t, cols[col])))
	if len(tip) != 3 || !strings.HasSuffix(tip[0], want) || tip[1] != rows[row] || tip[2] != cols[col] {
		t.Errorf("the tip for %s, %s is %q; want%s", rows[row], cols[col], tip, want)
	}
}

// save clicks a button, and returns the texts in the file that arrives.
func (b *browser) save(button, name string) (texts []string) {
	path := b.download(button, name)
	file, err := os.ReadFile(path)
	check(b.t, err)
	check(b.t, os.Remove(path))
	var picture struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"g>text"`
	}
	check(b.t, xml.Unmarshal(file, &picture))
	return picture.Texts
}

func testFigure(t *testing.T, b *browser) {
	f := distances(numbered("s", 41))
	b.open(f.page(t))
	labels := b.texts(rowLabels)
	changes := 0
	for i := range labels[1:] {
		if fileOf(t, labels[i])%4 != fileOf(t, labels[i+1])%4 {
			changes++
		}
	}
	if len(labels) != 41 || changes != 3 || !slices.Equal(labels, b.texts(colLabels)) {
		t.Errorf("the families are not together in %q", labels)
	}
	for _, cell := range [][2]int{{0, 0}, {0, 1}, {40, 3}, {17, 30}, {39, 40}} {
		checkCell(t, b, f, cell[0], cell[1])
	}
	contains(t, b.texts(".support text"), "100")
	contains(t, b.save("#save-tree", "tree.svg"), labels...)
	contains(t, b.save("#save-heat", "heatmap.svg"), "s0040", "Distance")
	contains(t, b.save("#save-figure", "figure.svg"), "s0040", "Distance")
}

// testColours wants each family, even the one at 0.497, clearly darker than the next.
func testColours(t *testing.T, b *browser) {
	b.open(distances(numbered("s", 41)).page(t))
	labels := b.texts(rowLabels)
	greens := eval[[]float64](b, `[...document.querySelectorAll(".heat g rect")].map(r => Number(r.getAttribute("fill").split(",")[1]))`)
	last := -100.0
	for _, pair := range [][2]string{{"s0000", "s0004"}, {"s0001", "s0005"}, {"s0002", "s0006"}, {"s0003", "s0007"}, {"s0000", "s0001"}} {
		green := greens[41*slices.Index(labels, pair[0])+slices.Index(labels, pair[1])]
		if green < last+20 {
			t.Errorf("%v has green %v, after %v", pair, green, last)
		}
		last = green
	}

	for _, far := range []float64{0.47, 0.4797, 0.4899, 0.4999} { // identical files end the legend at 0, not at a rounding error
		f := distances(numbered("s", 6))
		f.value = func(i, j int) float64 { return far * float64(min(1, max(i, j)/2-min(i, j)/2)) }
		b.open(f.page(t))
		if legend := b.texts(".legend text"); !strings.Contains(legend[0], "logarithmic") || legend[1] != "0" {
			t.Errorf("the legend is %q", legend)
		}
	}
}

func testZoom(t *testing.T, b *browser) {
	f := distances(numbered("s", 1000))
	b.open(f.page(t))
	b.click("#search")
	b.call("Input.insertText", &struct{}{}, `{"text": "S0777"}`)
	if found := b.texts(rowLabels); !slices.Equal(found, []string{"s0777"}) {
		t.Errorf("the search marks %q", found)
	}
	b.click("#matches button")
	contains(t, b.texts(rowLabels), "s0777")
	contains(t, b.texts("#matches p"), "Nearest: s")
	checkCell(t, b, f, 2, 40)

	b.mouse("mousePressed", ".cells", 0.01, 0.01)
	b.mouse("mouseMoved", ".cells", 0.49, 0.24)
	b.mouse("mouseReleased", ".cells", 0.49, 0.24)
	contains(t, b.texts("#caption"), "12 of 1,000 rows and 24 of 1,000 columns")
	checkCell(t, b, f, 11, 23)

	b.click("#show-all")
	b.choose("#branches", "Topology only")
	clade := b.point(".branches", 0.5, 0.5)
	b.click(".branches")
	contains(t, b.texts("#caption"), "Showing "+strings.TrimSuffix(clade[0], " files")+" of 1,000 rows")
}

func testTextStaysText(t *testing.T, b *browser) {
	labels := []string{`</script><script>alert(1)</script>`, `<img src=x onerror=alert(2)>`, `<!--<script>`, `it's "a" &amp; {{data}}`, "Æ 大肠杆菌 (K-12):1", "bell\a\u202e\xff"}
	f := distances(labels)
	b.open(f.page(t, func(run *record.Run) {
		run.Command, run.Notes, run.Settings["exec"], run.Ranks[0].Host = labels, labels, labels[1], labels[1]
		run.Skipped = []record.Skipped{{Path: labels[0], Cause: labels[1]}}
	}))
	want := append(labels[:5:5], "bell\ufffd\ufffd\ufffd")
	contains(t, b.texts(rowLabels), want...)
	contains(t, b.texts("#warnings li"), want...)
	contains(t, b.point(".lines", 0.5, 0.1), labels[1])
	contains(t, b.save("#save-tree", "tree.svg"), want...)
	if scripts, images := len(b.texts("script")), len(b.texts("img")); scripts != 3 || images != 0 {
		t.Errorf("the page has %d scripts and %d images", scripts, images)
	}
}

func testSummary(t *testing.T, b *browser) {
	f := distances(numbered("s", 1501))
	f.format, f.ranks = matrix.NPY, 1000
	b.open(f.page(t))
	contains(t, b.texts(".caption"), "block of 3 × 3 pairs", "slowest of 8 ranks")
	contains(t, b.point(".cells", 0.9, 0.1), "Mean distance 0.4999", " and 2 more")
	contains(t, b.point(".lines", 0.5, 0.999), "Rank 999 on node999")
	contains(t, b.save("#save-tree", "tree.svg"), "s0000", "s1500")
}

func testKindsOfRun(t *testing.T, b *browser) {
	square := matrix.Layout{Rows: numbered("s", 5)}
	slope := func(row, col int) float64 { return float64(10*row - 7*col) }
	constant := func(v float64) func(int, int) float64 { return func(int, int) float64 { return v } }
	symmetric := distances(square.Rows).Layout
	for _, c := range []struct {
		fixture
		tip, text string // at the top right, and anywhere
	}{
		{distances(numbered("s", 2)), "Distance 0.499902", "among 2 files"},
		{fixture{square, slope, matrix.NPY, "value", false, 1}, "Value -28", "in that order"},
		{fixture{matrix.Layout{Rows: numbered("q", 1), Cols: numbered("r", 9)}, slope, matrix.Pairs, "value", false, 1}, "Value -56", "1 × 9 files"},
		{fixture{matrix.Layout{Rows: numbered("q", 9), Cols: numbered("r", 5000)}, constant(0.3), matrix.NPY, "distance", false, 1}, "Distance 0.3", "references"},
		{fixture{symmetric, func(i, j int) float64 { return 1 - 2*families(i, j) }, matrix.PHYLIP, "similarity", false, 2}, "Similarity 0.59999", "Similarities"},
		{fixture{symmetric, constant(math.NaN()), matrix.TSV, "value", false, 1}, "No value", "10 pairs have no value"},
		{fixture{square, constant(matrix.Failed()), "", "value", false, 1}, "Failed", "20 pairs failed"},
		{fixture{symmetric, constant(0), matrix.TSV, "distance", true, 1}, "Distance 0", "1 set of near-identical files"},
		{fixture{square, func(i, j int) float64 { return slope(i, j) * 4e306 }, matrix.NPY, "value", false, 1}, "Value -1.12e+308", "Values"},
	} {
		b.open(c.page(t))
		contains(t, b.point(".cells", 0.99, 0.01), c.tip)
		contains(t, b.texts("header, section"), c.text)
		for i := range len(b.texts("#scale option")) {
			drawn := eval[string](b, fmt.Sprintf(`scale.selectedIndex = %d; scale.dispatchEvent(new Event("change")); figure.innerHTML.replace(/base64[^"]*/, "")`, i))
			if strings.Contains(drawn, "NaN") || strings.Contains(drawn, "Infinity") || strings.Contains(drawn, "undefined") {
				t.Errorf("%s, scale %d: %.3000s", c.text, i, drawn)
			}
		}
	}
}

func testJob(t *testing.T, b *browser) {
	f := distances(numbered("s", 8))
	b.open(f.page(t))
	contains(t, b.texts("#totals div"), "8 son 3 ranks, 3 hosts, 6 threads", "67%load balance", "50%storage saved")
	contains(t, b.texts("#job, #citing"), "allpairs run 'my genomes/'", "allpairs 1.2.3", "Qi J", "Saitou", "Zhang")
	contains(t, b.point(".lines", 0.5, 0.5), "Rank 1 on node1", "compare: 667 ms")

	b.open(f.page(t, func(run *record.Run) {
		run.PairsComputed, run.PairsReused = 0, 28
		for i := range run.Ranks {
			run.Ranks[i] = record.Rank{Host: "node", Threads: 1}
		}
	}))
	contains(t, b.texts("#job"), "28 reused", "an earlier run")
}
