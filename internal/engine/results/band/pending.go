package band

import (
	"slices"

	"allpairs/internal/engine/blob"
)

// pending holds pieces until their band comes. When they fill its memory, it
// moves them all to scratch, a stretch for each band, as long as that has room.
type pending struct {
	pieces  [][]byte       // by band
	spilled [][]*blob.Blob // by band
	size    int64
	limit   int64
	room    int64 // that is left on scratch
	arena   *blob.Arena
}

func newPending(bands int, scratch string, memory, room int64) *pending {
	return &pending{pieces: make([][]byte, bands), spilled: make([][]*blob.Blob, bands), limit: memory, room: room, arena: blob.NewArena(scratch, 0)}
}

// full reports whether no more should be added until some bands are drained.
func (p *pending) full() bool { return p.size > p.limit }

func (p *pending) add(band int, appendPieces func([]byte) []byte) error {
	p.size -= int64(cap(p.pieces[band]))
	p.pieces[band] = appendPieces(p.pieces[band])
	if p.size += int64(cap(p.pieces[band])); !p.full() || p.size > p.room {
		return nil
	}
	for band, pieces := range p.pieces {
		if len(pieces) == 0 {
			continue
		}
		spill, err := p.arena.NewWriter().Reserve(int64(len(pieces)))
		if err == nil {
			_, err = spill.WriteAt(pieces, 0)
		}
		if err != nil {
			return err
		}
		p.pieces[band], p.spilled[band] = nil, append(p.spilled[band], spill)
	}
	p.room, p.size = p.room-p.size, 0
	return nil
}

// drain appends a band's pieces to b, and forgets them.
func (p *pending) drain(b []byte, band int) ([]byte, error) {
	for _, spill := range p.spilled[band] {
		start := len(b)
		b = slices.Grow(b, int(spill.Size))[:start+int(spill.Size)]
		if _, err := spill.ReadAt(b[start:], 0); err != nil {
			return nil, err
		}
	}
	b = append(b, p.pieces[band]...)
	p.size -= int64(cap(p.pieces[band]))
	p.pieces[band], p.spilled[band] = nil, nil
	return b, nil
}
