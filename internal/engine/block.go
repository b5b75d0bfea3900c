package engine

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"allpairs/internal/engine/blob"
	"allpairs/placement"
)

// A Block is the work of one call to Compare. See spmd.Block.
type Block struct {
	Items   []Item
	Tiles   []*Tile
	Memory  int64
	Threads int
	Split   func(parts int, do func(thread, part int) error) error
}

// An Item is what Prepare wrote for one file: for CVTree, its composition vector.
type Item struct {
	Label string
	Blob  *blob.Blob
}

// Size is the item's length in bytes.
func (it Item) Size() int64 { return it.Blob.Size }

// Slice is as for spmd.Item.
func (it Item) Slice(off int64, n int, buf *[]byte) ([]byte, error) {
	if !it.Blob.OnDisk() {
		return it.Blob.Data[off : off+int64(n) : it.Blob.Size], nil
	}
	if cap(*buf) < n {
		*buf = make([]byte, n)
	}
	b := (*buf)[:n]
	if _, err := io.ReadFull(io.NewSectionReader(it.Blob, off, int64(n)), b); err != nil {
		return nil, fmt.Errorf("reading %s from scratch: %w", it.Label, err)
	}
	return b, nil
}

// A Tile is some pairs of a block's items, and the kernel's answers for them.
type Tile struct {
	placement.Tile
	Values []float64 // in the order of EachPair

	// For a Slicer. Each tile is the Own of one rank of a team, which saves its values.
	Sums []int64
	Own  bool

	mu       sync.Mutex
	Failures map[int]error // by position in Values
}

// unset fills a tile until the kernel does. It is a NaN that no arithmetic gives.
const unset = 0x7ff8_0000_756e_7374

// NewTile returns a tile whose values are all unset.
func NewTile(pairs placement.Tile) *Tile {
	return &Tile{Tile: pairs, Values: slices.Repeat([]float64{math.Float64frombits(unset)}, int(pairs.Pairs()))}
}

// Index returns the position of a pair in Values and in Sums.
func (t *Tile) Index(row, col int) int {
	r := row - t.Rows.Lo
	at := r*t.Cols.Len() + col - t.Cols.Lo
	if t.Triangle {
		at -= (r + 1) * (r + 2) / 2
	}
	return at
}

// IsUnset reports whether the kernel has left a value as NewTile made it.
func IsUnset(value float64) bool { return math.Float64bits(value) == unset }

// Fail records why a pair has no value. It is safe for concurrent use.
func (t *Tile) Fail(at int, cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Failures == nil {
		t.Failures = map[int]error{}
	}
	t.Failures[at] = cause
}

// EachPair yields the row and column of each pair of a tile, row by row.
func EachPair(t placement.Tile) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for row := t.Rows.Lo; row < t.Rows.Hi; row++ {
			first := t.Cols.Lo
			if t.Triangle {
				first = row + 1
			}
			for col := first; col < t.Cols.Hi; col++ {
				if !yield(row, col) {
					return
				}
			}
		}
	}
}
