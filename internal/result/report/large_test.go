package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"allpairs/cvtree/tree"
	"allpairs/io/matrix"
)

// A collection is a random tree of files, with their distances and a lineage for each.
type collection struct {
	labels []string
	tree   tree.Tree
	gaps   []float64 // the distance from each file to the next; that of any two is the greatest between them
	table  [][]string
	random *rand.Rand
	row    []float64
	next   int
}

func newCollection(files int) *collection {
	c := &collection{
		labels: numbered("GCF_000005845.2_ASM584v2_", files), gaps: make([]float64, files), row: make([]float64, files),
		table: [][]string{{"id", "organism", "phylum", "genus"}}, random: rand.New(rand.NewPCG(3, 4)),
	}
	c.grow(0, files, 0.5, "", "")
	return c
}

// grow adds the clade of the files from lo to hi, whose parent's two sides are a distance apart.
func (c *collection) grow(lo, hi int, apart float64, phylum, genus string) int {
	if phylum == "" && hi-lo <= len(c.labels)/6+1 {
		phylum = fmt.Sprint("Phylum ", lo)
	}
	if genus == "" && hi-lo <= 60 {
		genus = fmt.Sprint("Genus ", lo)
	}
	node := tree.Node{Label: c.labels[lo], Length: apart / 2 * (0.8 + 0.4*c.random.Float64())}
	if hi-lo == 1 {
		c.table = append(c.table, []string{node.Label, fmt.Sprint(genus, " strain ", lo), phylum, genus})
	} else {
		middle, within := lo+1+c.random.IntN(hi-lo-1), apart*(1-0.2*c.random.Float64())
		c.gaps[middle-1] = within
		node = tree.Node{Label: fmt.Sprint(50 + c.random.IntN(51)), Length: (apart - within) / 2,
			Children: []int{c.grow(lo, middle, within, phylum, genus), c.grow(middle, hi, within, phylum, genus)}}
	}
	c.tree.Nodes = append(c.tree.Nodes, node)
	return c.tree.Root()
}

func (c *collection) SkipLower() {}

func (c *collection) Next() ([]float64, error) {
	c.row[c.next] = 0
	for j := c.next + 1; j < len(c.row); j++ {
		c.row[j] = math.Max(c.row[j-1], c.gaps[j-1])
	}
	c.next++
	return c.row, nil
}

func (c *collection) page(t testing.TB) string {
	l := matrix.Layout{Rows: c.labels, Symmetric: true}
	s := subject{layout: l, values: "distance", tree: &c.tree, run: fixture{Layout: l, values: "distance", ranks: 64}.record()}
	withMetadata(t, c.table, "organism", "phylum")(s.run)
	path := filepath.Join(t.TempDir(), FileName)
	check(t, Request{}.annotate(&s))
	check(t, s.write(path, func(h *heatMap) error { return h.read(c) }))
	return path
}

// BenchmarkClusters is how many times longer the pass over a matrix of 20,000 files takes for finding their clusters too.
func BenchmarkClusters(b *testing.B) {
	f := distances(numbered("s", 20_000))
	f.format, f.tree = matrix.NPY, false
	path := filepath.Join(f.folder(b), f.format.Files()[0])
	pass := func(l *linkage) time.Duration {
		start, h := time.Now(), newHeatMap(f.Layout, inputOrder(len(f.Rows)), f.values)
		m, err := matrix.OpenWritten(b.Context(), path, f.Layout)
		check(b, err)
		defer m.Close()
		h.linkage = l
		check(b, h.read(m))
		return time.Since(start)
	}
	var with, without time.Duration
	for b.Loop() {
		without += pass(nil)
		with += pass(newLinkage(len(f.Rows)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((with-without).Seconds()/float64(b.N), "s-more")
	b.ReportMetric(float64(with)/float64(without), "x-without")
}

// BenchmarkOpen is the time until Chromium has painted the page of 20,000 files with metadata,
// and its ratio to that for 25 files.
func BenchmarkOpen(b *testing.B) {
	small, large, tab := newCollection(25).page(b), newCollection(20_000).page(b), newBrowser(b)
	open := func(page string) time.Duration {
		tab.open(small) // so that the time to close a large page is not counted
		start := time.Now()
		tab.open(page)
		tab.call("Page.captureScreenshot", &struct{}{}, `{"optimizeForSpeed": true}`)
		return time.Since(start)
	}
	open(small)
	var smallTime, largeTime time.Duration
	for b.Loop() {
		smallTime += open(small)
		largeTime += open(large)
	}
	info, err := os.Stat(large)
	check(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(largeTime.Seconds()/float64(b.N), "s/open")
	b.ReportMetric(float64(largeTime)/float64(smallTime), "x-25-files")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
}
