package report

import (
	"math"
	"slices"

	"allpairs/io/matrix"
)

// neighbours tracks the closest file to each file. Files are numbered as in
// the record: the rows, and then any columns that are other files.
type neighbours struct {
	// sign turns a value into a key that is less for a closer pair. It is 0
	// for values of unknown meaning, which give no neighbours.
	sign float64

	firstCol int       // the number of the first column's file
	key      []float64 // +Inf for a file with no neighbour
	nearest  []int
}

func newNeighbours(l matrix.Layout, values string) neighbours {
	n := neighbours{sign: map[string]float64{"distance": 1, "similarity": -1}[values]}
	if n.sign == 0 {
		return n
	}
	if l.Cols != nil {
		n.firstCol = len(l.Rows)
	}
	files := len(l.Rows) + len(l.Cols)
	n.key, n.nearest = slices.Repeat([]float64{math.Inf(1)}, files), slices.Repeat([]int{-1}, files)
	return n
}

// add takes the values of a row from column first on. Of equals, the first stays.
func (n *neighbours) add(row, first int, values []float64) {
	if n.sign == 0 {
		return
	}
	first += n.firstCol
	sign, best, keys := n.sign, n.key[row], n.key[first:][:len(values)]
	for j, v := range values {
		if v *= sign; v < keys[j] {
			keys[j], n.nearest[first+j] = v, row
		}
		if v < best {
			best, n.nearest[row] = v, first+j
		}
	}
	n.key[row] = best
}

// value returns what a file has with its nearest.
func (n *neighbours) value(file int) float64 { return n.key[file] * n.sign }

// groups returns the sets of two or more files that are joined by a nearest
// neighbour with a key of at most limit.
func (n *neighbours) groups(limit float64) [][]int {
	linked := newLinks(len(n.key))
	for file, key := range n.key {
		if key <= limit {
			linked.join(file, n.nearest[file])
		}
	}
	return linked.sets()
}

// repeats returns the sets of two or more files that have the same key, in order of their first files.
func repeats[K comparable](files int, key func(file int) K) [][]int {
	var sets [][]int
	index := make(map[K]int, files)
	for file := range files {
		if i, seen := index[key(file)]; seen {
			sets[i] = append(sets[i], file)
		} else {
			index[key(file)], sets = len(sets), append(sets, []int{file})
		}
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return len(set) < 2 })
}
