package sparse

import (
	"math"
	"unsafe"

	"allpairs/io/journal"
)

// Lists finds the closest pairs of some rows among saved values. It starts with
// all the rows from a first one, and gives up the last of them to stay in memory.
type Lists struct {
	m     *Matrix
	first int32
	rows  []shortlist

	held, most int // pairs that the rows have room for

	rowAt, colAt []int32 // kept between calls
}

// NewLists returns lists that take about so many bytes, or else hold one row.
func NewLists(m *Matrix, first int, memory int64) *Lists {
	l := &Lists{m: m, first: int32(first), rows: make([]shortlist, m.Rows-first), most: int(memory / int64(unsafe.Sizeof(Neighbour{})))}
	for i := range l.rows {
		l.rows[i].cutoff = m.limit()
	}
	return l
}

// End is the row after the last one that the lists have.
func (l *Lists) End() int { return int(l.first) + len(l.rows) }

// Row returns a row's pairs in the order of pairs.tsv.
func (l *Lists) Row(row int) []Neighbour {
	s := &l.rows[row-int(l.first)]
	s.trim(l.m.Count)
	return s.pairs
}

func (l *Lists) has(row int32) bool { return row >= l.first && int(row) < l.End() }

// AddTile takes a tile of a full matrix. It calls read only if the rows need its values.
func (l *Lists) AddTile(t journal.Tile, read func() ([]byte, error)) error {
	l.rowAt, l.colAt = l.m.appendPositions(l.rowAt[:0], t.Rows), l.m.appendPositions(l.colAt[:0], t.Cols)
	if !l.hasAny(l.rowAt) && !l.hasAny(l.colAt) {
		return nil
	}
	values, err := read()
	if err != nil {
		return err
	}
	for r, row := range l.rowAt {
		cols := l.colAt
		if t.Cols == nil {
			cols = l.rowAt[r+1:]
		}
		for c, col := range cols {
			l.add(row, col, math.Float64frombits(le.Uint64(values[8*c:])))
		}
		values = values[8*len(cols):]
	}
	return nil
}

func (l *Lists) hasAny(rows []int32) bool {
	for _, row := range rows {
		if l.has(row) {
			return true
		}
	}
	return false
}

// AddRecord takes every value of a sparse record, whichever rule it was saved under.
func (l *Lists) AddRecord(payload []byte) error {
	r, err := decode(payload)
	if err != nil {
		return err
	}
	l.rowAt = l.m.appendPositions(l.rowAt[:0], r.files)
	for i, list := range r.lists {
		for _, n := range list.pairs {
			l.add(l.rowAt[i], l.rowAt[n.Col], n.Value)
		}
	}
	return nil
}

// add gives a pair to the rows that may list it.
func (l *Lists) add(row, col int32, value float64) {
	key := l.m.key(value)
	if l.m.listsOnce() {
		row, col = min(row, col), max(row, col)
	} else if !l.m.Ordered {
		l.addToRow(col, row, value, key)
	}
	l.addToRow(row, col, value, key)
}

func (l *Lists) addToRow(row, col int32, value, key float64) {
	if !l.has(row) {
		return
	}
	s := &l.rows[row-l.first]
	if !s.cutoff.admits(key, col) || col < l.m.firstColumn() {
		return
	}
	l.held -= cap(s.pairs)
	s.add(Neighbour{col, value, key}, l.m.Count)
	l.held += cap(s.pairs)
	for last := len(l.rows) - 1; l.held > l.most && last > 0; last-- {
		l.held -= cap(l.rows[last].pairs)
		l.rows[last], l.rows = shortlist{}, l.rows[:last]
	}
}
