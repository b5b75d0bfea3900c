package sparse

import (
	"encoding/binary"
	"errors"
	"math"

	"allpairs/io/journal"
)

// A record is the payload of a journal's sparse record; see docs/stored-formats.md.
// Its tiles and lists name a file by its index in files.
type record struct {
	order Order
	files []journal.ID // in the order that broke ties
	tiles []tile
	lists []list // for each file
}

// A tile is each of rows with each of cols or, if cols is empty, with each later row.
type tile struct{ rows, cols side }

// A side is some files, as ranges.
type side []span

type span struct{ first, count int32 }

// A list is the closest of a file's pairs in a record's tiles. With an ordered
// kernel, those are only the pairs in which it is the row.
type list struct {
	pairs []Neighbour

	// dropped says that pairs with values may be left out. None of those comes
	// before the last of pairs. If pairs is empty, nothing is known of them.
	dropped bool
}

const (
	bytesPerFile = 8 + 4
	bytesPerTile = 4 + 4
	bytesPerSpan = 4 + 4
	bytesPerPair = 4 + 8
)

var le = binary.LittleEndian

func (r *record) encode(b []byte) []byte {
	for _, n := range []int{int(r.order), len(r.files), len(r.tiles)} {
		b = le.AppendUint32(b, uint32(n))
	}
	for _, id := range r.files {
		b = le.AppendUint64(b, uint64(id))
	}
	for _, t := range r.tiles {
		b = t.cols.encode(t.rows.encode(b))
	}
	for _, l := range r.lists {
		head := uint32(len(l.pairs)) << 1
		if l.dropped {
			head |= 1
		}
		b = le.AppendUint32(b, head)
		for _, n := range l.pairs {
			b = le.AppendUint64(le.AppendUint32(b, uint32(n.Col)), math.Float64bits(n.Value))
		}
	}
	return b
}

func (s side) encode(b []byte) []byte {
	b = le.AppendUint32(b, uint32(len(s)))
	for _, span := range s {
		b = le.AppendUint32(le.AppendUint32(b, uint32(span.first)), uint32(span.count))
	}
	return b
}

var errMalformed = errors.New("a journal has a sparse record that makes no sense; add --overwrite to start afresh")

func decode(payload []byte) (*record, error) {
	d := decoder{rest: payload}
	r := &record{order: Order(d.upTo(int(MostSimilar)))}
	files, tiles := d.upTo(len(payload)/bytesPerFile), d.upTo(len(payload)/bytesPerTile)
	r.files, r.tiles, r.lists = make([]journal.ID, files), make([]tile, tiles), make([]list, files)
	for i := range r.files {
		r.files[i] = journal.ID(le.Uint64(d.take(8)))
	}
	for i := range r.tiles {
		r.tiles[i] = tile{d.side(files), d.side(files)}
	}
	for i := range r.lists {
		head := d.upTo(2*(len(d.rest)/bytesPerPair) + 1)
		r.lists[i] = list{make([]Neighbour, head>>1), head&1 != 0}
		for j := range r.lists[i].pairs {
			r.lists[i].pairs[j] = Neighbour{Col: int32(d.upTo(files - 1)), Value: math.Float64frombits(le.Uint64(d.take(8)))}
		}
	}
	if d.failed || len(d.rest) > 0 {
		return nil, errMalformed
	}
	return r, nil
}

// A decoder gives zeros once it has failed, so that its caller checks only once.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) take(n int) (b []byte) {
	if d.failed = d.failed || n > len(d.rest); d.failed {
		return make([]byte, n)
	}
	b, d.rest = d.rest[:n], d.rest[n:]
	return b
}

func (d *decoder) upTo(most int) int {
	n := int(le.Uint32(d.take(4)))
	if d.failed = d.failed || n > most; d.failed {
		return 0
	}
	return n
}

func (d *decoder) side(files int) side {
	s := make(side, d.upTo(len(d.rest)/bytesPerSpan))
	for i := range s {
		first := d.upTo(files)
		s[i] = span{int32(first), int32(d.upTo(files - first))}
	}
	return s
}

// with returns the side with more files at its end. It may change s.
func (s side) with(more ...span) side {
	for _, next := range more {
		if last := len(s) - 1; last >= 0 && s[last].first+s[last].count == next.first {
			s[last].count += next.count
		} else {
			s = append(s, next)
		}
	}
	return s
}

func sideOf(files []int32) (s side) {
	for _, file := range files {
		s = s.with(span{file, 1})
	}
	return s
}
