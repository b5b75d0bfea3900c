package cvtree

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/sys/isa"
	"allpairs/io/fasta"
	"allpairs/io/input"
	"allpairs/placement"
)

const plenty = 1 << 30

// held is a vector in memory.
type held []byte

func (h held) Size() int64 { return int64(len(h)) }

func (h held) Slice(off int64, n int, _ *[]byte) ([]byte, error) { return h[off:][:n:n], nil }

// streamed is a vector that is copied out as if from a disk.
type streamed struct{ Storage }

func (s streamed) Slice(off int64, n int, buf *[]byte) ([]byte, error) {
	b, err := s.Storage.Slice(off, n, nil)
	*buf = append((*buf)[:0], b...)
	return *buf, err
}

// pieces gives records a few residues at a time.
type pieces struct {
	records  []string
	size, at int
}

func (p *pieces) Next() ([]byte, bool, error) {
	if len(p.records) == 0 {
		return nil, false, io.EOF
	}
	rest := p.records[0][p.at:]
	if len(rest) > p.size {
		p.at += p.size
		return []byte(rest[:p.size]), true, nil
	}
	p.records, p.at = p.records[1:], 0
	return []byte(rest), false, nil
}

func method(t testing.TB, o Options) *Method {
	t.Helper()
	m, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tryBuild(t testing.TB, m *Method, records ...string) (held, error) {
	var b bytes.Buffer
	err := m.Build(t.Context(), &b, &pieces{records: records, size: 1000}, Workspace{Memory: plenty})
	return b.Bytes(), err
}

func build(t testing.TB, m *Method, records ...string) held {
	t.Helper()
	v, err := tryBuild(t, m, records...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func readFASTA(t testing.TB, path string) (records []string) {
	t.Helper()
	file, err := input.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var record []byte
	for r := fasta.NewReader(file); ; {
		residues, more, err := r.Next()
		if err == io.EOF {
			return records
		} else if err != nil {
			t.Fatal(err)
		}
		if record = append(record, residues...); !more {
			records, record = append(records, string(record)), record[:0]
		}
	}
}

func filesIn(t testing.TB, dir string) (paths []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		paths = append(paths, filepath.Join(dir, e.Name()))
	}
	return paths
}

func triangle(lo, hi int) placement.Tile {
	return placement.Tile{Rows: placement.Span{Lo: lo, Hi: hi}, Cols: placement.Span{Lo: lo, Hi: hi}, Triangle: true}
}

func rectangle(rowLo, rowHi, colLo, colHi int) placement.Tile {
	return placement.Tile{Rows: placement.Span{Lo: rowLo, Hi: rowHi}, Cols: placement.Span{Lo: colLo, Hi: colHi}}
}

func onThreads(threads int) func(int, func(int, int) error) error {
	return func(parts int, do func(thread, part int) error) error {
		var g errgroup.Group
		g.SetLimit(threads)
		for part := range parts {
			g.Go(func() error { return do(0, part) })
		}
		return g.Wait()
	}
}

// distances compares a block, by default a triangle on one thread. Pairs that
// it does not have are NaN.
func distances(t testing.TB, m *Method, b Block) [][]float64 {
	t.Helper()
	d := make([][]float64, len(b.Vectors))
	for i := range d {
		for range d {
			d[i] = append(d[i], math.NaN())
		}
		d[i][i] = 0
	}
	if b.Tiles == nil {
		b.Tiles, b.Memory, b.Split = []placement.Tile{triangle(0, len(d))}, plenty, onThreads(1)
	}
	b.Set = func(tile, row, col int, distance float64) {
		if in := b.Tiles[tile]; !math.IsNaN(d[row][col]) || row < in.Rows.Lo || row >= in.Rows.Hi || col < in.Cols.Lo || col >= in.Cols.Hi {
			t.Errorf("pair %d, %d is set twice or in the wrong tile", row, col)
		}
		d[row][col], d[col][row] = distance, distance
	}
	if err := m.Compare(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	return d
}

// onEachSet runs a test with each instruction set that the machine has.
func onEachSet(t *testing.T, test func(t *testing.T)) {
	for _, set := range isa.Supported() {
		t.Run(fmt.Sprint(set), func(t *testing.T) {
			t.Setenv(isa.Variable, set.String())
			test(t)
		})
	}
}

func buildAll(t testing.TB, m *Method, organisms [][]string) (vectors []Storage) {
	t.Helper()
	for _, records := range organisms {
		vectors = append(vectors, build(t, m, records...))
	}
	return vectors
}

// requireSameBits checks the pairs that got has.
func requireSameBits(t *testing.T, got, want [][]float64) {
	t.Helper()
	for i := range got {
		for j, d := range got[i] {
			if !math.IsNaN(d) && math.Float64bits(d) != math.Float64bits(want[i][j]) {
				t.Fatalf("pair %d, %d: got %v, want %v", i, j, d, want[i][j])
			}
		}
	}
}
