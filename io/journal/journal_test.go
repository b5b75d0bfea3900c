package journal

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"allpairs/internal/sys/exit"
)

type cell struct {
	series   Series
	row, col ID
}

func ids(from, n int) (list []ID) {
	for i := range n {
		list = append(list, ID(from+i))
	}
	return list
}

// cells spells a tile out, independently of Tile.Index.
func cells(t Tile) (all []cell) {
	for r, row := range t.Rows {
		cols := t.Cols
		if cols == nil {
			cols = t.Rows[r+1:]
		}
		for _, col := range cols {
			all = append(all, cell{t.Series, row, col})
		}
	}
	return all
}

func valueOf(c cell) float64 { return float64(c.row) + float64(c.col)/4096 }

// write journals some tiles, and returns the journal's path and its entries.
func write(t *testing.T, dir string, files []File, tiles ...Tile) (string, []Entry) {
	w := NewWriter(dir, "run", 0)
	if err := w.AddFiles(files); err != nil {
		t.Fatal(err)
	}
	for _, tile := range tiles {
		var values []float64
		for _, c := range cells(tile) {
			values = append(values, valueOf(c))
		}
		if err := w.AddTile(tile, values); err != nil {
			t.Fatal(err)
		}
	}
	entries, _ := w.Flush()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return w.path, entries
}

func readAll(t *testing.T, entries []Entry) map[cell]float64 {
	var r Reader
	defer r.Close()
	all := map[cell]float64{}
	for _, e := range entries {
		values, err := r.Values(e)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range cells(e.Tile) {
			if _, twice := all[c]; twice {
				t.Fatalf("%v is in two records", c)
			}
			all[c] = math.Float64frombits(le.Uint64(values[8*i:]))
		}
	}
	return all
}

func TestTilesComeBack(t *testing.T) {
	tiles := []Tile{
		{1, ids(1, maxSide+1), nil},
		{1, ids(1000, maxSide+3), ids(2000, maxSide+1)},
		{2, ids(1, 2), nil},
		{1, ids(3000, 1), ids(1, 1)},
		{1, ids(3000, 1), ids(2, maxSide-1)},
		{1, ids(3000, 1), ids(500, 5)},
	}
	files := []File{{ID: 7, Path: "/a\tb", Hash: "00ff", Kind: "DNA", HasSelf: true, Series: 1}}
	path, fresh := write(t, t.TempDir(), files, tiles...)
	c, err := Scan(t.Context(), path)
	if err != nil || c.Damaged != 0 || !reflect.DeepEqual(c.Files, files) {
		t.Fatalf("got files %v, %d damaged bytes, error %v", c.Files, c.Damaged, err)
	}
	want := map[cell]float64{}
	for _, tile := range tiles {
		for _, c := range cells(tile) {
			want[c] = valueOf(c)
		}
	}
	if !maps.Equal(readAll(t, c.Tiles), want) || !maps.Equal(readAll(t, fresh), want) {
		t.Error("the values differ from those written")
	}
}

func TestSinglePairsShareARecord(t *testing.T) {
	var tiles []Tile
	for col := range 100 {
		tiles = append(tiles, Tile{1, ids(1, 1), ids(2+col, 1)})
	}
	if _, entries := write(t, t.TempDir(), nil, tiles...); len(entries) != 1 {
		t.Errorf("100 pairs of one row took %d records", len(entries))
	}
}

func TestDamageCostsOnlyTheRecordsThatItTouches(t *testing.T) {
	var tiles []Tile
	for i := range 6 {
		tiles = append(tiles, Tile{1, ids(10*i+1, 3), ids(100, 4)})
	}
	path, entries := write(t, t.TempDir(), nil, tiles...)
	whole, _ := os.ReadFile(path)
	for at := range whole {
		flipped := append([]byte(nil), whole...)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			records := min(len(tiles)-1, len(damaged)/entries[0].size)
			if err := os.WriteFile(path, damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			c, err := Scan(t.Context(), path)
			if err != nil || len(c.Tiles) != records || int(c.Damaged) != len(damaged)-records*entries[0].size {
				t.Fatalf("byte %d: %d records and %d damaged bytes, want %d records; error %v", at, len(c.Tiles), c.Damaged, records, err)
			}
			for c, value := range readAll(t, c.Tiles) {
				if value != valueOf(c) {
					t.Fatalf("byte %d: %v is %v", at, c, value)
				}
			}
		}
	}
}

func TestDamageAfterTheScanIsAnError(t *testing.T) {
	path, entries := write(t, t.TempDir(), nil, Tile{1, ids(1, 4), nil})
	b, _ := os.ReadFile(path)
	b[len(b)-1] ^= 1
	os.WriteFile(path, b, 0o666)
	var r Reader
	defer r.Close()
	if _, err := r.Values(entries[0]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	record := appendTile(nil, Tile{1, ids(1, 1), ids(2, 1)}, func(int) []float64 { return []float64{1} })
	le.PutUint16(record[versionAt:], version+1)
	le.PutUint64(record[checksumAt:], checksum(record))
	path := filepath.Join(t.TempDir(), "new.journal")
	os.WriteFile(path, record, 0o666)
	if _, err := Scan(t.Context(), path); exit.Status(err) != exit.Refused {
		t.Errorf("got %v", err)
	}
}

func TestOnlySparseRecordsAreVersion2(t *testing.T) {
	w := NewWriter(t.TempDir(), "run", 0)
	w.AddFiles([]File{{ID: 1}})
	w.AddTile(Tile{1, ids(1, 2), nil}, []float64{1})
	w.AddSparse(7, []byte("pairs"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	c, err := Scan(t.Context(), w.path)
	if err != nil || len(c.Tiles) != 1 || len(c.Sparse) != 1 || c.Sparse[0].Series != 7 {
		t.Fatalf("got %+v, %v", c, err)
	}
	b, _ := os.ReadFile(w.path)
	for offset, want := range map[int64]uint16{0: 1, c.Tiles[0].offset: 1, c.Sparse[0].offset: 2} {
		if got := le.Uint16(b[offset+versionAt:]); got != want {
			t.Errorf("the record at %d has version %d, want %d", offset, got, want)
		}
	}
	var r Reader
	defer r.Close()
	if payload, err := r.Payload(c.Sparse[0]); string(payload) != "pairs" {
		t.Errorf("got %q, %v", payload, err)
	}
}
