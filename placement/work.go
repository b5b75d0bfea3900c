package placement

import (
	"iter"

	"allpairs/placement/internal/region"
)

// Work is a set of unordered pairs among files numbered from 0.
type Work struct {
	files int
	set   region.Set
}

// Triangle is every pair of so many files.
func Triangle(files int) Work { return Work{files, region.Whole(files)} }

// Rectangle is each of the first files, the queries, against each of the rest.
func Rectangle(queries, references int) Work {
	return Work{queries + references, region.Across(queries, references)}
}

// Done is each of Rows with each of Cols or, with Triangle, all pairs within
// Rows. They list files in any order.
type Done struct {
	Rows, Cols []int
	Triangle   bool
}

// Without returns the pairs of w that are in no Done. Dones may overlap each
// other or lie outside w. It reads the sequence once, and keeps no slice of it.
func (w Work) Without(done iter.Seq[Done]) Work {
	var eraser *region.Eraser
	for d := range done {
		if eraser == nil {
			eraser = region.NewEraser(w.set)
		}
		if d.Triangle {
			d.Cols = d.Rows
		}
		eraser.Erase(d.Rows, d.Cols)
	}
	if eraser != nil {
		w.set = eraser.Rest()
	}
	return w
}

// Pairs is the number of pairs in w.
func (w Work) Pairs() int64 { return region.Pairs(w.set.Tiles) }
