// Package band turns the tiles in a rank's journals into bands of the matrix's
// rows, so that no rank holds more of the matrix than one band.
//
// A band travels as pieces. Each is a count of columns and of rows, the
// columns' numbers, and then each row's number and values.
package band

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"allpairs/io/journal"
)

// A Grid says where files are in the matrix, and which of its cells are wanted.
type Grid struct {
	Row, Col  map[journal.ID]int32
	Height    int  // rows in a band
	Mirror    bool // a value also serves for its pair the other way round
	UpperOnly bool // cells left of the diagonal may be left out
}

// A line is a row or column of a tile: its number in the matrix and in the tile.
type line struct{ matrix, tile int32 }

// A view is a tile laid on the matrix one way round.
type view struct {
	rows, cols []line // ascending; rows are dropped as they are sent
	transposed bool
}

type tile struct {
	journal.Entry
	views []view
	keep  bool // worth holding in memory between bands
	held  []byte
}

// A Source gives one rank's part of each band in turn.
type Source struct {
	tiles  []*tile
	reader journal.Reader
	spare  int64
}

// rereads is how many bands a tile may be read for. A tile that is spread over
// more is held, as far as the memory goes.
const rereads = 8

// NewSource returns a source that may hold so many bytes of tiles.
func NewSource(entries []journal.Entry, g Grid, memory int64) *Source {
	s := &Source{spare: memory}
	for _, e := range entries {
		t := &tile{Entry: e}
		if e.Cols == nil {
			t.addView(g, e.Rows, e.Rows, false)
		} else if t.addView(g, e.Rows, e.Cols, false); g.Mirror {
			t.addView(g, e.Cols, e.Rows, true)
		}
		t.keep = t.bands(g.Height) > rereads
		s.tiles = append(s.tiles, t)
	}
	return s
}

func (t *tile) addView(g Grid, rows, cols []journal.ID, transposed bool) {
	v := view{lines(rows, g.Row), lines(cols, g.Col), transposed}
	if len(v.cols) == 0 {
		return
	}
	if last := v.cols[len(v.cols)-1]; g.UpperOnly {
		v.rows = v.rows[:before(v.rows, int(last.matrix))]
	}
	t.views = append(t.views, v)
}

func lines(ids []journal.ID, position map[journal.ID]int32) []line {
	found := make([]line, 0, len(ids))
	for i, id := range ids {
		if at, ok := position[id]; ok {
			found = append(found, line{at, int32(i)})
		}
	}
	slices.SortFunc(found, func(a, b line) int { return cmp.Compare(a.matrix, b.matrix) })
	return found
}

// before counts the lines whose number in the matrix is below end.
func before(lines []line, end int) int {
	n, _ := slices.BinarySearchFunc(lines, end, func(l line, end int) int { return int(l.matrix) - end })
	return n
}

func (t *tile) bands(height int) (n int) {
	for _, v := range t.views {
		for i, row := range v.rows {
			if i == 0 || int(row.matrix)/height != int(v.rows[i-1].matrix)/height {
				n++
			}
		}
	}
	return n
}

// Next appends to b the cells of all rows below end that it has not yet given.
func (s *Source) Next(b []byte, end int) ([]byte, error) {
	for _, t := range s.tiles {
		values, finished := t.held, true
		for i := range t.views {
			v := &t.views[i]
			if len(v.rows) > 0 && int(v.rows[0].matrix) < end {
				var err error
				if values == nil {
					if values, err = s.read(t); err != nil {
						return nil, err
					}
				}
				n := before(v.rows, end)
				b = t.appendPiece(b, view{v.rows[:n], v.cols, v.transposed}, values)
				v.rows = v.rows[n:]
			}
			finished = finished && len(v.rows) == 0
		}
		if finished {
			s.spare += int64(len(t.held))
			t.held, t.views = nil, nil
		}
	}
	return b, nil
}

func (s *Source) read(t *tile) ([]byte, error) {
	values, err := s.reader.Values(t.Entry)
	if err == nil && t.keep && int64(len(values)) <= s.spare {
		t.held = slices.Clone(values)
		s.spare -= int64(len(values))
	}
	return values, err
}

// Close lets go of the journals.
func (s *Source) Close() { s.reader.Close() }

var le = binary.LittleEndian

func (t *tile) appendPiece(b []byte, v view, values []byte) []byte {
	b = le.AppendUint32(le.AppendUint32(b, uint32(len(v.cols))), uint32(len(v.rows)))
	for _, col := range v.cols {
		b = le.AppendUint32(b, uint32(col.matrix))
	}
	rowStep, colStep := 8*len(t.Cols), 8
	if v.transposed {
		rowStep, colStep = colStep, rowStep
	}
	for _, row := range v.rows {
		b = le.AppendUint32(b, uint32(row.matrix))
		if t.Cols == nil {
			b = t.appendTriangleRow(b, row, v.cols, values)
			continue
		}
		from := values[int(row.tile)*rowStep:]
		for _, col := range v.cols {
			b = le.AppendUint64(b, le.Uint64(from[int(col.tile)*colStep:]))
		}
	}
	return b
}

// appendTriangleRow gives zero for the diagonal, which the receiver sets anyway.
func (t *tile) appendTriangleRow(b []byte, row line, cols []line, values []byte) []byte {
	for _, col := range cols {
		var bits uint64
		if col.tile != row.tile {
			bits = le.Uint64(values[8*t.Index(int(min(row.tile, col.tile)), int(max(row.tile, col.tile))):])
		}
		b = le.AppendUint64(b, bits)
	}
	return b
}

// Paste copies what a Source gave into a band of whole rows, the first of which is top.
func Paste(cells []float64, top, width int, pieces []byte) {
	for len(pieces) > 0 {
		cols, rows := int(le.Uint32(pieces)), int(le.Uint32(pieces[4:]))
		numbers := pieces[8:][:4*cols]
		pieces = pieces[8+len(numbers):]
		for range rows {
			row, values := cells[(int(le.Uint32(pieces))-top)*width:][:width], pieces[4:][:8*cols]
			for c := range cols {
				row[le.Uint32(numbers[4*c:])] = math.Float64frombits(le.Uint64(values[8*c:]))
			}
			pieces = pieces[4+len(values):]
		}
	}
}
