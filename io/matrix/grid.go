package matrix

import (
	"io"
	"slices"

	"allpairs/internal/sys/npy"
)

// A shape says which cells of a matrix are stored, row by row.
type shape int

const (
	full  shape = iota
	lower       // left of the diagonal
	upper
	lowerAndDiagonal
	upperAndDiagonal
	transposed // full, but column by column
)

// span returns the columns that row i stores, out of n.
func (s shape) span(i, n int) (lo, hi int) {
	switch s {
	case lower:
		return 0, i
	case upper:
		return i + 1, n
	case lowerAndDiagonal:
		return 0, i + 1
	case upperAndDiagonal:
		return i, n
	}
	return 0, n
}

// start counts the values that are stored before row i.
func (s shape) start(i, n int) int64 {
	lo, hi := s.span(0, n)
	lastLo, lastHi := s.span(i-1, n)
	return int64(i) * int64(hi-lo+lastHi-lastLo) / 2
}

// A grid gives the rows of a binary matrix. The cells that a row does not store
// come from the column of the same index, read for a band of rows at once.
type grid struct {
	file       io.ReaderAt
	offset     int64
	element    npy.Type
	shape      shape
	rows, cols int
	diagonal   []float64 // for a shape with none; nil is zeros

	band           []float64
	bandLo, bandHi int
	values         []float64
	bytes          []byte
}

func spooledGrid(spool io.ReaderAt, stored shape, rows, cols int) *grid {
	return &grid{file: spool, element: npy.Float64, shape: stored, rows: rows, cols: cols}
}

// bandRows aims at reads of 2 KiB, within 16 to 256 MiB for the band.
func bandRows(cols int) int { return max(1, min(max(256, 2<<20/cols), 32<<20/cols)) }

func (g *grid) row(i int, skipLower bool) ([]float64, error) {
	var row []float64
	if g.shape == full || skipLower && (g.shape == upper || g.shape == upperAndDiagonal) {
		g.values = slices.Grow(g.values[:0], g.cols)[:g.cols]
		row = g.values
	} else {
		if i < g.bandLo || i >= g.bandHi {
			if err := g.readBand(i); err != nil {
				return nil, err
			}
		}
		row = g.band[(i-g.bandLo)*g.cols:][:g.cols]
	}
	switch g.shape {
	case transposed:
		return row, nil
	case lower, upper:
		if row[i] = 0; g.diagonal != nil {
			row[i] = g.diagonal[i]
		}
	}
	lo, hi := g.shape.span(i, g.cols)
	return row, g.read(row[lo:hi], g.shape.start(i, g.cols))
}

// readBand fills a band of rows with what is stored in those columns.
func (g *grid) readBand(first int) error {
	height := min(bandRows(g.cols), g.rows-first)
	g.bandLo, g.bandHi = first, first+height
	g.band = slices.Grow(g.band[:0], height*g.cols)[:height*g.cols]
	g.values = slices.Grow(g.values[:0], height)
	for j := range g.cols {
		stored, end := g.shape.span(j, g.rows)
		lo, hi := max(stored, g.bandLo), min(end, g.bandHi)
		if lo >= hi {
			continue
		}
		column := g.values[:hi-lo]
		if err := g.read(column, g.shape.start(j, g.rows)+int64(lo-stored)); err != nil {
			return err
		}
		for k, v := range column {
			g.band[(lo-first+k)*g.cols+j] = v
		}
	}
	return nil
}

func (g *grid) read(values []float64, at int64) error {
	size := len(values) * g.element.Size
	g.bytes = slices.Grow(g.bytes[:0], size)[:size]
	if n, err := g.file.ReadAt(g.bytes, g.offset+at*int64(g.element.Size)); n < size {
		if err == io.EOF {
			return errChanged
		}
		return err
	}
	g.element.Decode(values, g.bytes)
	return nil
}

// useGrid takes the rows from g, and finds out whether they are symmetric.
func (r *Reader) useGrid(g *grid) error {
	r.rows = g.row
	if (g.shape == lower || g.shape == upper) && g.diagonal == nil {
		r.NoDiagonal = true
	}
	switch {
	case r.Layout.Cols != nil:
		return r.useRectangle()
	case g.shape == full || g.shape == transposed:
		return r.surveySquare()
	}
	r.Layout.Symmetric = true
	return nil
}
