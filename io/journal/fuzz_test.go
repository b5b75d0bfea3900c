package journal

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func tileRecord(t Tile, values []byte) []byte {
	return appendTile(nil, t, func(r int) (row []float64) {
		for ; len(values) > 0; values = values[8:] { // the first row takes them all
			row = append(row, math.Float64frombits(le.Uint64(values)))
		}
		return row
	})
}

// FuzzScan puts any bytes between two good records, both bare and as the payload
// of a record with a valid checksum. The good records must survive, every tile
// must encode to the bytes that it came from, and all other bytes must be accounted for.
func FuzzScan(f *testing.F) {
	good := tileRecord(Tile{1, ids(1, 2), ids(5, 1)}, bytes.Repeat([]byte{0x3f}, 16))
	for _, seed := range [][]byte{
		nil, good, good[:len(good)-1], good[headerSize:], []byte(magic + magic),
		tileRecord(Tile{2, ids(1, 3), nil}, make([]byte, 24))[headerSize:],
		make([]byte, 8), bytes.Repeat([]byte{0xff}, 16), []byte(`[{"id":7,"path":"/a","xxh3":"00"}]`),
	} {
		f.Add(seed, uint16(tileKind))
		f.Add(seed, uint16(filesKind))
	}
	path := filepath.Join(f.TempDir(), "fuzz.journal")
	f.Fuzz(func(t *testing.T, data []byte, kind uint16) {
		whole := slices.Concat(good, data, appendRecord(nil, kind, 3, func(b []byte) []byte { return append(b, data...) }), good)
		if err := os.WriteFile(path, whole, 0o666); err != nil {
			t.Fatal(err)
		}
		c, err := Scan(t.Context(), path)
		if err != nil || len(c.Tiles) < 2 || c.Tiles[0].offset != 0 || c.Tiles[len(c.Tiles)-1].offset != int64(len(whole)-len(good)) {
			t.Fatalf("got %+v, %v", c, err)
		}
		var r Reader
		defer r.Close()
		rest := int64(len(whole)) - c.Damaged
		for _, e := range c.Tiles {
			values, err := r.Values(e)
			if err != nil || !bytes.Equal(tileRecord(e.Tile, values), whole[e.offset:][:e.size]) {
				t.Fatalf("%+v has the values %x, %v", e, values, err)
			}
			rest -= int64(e.size)
		}
		if rest != 0 && (kind != filesKind || rest != int64(headerSize+len(data))) {
			t.Fatalf("%d bytes are neither in a record nor counted as damage", rest)
		}
	})
}
