package cut

import (
	"maps"
	"math/rand/v2"
	"testing"

	"allpairs/placement"
)

func count(into map[[2]int]int, tiles []placement.Tile) {
	for _, t := range tiles {
		for row := t.Rows.Lo; row < t.Rows.Hi; row++ {
			for col := t.Cols.Lo; col < t.Cols.Hi; col++ {
				if !t.Triangle || row < col {
					into[[2]int{min(row, col), max(row, col)}]++
				}
			}
		}
	}
}

func TestEveryPairIsDealtOnceAndAfterItsFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		a := placement.Span{Hi: 1 + random.IntN(80)}
		b := placement.Span{Lo: a.Hi, Hi: a.Hi + 1 + random.IntN(80)}
		c := placement.Span{Lo: b.Hi, Hi: b.Hi + 1 + random.IntN(5)}
		tiles := []placement.Tile{{Rows: b, Cols: b, Triangle: true}, {Rows: c, Cols: a}, {Rows: a, Cols: b}}
		want, got := map[[2]int]int{}, map[[2]int]int{}
		count(want, tiles)

		edge, most := []int{0, 1, 16}[random.IntN(3)], int64(random.IntN(1<<random.IntN(13)))
		for lo := 0; lo < c.Hi; {
			hi := min(c.Hi, lo+1+random.IntN(100))
			for c := New(Window(tiles, placement.Span{Lo: lo, Hi: hi}), edge); !c.Empty(); {
				r := c.Next(func(r Region) bool { return r.Pairs() <= most })
				count(got, r)
				rows, cols := r.bounds()
				if r.Pairs() > 1 && (r.Pairs() > most || edge > 0 && max(rows.Len(), cols.Len()) > edge) {
					t.Fatalf("%v is over %c pairs or an edge of %d", r, most, edge)
				}
				if spans := r.Spans(); spans[len(spans)-1].Hi > hi {
					t.Fatalf("%v was dealt when only %c files had come", r, hi)
				}
			}
			lo = hi
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%v was dealt as %c pairs, want %c once each", tiles, len(got), len(want))
		}
	}
}

func TestDivideGivesEachPairToOnePartEvenly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		a := placement.Span{Hi: 1 + random.IntN(40)}
		b := placement.Span{Lo: a.Hi, Hi: a.Hi + 2 + random.IntN(40)}
		whole, parts := Region{{Rows: b, Cols: b, Triangle: true}, {Rows: a, Cols: b}}, 1+random.IntN(12)
		want, got := map[[2]int]int{}, map[[2]int]int{}
		count(want, whole)
		for _, part := range whole.Divide(parts) {
			if count(got, part); part.Pairs() > whole.Pairs()/int64(parts)+int64(b.Len()) {
				t.Fatalf("one of %d parts of %v has %d pairs", parts, whole, part.Pairs())
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%d parts of %v have other pairs", parts, whole)
		}
	}
}
