package band

import (
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/io/journal"
)

func value(a, b journal.ID) float64 { return float64(min(a, b)*1000 + max(a, b)) }

func TestBandsMakeTheMatrixInAnyOrder(t *testing.T) {
	const files = 40
	var ids []journal.ID
	for id := range journal.ID(files) {
		ids = append(ids, id+1)
	}
	w := journal.NewWriter(t.TempDir(), "run", 0)
	defer w.Close()
	for _, tile := range []journal.Tile{{Rows: ids[:25]}, {Rows: ids[25:], Cols: ids[:25]}, {Rows: ids[25:]}} {
		var values []float64
		for r, row := range tile.Rows {
			cols := tile.Cols
			if cols == nil {
				cols = tile.Rows[r+1:]
			}
			for _, col := range cols {
				values = append(values, value(row, col))
			}
		}
		w.AddTile(tile, values)
	}
	entries, err := w.Flush()
	if err != nil {
		t.Fatal(err)
	}

	ids = slices.Clone(ids) // the entries hold the first order
	scratch := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		random.Shuffle(files, func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		rows := ids[:1+random.IntN(files-1)]
		g := Grid{Row: positions(rows), Height: 1 + random.IntN(6), Mirror: true}
		cols := rows
		if random.IntN(3) == 0 {
			cols = ids[len(rows):]
		} else {
			g.UpperOnly = random.IntN(2) == 0
		}
		g.Col = positions(cols)
		s := NewSource(entries, g, scratch, random.Int64N(5000), random.Int64N(3)*5000)
		for top := 0; top < len(rows); top += g.Height {
			pieces, err := s.Next(nil)
			if err != nil {
				t.Fatal(err)
			}
			cells := slices.Repeat([]float64{-1}, g.Height*len(cols))
			Paste(cells, top, len(cols), pieces)
			for r := top; r < min(len(rows), top+g.Height); r++ {
				for c, col := range cols {
					if got := cells[(r-top)*len(cols)+c]; col != rows[r] && (c > r || !g.UpperOnly) && got != value(rows[r], col) {
						t.Fatalf("files %d and %d have %v", rows[r], col, got)
					}
				}
			}
		}
		s.Close()
	}
}

func positions(ids []journal.ID) map[journal.ID]int32 {
	at := map[journal.ID]int32{}
	for i, id := range ids {
		at[id] = int32(i)
	}
	return at
}
