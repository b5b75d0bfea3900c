package placement

import (
	"iter"
	"maps"
)

// Work is a set of unordered pairs among files numbered from 0.
type Work struct {
	files, queries int
	rectangle      bool
	done           map[[2]int]bool
}

// Triangle is every pair of so many files.
func Triangle(files int) Work { return Work{files: files} }

// Rectangle is each of the first files, the queries, against each of the rest.
func Rectangle(queries, references int) Work {
	return Work{files: queries + references, queries: queries, rectangle: true}
}

// Done is each of Rows with each of Cols or, with Triangle, all pairs within Rows.
type Done struct {
	Rows, Cols []int
	Triangle   bool
}

// Without returns the pairs of w that are in no Done.
func (w Work) Without(done iter.Seq[Done]) Work {
	rest := w
	rest.done = map[[2]int]bool{}
	maps.Copy(rest.done, w.done)
	for d := range done {
		if d.Triangle {
			d.Cols = d.Rows
		}
		for _, a := range d.Rows {
			for _, b := range d.Cols {
				if i, j := min(a, b), max(a, b); w.has(i, j) {
					rest.done[[2]int{i, j}] = true
				}
			}
		}
	}
	return rest
}

func (w Work) has(i, j int) bool {
	return 0 <= i && i < j && j < w.files && (!w.rectangle || i < w.queries && j >= w.queries) && !w.done[[2]int{i, j}]
}

// Pairs is the number of pairs in w.
func (w Work) Pairs() int64 {
	all := int64(w.files) * int64(w.files-1) / 2
	if w.rectangle {
		all = int64(w.queries) * int64(w.files-w.queries)
	}
	return all - int64(len(w.done))
}
