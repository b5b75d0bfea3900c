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
}

// A Source gives one rank's part of each band in turn.
type Source struct {
	height  int
	next    int       // the band
	due     [][]*tile // by band: the tiles to read for it
	reader  journal.Reader
	pending *pending
}

// A tile is read for each band that it is in. One that is in spareReads more than it
// need be, as when the inputs are reordered, is read once and its pieces kept, while there is room.
const spareReads = 8

// NewSource returns a source that keeps up to so many bytes of pieces in memory,
// and up to room more in a scratch folder. It needs neither, and then reads more.
func NewSource(entries []journal.Entry, g Grid, scratch string, memory, room int64) *Source {
	bands := len(g.Row)/g.Height + 2
	s := &Source{height: g.Height, due: make([][]*tile, bands), pending: newPending(bands, scratch, memory, room)}
	rows, cols := newLineCache(g.Row), newLineCache(g.Col)
	for _, e := range entries {
		t := &tile{Entry: e}
		if e.Cols == nil {
			t.addView(g, view{rows.lines(e.Rows), cols.lines(e.Rows), false})
		} else if t.addView(g, view{rows.lines(e.Rows), cols.lines(e.Cols), false}); g.Mirror {
			t.addView(g, view{rows.lines(e.Cols), cols.lines(e.Rows), true})
		}
		if band, ok := t.firstBand(s.height); ok {
			s.due[band] = append(s.due[band], t)
		}
	}
	return s
}

func (t *tile) addView(g Grid, v view) {
	if len(v.cols) == 0 {
		return
	}
	if last := v.cols[len(v.cols)-1]; g.UpperOnly {
		v.rows = v.rows[:before(v.rows, int(last.matrix))]
	}
	t.views = append(t.views, v)
}

// A lineCache lets the tiles that share a list of IDs share its lines too.
type lineCache struct {
	position map[journal.ID]int32
	known    map[idList][]line
}

type idList struct {
	first *journal.ID
	count int
}

func newLineCache(position map[journal.ID]int32) lineCache {
	return lineCache{position, map[idList][]line{}}
}

func (c lineCache) lines(ids []journal.ID) []line {
	if len(ids) == 0 {
		return nil
	}
	key := idList{&ids[0], len(ids)}
	found, ok := c.known[key]
	if ok {
		return found
	}
	found = make([]line, 0, len(ids))
	for i, id := range ids {
		if at, ok := c.position[id]; ok {
			found = append(found, line{at, int32(i)})
		}
	}
	slices.SortFunc(found, func(a, b line) int { return cmp.Compare(a.matrix, b.matrix) })
	c.known[key] = found
	return found
}

// before counts the lines whose number in the matrix is below end.
func before(lines []line, end int) int {
	n, _ := slices.BinarySearchFunc(lines, end, func(l line, end int) int { return int(l.matrix) - end })
	return n
}

// scattered reports whether the tile is in many more bands than it would be if its
// rows were neighbours, as they are in a job whose inputs have kept their order.
func (t *tile) scattered(height int) bool {
	bands, rows := 0, 0
	for _, v := range t.views {
		rows += len(v.rows)
		for i, row := range v.rows {
			if i == 0 || int(row.matrix)/height != int(v.rows[i-1].matrix)/height {
				bands++
			}
		}
	}
	return bands > spareReads+rows/height
}

// firstBand returns the first band that still lacks some of the tile.
func (t *tile) firstBand(height int) (band int, ok bool) {
	band = math.MaxInt
	for _, v := range t.views {
		if len(v.rows) > 0 {
			band, ok = min(band, int(v.rows[0].matrix)/height), true
		}
	}
	return band, ok
}

// Next appends this rank's part of the next band to b.
func (s *Source) Next(b []byte) ([]byte, error) {
	for _, t := range s.due[s.next] {
		values, err := s.reader.Values(t.Entry)
		if err != nil {
			return nil, err
		}
		scattered := t.scattered(s.height)
		b = t.take(b, (s.next+1)*s.height, values)
		for band, more := t.firstBand(s.height); more; band, more = t.firstBand(s.height) {
			if !scattered || s.pending.full() {
				s.due[band] = append(s.due[band], t)
				break
			}
			if err := s.pending.add(band, func(b []byte) []byte { return t.take(b, (band+1)*s.height, values) }); err != nil {
				return nil, err
			}
		}
	}
	s.due[s.next] = nil
	s.next++
	return s.pending.drain(b, s.next-1)
}

// take appends the pieces for the tile's rows below end, and drops those rows.
func (t *tile) take(b []byte, end int, values []byte) []byte {
	for i, v := range t.views {
		if n := before(v.rows, end); n > 0 {
			b = t.appendPiece(b, view{v.rows[:n], v.cols, v.transposed}, values)
			t.views[i].rows = v.rows[n:]
		}
	}
	return b
}

// Close lets go of the journals and of scratch.
func (s *Source) Close() {
	s.reader.Close()
	s.pending.arena.Close()
}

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
