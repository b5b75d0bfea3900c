package sparse

import (
	"math"
	"slices"

	"allpairs/io/journal"
)

const (
	// partSide bounds the rows and columns that are taken at once. Were all those
	// pairs kept, for both their files, they would add 6 MiB to a record.
	partSide = 512

	// A record ends at this size, which leaves room for one more part, or at so
	// many tiles, which bounds what a reader expands them to.
	recordBytes = 4 << 20
	recordTiles = 2048
)

// A Selector picks the closest pairs from one rank's tiles. It remembers each
// row's closest so far, so that a later tile saves only what improves on them.
// It is not safe for concurrent use.
type Selector struct {
	m    *Matrix
	save func(payload []byte) error
	rows []row // by position; those of references stay empty

	// These are of the record under way, by position.
	files []int32
	tiles []tile
	bytes int // an upper bound

	// Kept between calls.
	rowAt, colAt []int32
	colBounds    []Cutoff
	keys         []float64
	payload      []byte
}

type row struct {
	closest shortlist

	// These are of the record under way.
	compared int // pairs
	named    bool
	kept     []Neighbour
	bound    Neighbour // the closest dropped pair, which is always beyond the cutoff
}

var noBound = Neighbour{Col: lastColumn, key: math.Inf(1)}

// NewSelector returns a selector that gives its records to save. It keeps no
// pair beyond the cutoffs, which are those of the values saved so far.
func NewSelector(m *Matrix, cutoffs Cutoffs, save func(payload []byte) error) *Selector {
	s := &Selector{m: m, save: save, rows: make([]row, len(m.Files))}
	for i := range s.rows[:m.Rows] {
		s.rows[i] = row{closest: shortlist{cutoff: m.cutoff(cutoffs, int32(i))}, bound: noBound}
	}
	for i := m.Rows; i < len(s.rows); i++ {
		s.rows[i].bound = Neighbour{Col: absent, key: math.Inf(-1)} // no pair comes before it
	}
	return s
}

// Wants reports whether a pair would be kept.
func (s *Selector) Wants(rowID, colID journal.ID, value float64) bool {
	row, col, key := s.m.Position[rowID], s.m.Position[colID], s.m.key(value)
	wants := func(row, col int32) bool { return int(row) < s.m.Rows && s.rows[row].closest.cutoff.admits(key, col) }
	return wants(row, col) || !s.m.Ordered && wants(col, row)
}

// Add takes the values of a tile of the matrix's files.
func (s *Selector) Add(t journal.Tile, values []float64) error {
	s.rowAt, s.colAt = s.m.appendPositions(s.rowAt[:0], t.Rows), s.m.appendPositions(s.colAt[:0], t.Cols)
	for top := 0; top < len(t.Rows); top += partSide {
		rows := s.rowAt[top:min(top+partSide, len(t.Rows))]
		cols, first := s.colAt, 0
		if t.Cols == nil {
			cols, first = s.rowAt, top+len(rows)
			if err := s.addPart(rows, nil, func(r int) []float64 { return values[t.Index(top+r, top+r+1):][:len(rows)-r-1] }); err != nil {
				return err
			}
		}
		for left := first; left < len(cols); left += partSide {
			some := cols[left:min(left+partSide, len(cols))]
			if err := s.addPart(rows, some, func(r int) []float64 { return values[t.Index(top+r, left):][:len(some)] }); err != nil {
				return err
			}
		}
	}
	return nil
}

// addPart takes a rectangle or, if cols is nil, a triangle.
func (s *Selector) addPart(rows, cols []int32, valuesOf func(r int) []float64) error {
	s.addTile(tile{sideOf(rows), sideOf(cols)})
	if cols == nil {
		s.name(rows, len(rows)-1)
		cols = rows
	} else if s.name(rows, len(cols)); s.m.Ordered {
		s.name(cols, 0)
	} else {
		s.name(cols, len(rows))
	}

	s.colBounds = s.colBounds[:0]
	for _, col := range cols {
		s.colBounds = append(s.colBounds, s.rows[col].bound.place())
	}
	for r, row := range rows {
		values := valuesOf(r)
		keys, first := s.keysOf(values), len(cols)-len(values)
		s.offerToRow(row, cols[first:], keys, values)
		if !s.m.Ordered {
			s.offerToColumns(row, cols[first:], s.colBounds[first:], keys, values)
		}
	}
	if s.bytes >= recordBytes || len(s.tiles) >= recordTiles {
		return s.Flush()
	}
	return nil
}

func (s *Selector) keysOf(values []float64) []float64 {
	if s.m.Order == Smallest {
		return values
	}
	s.keys = slices.Grow(s.keys[:0], len(values))[:len(values)]
	for i, v := range values {
		s.keys[i] = s.m.key(v)
	}
	return s.keys
}

// Nearly every pair is beyond the bounds of both its files, and costs only a
// comparison in each of these two loops.

func (s *Selector) offerToRow(row int32, cols []int32, keys, values []float64) {
	bound := s.rows[row].bound.place()
	cols = cols[:len(keys)]
	for c, key := range keys {
		if (Cutoff{key, cols[c]}).before(bound) {
			bound = s.offer(row, Neighbour{cols[c], values[c], key})
		}
	}
}

func (s *Selector) offerToColumns(row int32, cols []int32, bounds []Cutoff, keys, values []float64) {
	bounds = bounds[:len(keys)]
	for c, key := range keys {
		if (Cutoff{key, row}).before(bounds[c]) {
			bounds[c] = s.offer(cols[c], Neighbour{row, values[c], key})
		}
	}
}

// offer takes a pair that comes before a file's bound, and returns the new bound.
func (s *Selector) offer(file int32, n Neighbour) Cutoff {
	r := &s.rows[file]
	if !r.closest.cutoff.admits(n.key, n.Col) {
		r.bound = n
		return n.place()
	}
	r.kept, s.bytes = append(r.kept, n), s.bytes+bytesPerPair
	if s.m.Count > 0 && r.closest.add(n, s.m.Count) {
		s.dropDisplaced(r)
	}
	return r.bound.place()
}

// dropDisplaced drops the pairs that closer ones have pushed beyond the cutoff.
func (s *Selector) dropDisplaced(r *row) {
	kept := r.kept[:0]
	for _, n := range r.kept {
		if r.closest.cutoff.admits(n.key, n.Col) {
			kept = append(kept, n)
		} else if s.bytes -= bytesPerPair; n.place().before(r.bound.place()) {
			r.bound = n
		}
	}
	r.kept = kept
}

// name puts files in the record, each with so many more pairs.
func (s *Selector) name(files []int32, pairs int) {
	for _, file := range files {
		r := &s.rows[file]
		if r.compared += pairs; !r.named {
			r.named, s.files, s.bytes = true, append(s.files, file), s.bytes+bytesPerFile+bytesPerPair
		}
	}
}

// addTile joins a rectangle to recent ones that share a side with it. Blocks are
// cut by halving, so many small ones come back together as a few large ones.
func (s *Selector) addTile(t tile) {
	const recent = 8
	s.bytes += bytesPerTile + bytesPerSpan*(len(t.rows)+len(t.cols))
	for i := len(s.tiles) - 1; t.cols != nil && i >= max(0, len(s.tiles)-recent); i-- {
		switch old := s.tiles[i]; {
		case old.cols != nil && slices.Equal(old.rows, t.rows):
			t.cols = old.cols.with(t.cols...)
		case slices.Equal(old.cols, t.cols):
			t.rows = old.rows.with(t.rows...)
		default:
			continue
		}
		s.tiles = slices.Delete(s.tiles, i, i+1)
		i = len(s.tiles)
	}
	s.tiles = append(s.tiles, t)
}

// Flush saves a record of the tiles that were added since the last one.
func (s *Selector) Flush() error {
	if len(s.tiles) == 0 {
		return nil
	}
	slices.Sort(s.files)
	index := func(file int32) int32 {
		i, _ := slices.BinarySearch(s.files, file)
		return int32(i)
	}
	r := record{order: s.m.Order, tiles: s.tiles}
	for _, t := range r.tiles {
		for _, side := range []side{t.rows, t.cols} {
			for i := range side {
				side[i].first = index(side[i].first)
			}
		}
	}
	for _, file := range s.files {
		l := s.takeList(file)
		for i := range l.pairs {
			l.pairs[i].Col = index(l.pairs[i].Col)
		}
		r.files, r.lists = append(r.files, s.m.Files[file]), append(r.lists, l)
	}
	s.payload = r.encode(s.payload[:0])
	s.files, s.tiles, s.bytes = s.files[:0], nil, 0
	return s.save(s.payload)
}

// takeList ends a file's part in the record.
func (s *Selector) takeList(file int32) list {
	r := &s.rows[file]
	if r.named = false; int(file) >= s.m.Rows {
		return list{dropped: true}
	}
	if s.m.Count > 0 && len(r.kept) > 0 {
		r.closest.trim(s.m.Count)
		s.dropDisplaced(r)
	}
	l := list{pairs: r.kept}
	if r.bound != noBound {
		l.pairs = append(l.pairs, r.bound)
		l.dropped = r.compared > len(l.pairs)
	}
	r.compared, r.kept, r.bound = 0, nil, noBound
	return l
}
