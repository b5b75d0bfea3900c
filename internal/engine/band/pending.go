package band

import (
	"slices"

	"allpairs/internal/engine/store"
)

// pending holds pieces until their band comes. When they fill its memory, it
// moves them all to scratch, a stretch for each band.
type pending struct {
	pieces  [][]byte        // by band
	spilled [][]*store.Blob // by band
	size    int64
	limit   int64
	store   *store.Store
}

func newPending(bands int, scratch string, memory int64) *pending {
	return &pending{pieces: make([][]byte, bands), spilled: make([][]*store.Blob, bands), limit: memory, store: store.New(scratch, 0)}
}

func (p *pending) add(band int, appendPieces func([]byte) []byte) error {
	p.size -= int64(cap(p.pieces[band]))
	p.pieces[band] = appendPieces(p.pieces[band])
	if p.size += int64(cap(p.pieces[band])); p.size <= p.limit {
		return nil
	}
	for band, pieces := range p.pieces {
		if len(pieces) == 0 {
			continue
		}
		blob, err := p.store.Lane().Reserve(int64(len(pieces)))
		if err == nil {
			_, err = blob.WriteAt(pieces, 0)
		}
		if err != nil {
			return err
		}
		p.pieces[band], p.spilled[band] = nil, append(p.spilled[band], blob)
	}
	p.size = 0
	return nil
}

// drain appends a band's pieces to b, and forgets them.
func (p *pending) drain(b []byte, band int) ([]byte, error) {
	for _, blob := range p.spilled[band] {
		start := len(b)
		b = slices.Grow(b, int(blob.Size))[:start+int(blob.Size)]
		if _, err := blob.ReadAt(b[start:], 0); err != nil {
			return nil, err
		}
	}
	b = append(b, p.pieces[band]...)
	p.size -= int64(cap(p.pieces[band]))
	p.pieces[band], p.spilled[band] = nil, nil
	return b, nil
}
