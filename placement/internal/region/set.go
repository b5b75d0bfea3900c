package region

import "slices"

// A Set is some pairs of files, with just the files that they name set out in
// an order that makes the tiles few.
type Set struct {
	Order Order
	Tiles []Tile // in order of their first rows

	// Groups divide the positions into runs of twins: files that are paired
	// with the same others, and so may change places. No tile cuts a group.
	Groups []Span
}

// Whole is every pair of n files.
func Whole(n int) Set {
	if n < 2 {
		return Set{}
	}
	all := Span{0, n}
	return Set{Tiles: []Tile{Triangle(all)}, Groups: []Span{all}}
}

// Across is each of the first files with each of the rest.
func Across(first, rest int) Set {
	if first < 1 || rest < 1 {
		return Set{}
	}
	rows, cols := Span{0, first}, Span{first, first + rest}
	return Set{Tiles: []Tile{{rows, cols}}, Groups: []Span{rows, cols}}
}

// Len is the number of positions.
func (s Set) Len() int { return Len(s.Groups) }

// An Order gives the file at each position. Nil puts each at its own number.
type Order []int32

// Files lists the files in some spans.
func (o Order) Files(spans ...Span) []int {
	files := make([]int, 0, Len(spans))
	for _, s := range spans {
		for at := s.Lo; at < s.Hi; at++ {
			files = append(files, o.File(at))
		}
	}
	return files
}

// File is the file at a position.
func (o Order) File(at int) int {
	if o == nil {
		return at
	}
	return int(o[at])
}

// Index lists the files of a share. Files that play the same part in it are
// put in ascending order, which keeps a tile's rows near each other in the matrix.
func (o Order) Index(s Share) []int {
	files := o.Files(s.Spans...)
	if o != nil {
		edges := Edges(s.Tiles)
		for i := 1; i < len(edges); i++ {
			slices.Sort(files[edges[i-1]:edges[i]])
		}
	}
	return files
}
