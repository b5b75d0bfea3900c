package placement_test

import (
	"math/rand/v2"
	"slices"

	"allpairs/placement"
)

// interrupted returns what a run had done when each rank was part of the way
// through its share, in blocks of 64 by 64.
func interrupted(t fataler, files, ranks int, part float64) (done []placement.Done) {
	p := mustPlan(t, triangle(files, ranks))
	for share := range ranks {
		index, left := p.Files(share), part*float64(files)*float64(files-1)/2/float64(ranks)
		add := func(d placement.Done, pairs int) {
			if left > 0 {
				done, left = append(done, d), left-float64(pairs)
			}
		}
		for _, tile := range p.Tiles(share) {
			cols := index[tile.Cols.Lo:tile.Cols.Hi]
			for rows := range slices.Chunk(index[tile.Rows.Lo:tile.Rows.Hi], 64) {
				if tile.Triangle {
					add(placement.Done{Rows: rows, Triangle: true}, len(rows)*(len(rows)-1)/2)
					cols = cols[len(rows):]
				}
				for some := range slices.Chunk(cols, 64) {
					add(placement.Done{Rows: rows, Cols: some}, len(rows)*len(some))
				}
			}
		}
	}
	return done
}

// scattered returns single pairs: all but a random part, which failed.
func scattered(files int, failed float64) (done []placement.Done) {
	random, all := rand.New(rand.NewPCG(3, 3)), upTo(files)
	for i := range files {
		for j := range i {
			if random.Float64() >= failed {
				done = append(done, placement.Done{Rows: all[i : i+1], Cols: all[j : j+1]})
			}
		}
	}
	return done
}
