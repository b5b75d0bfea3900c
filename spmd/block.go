package spmd

import (
	"cmp"
	"fmt"
	"iter"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/placement"
)

// A Block is the work of one call to Compare: some pairs among some items.
type Block struct {
	Items []Item
	Tiles []*Tile // over positions in Items; no pair is in two of them

	// Memory is about how many bytes the call may use, on all its threads.
	Memory int64

	// Threads is how many parts Split runs at once.
	Threads int

	split func(parts int, do func(thread, part int) error) error
}

// Split calls do once for each part from 0 up to parts, starting them in order
// on the threads that the block has, and returns the first error. Calls that
// overlap have different thread numbers, all below b.Threads.
func (b *Block) Split(parts int, do func(thread, part int) error) error {
	return b.split(parts, do)
}

// A Span is the half-open range of positions from Lo up to Hi.
type Span = placement.Span

// A Tile is the pairs of each row with each column. Either the two spans are
// apart, or they are equal and the tile is a Triangle: only row < column.
type Tile struct {
	Rows, Cols Span
	Triangle   bool

	answers *engine.Tile
}

// Pairs yields the row and column of each pair, row by row.
func (t *Tile) Pairs() iter.Seq2[int, int] {
	return engine.EachPair(placement.Tile{Rows: t.Rows, Cols: t.Cols, Triangle: t.Triangle})
}

// Set records a pair's value. NaN is "no value", which is a result too.
// Threads may set different pairs at once.
func (t *Tile) Set(row, col int, value float64) {
	t.answers.Values[t.index(row, col)] = value
}

// Fail records why a pair has no result. The job continues, ends with status 1,
// and tries the pair again when it is run again.
func (t *Tile) Fail(row, col int, cause error) {
	t.answers.Fail(t.index(row, col), cause)
}

func (t *Tile) index(row, col int) int {
	if row < t.Rows.Lo || row >= t.Rows.Hi || col < t.Cols.Lo || col >= t.Cols.Hi || t.Triangle && col <= row {
		panic(fmt.Sprintf("spmd: pair %d, %d is not in the tile", row, col))
	}
	return t.answers.Index(row, col)
}

// An Item is what Prepare wrote for one file, in memory or on scratch. It and
// its bytes must not be used after the call that it was given to.
type Item struct {
	Label string

	blob *blob.Blob // if it is in memory, it starts on a 64-byte boundary
}

// empty stands in for the blob of a zero Item.
var empty blob.Blob

// Size is the item's length in bytes.
func (it Item) Size() int64 { return cmp.Or(it.blob, &empty).Size }

// Bytes returns the whole item. The caller must not change it.
func (it Item) Bytes() ([]byte, error) { return it.Slice(0, int(it.Size()), new([]byte)) }

// Slice returns n bytes from offset off. An item in memory is not copied; one
// on scratch is read into *buf, which grows to fit.
func (it Item) Slice(off int64, n int, buf *[]byte) ([]byte, error) {
	return engine.Item{Label: it.Label, Blob: cmp.Or(it.blob, &empty)}.Slice(off, n, buf)
}
