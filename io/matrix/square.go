package matrix

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// A survey is what one pass over the rows finds out about their values.
type survey struct {
	rows                  int
	left, diagonal, right contents // of the cells left of, on and right of the diagonal
	gap                   bool     // some cell on the diagonal is empty

	self    float64 // the first value on the diagonal
	uneven  bool    // some value on the diagonal differs from self
	various bool    // some value anywhere does

	// asymmetry is zero for a symmetric matrix, and needs no memory of the values: it
	// adds a 64-bit hash of each cell above the diagonal, and subtracts that of each below.
	asymmetry uint64
}

// The contents of some cells are a set of the kinds below, and 0 if all are empty.
type contents uint8

const (
	someNA contents = 1 << iota
	someZero
	someOther
)

func (c *contents) add(values []float64) {
	for i := 0; i < len(values) && *c < someOther; i++ {
		switch v := values[i]; {
		case v == 0:
			*c |= someZero
		case !math.IsNaN(v) || IsFailed(v):
			*c |= someOther
		case !isBlank(v):
			*c |= someNA
		}
	}
}

// add takes the next row, which may lack the empty cells at its end.
func (s *survey) add(row []float64) {
	i, self := s.rows, blank()
	s.rows++
	s.left.add(row[:min(i, len(row))])
	if i < len(row) {
		self = row[i]
		s.diagonal.add(row[i : i+1])
		s.right.add(row[i+1:])
	}
	if i == 0 {
		s.self = self
	}
	s.gap, s.uneven = s.gap || isBlank(self), s.uneven || !nearlyEqual(self, s.self)
	for j := 0; j < len(row) && !s.various; j++ {
		s.various = !nearlyEqual(row[j], s.self)
	}
	var sum uint64
	for j, v := range row {
		switch {
		case math.IsNaN(v):
		case j < i:
			sum -= hashCell(j, i, v)
		case j > i:
			sum += hashCell(i, j, v)
		}
	}
	s.asymmetry += sum
}

// nearlyEqual allows for another program's rounding, in float32.
func nearlyEqual(a, b float64) bool {
	return a == b || math.Abs(a-b) <= 1e-6 || math.IsNaN(a) && math.IsNaN(b)
}

func hashCell(i, j int, v float64) uint64 {
	fold := func(a, b uint64) uint64 { hi, lo := bits.Mul64(a, b); return hi ^ lo }
	place := fold(uint64(i)<<32|uint64(j), 0x9e3779b97f4a7c15)
	return fold(place^math.Float64bits(v+0), 0xd6e8feb86659fd93) // +0 drops the sign of a zero
}

// filler is what the emptier half of a square has.
func (s survey) filler() contents { return min(s.left, s.right) }

// shape says which half of a square holds the values. The other may be empty,
// or all NA or all zero as R and NumPy leave it, though one such cell proves nothing.
func (s survey) shape(o Options) shape {
	switch filler := s.filler(); {
	case o.Layout == squareLayout || s.left == s.right || filler >= someOther:
		return full
	case o.Layout == triangleLayout:
	case filler == 0:
		if s.diagonal != 0 && s.gap {
			return full
		}
	case o.AsWritten || s.rows < 3 || filler == someNA|someZero || max(s.left, s.right) < someOther:
		return full
	}
	switch withDiagonal := s.diagonal != 0 && s.diagonal != s.filler(); {
	case s.left > s.right && withDiagonal:
		return lowerAndDiagonal
	case s.left > s.right:
		return lower
	case withDiagonal:
		return upperAndDiagonal
	}
	return upper
}

// surveySquare reads all the rows for useSquare.
func (r *Reader) surveySquare() error {
	var s survey
	for range r.Layout.Rows {
		row, err := r.Next()
		if err != nil {
			return err
		}
		s.add(row)
	}
	r.Rewind()
	return r.useSquare(s)
}

// useSquare finds out whether whole rows are symmetric, or makes them so from one half.
func (r *Reader) useSquare(s survey) error {
	stored := s.shape(r.options)
	if stored == full {
		if r.Layout.Symmetric = s.asymmetry == 0; !r.Layout.Symmetric && r.options.Layout == triangleLayout {
			return errors.New("the matrix has different values above and below the diagonal, so it is not a triangle; leave out --layout")
		}
		return nil
	}
	if s.filler() != 0 && r.options.Layout == "" {
		side := map[bool]string{true: "above", false: "below"}[s.left > s.right]
		filler := map[contents]string{someNA: "NA", someZero: "0"}[s.filler()]
		r.note("every value %s the diagonal is %s, so the other half is read as a triangle; --layout square keeps them", side, filler)
	}
	return r.useTriangle(stored)
}

// useTriangle copies the stored part of each row to a spool, where columns can be read too.
func (r *Reader) useTriangle(stored shape) error {
	n := len(r.Layout.Rows)
	spool, err := r.spoolRows(r.rows, indices(n), stored, n)
	if err != nil {
		return err
	}
	return r.useGrid(spooledGrid(spool, stored, n, n))
}

// useRectangle refuses one set of files against another, if the user expects a triangle.
func (r *Reader) useRectangle() error {
	if r.options.Layout == triangleLayout {
		return fmt.Errorf("the table is not a triangle, since %s", r.Layout.WhyNotSquare())
	}
	return nil
}
