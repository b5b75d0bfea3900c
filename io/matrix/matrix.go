// Package matrix writes and reads labelled matrices, a row at a time, so that
// none has to fit in memory.
//
// NaN is "no value". A file gets its final name only once it is complete. Labels
// are never formulas to a spreadsheet, and come back from Open as they were
// written, except that PHYLIP has no white space in a name.
//
// Open tests each possible layout against the whole table. It is a square if its
// rows and columns have the same labels, even as R alters them; if it has labels
// on one side only, and symmetry or a constant diagonal; or if it has other labels,
// and both. Any other table is one set of files against another.
//
// The package is exported for allpairs's own use and keeps working, but package
// spmd is the supported API.
package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"allpairs/internal/sys/npy"
)

// Layout describes a matrix apart from its values: its labels and its symmetry.
type Layout struct {
	Rows []string
	Cols []string // nil if they are the same files as Rows

	// Symmetric says that row i, column j equals row j, column i. It implies nil Cols.
	Symmetric bool

	// KeepTiny has the text formats write a value below 1e-5 with an exponent,
	// if ten decimals would change it. It is for values whose smallness is not
	// mere rounding, such as another program's p-values.
	KeepTiny bool
}

// Columns returns the labels of the columns, whatever the shape.
func (l Layout) Columns() []string {
	if l.Cols == nil {
		return l.Rows
	}
	return l.Cols
}

// pairs counts the cells that compare two files, each pair of a symmetric matrix once.
func (l Layout) pairs() int64 {
	rows := int64(len(l.Rows))
	switch {
	case l.Cols != nil:
		return rows * int64(len(l.Cols))
	case l.Symmetric:
		return rows * (rows - 1) / 2
	}
	return rows * (rows - 1)
}

// A Format is a way to store a matrix.
type Format string

// The formats.
const (
	TSV    Format = "tsv"    // a labelled table
	PHYLIP Format = "phylip" // square, with names of any length
	NPY    Format = "npy"    // NumPy: condensed if symmetric, else two-dimensional
	Pairs  Format = "pairs"  // two labels and a value on each line
)

// PartialFile is the table that stands in for the matrix while some pairs have failed.
const PartialFile = "matrix.partial.tsv"

const labelsFile = "labels.txt"

func allFormats() []Format { return []Format{TSV, PHYLIP, NPY, Pairs} }

// ParseFormats reads a list such as "tsv,npy".
func ParseFormats(list string) ([]Format, error) {
	var formats []Format
	for name := range strings.SplitSeq(list, ",") {
		f := Format(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(allFormats(), f) {
			return nil, unknownFormat(name)
		}
		if !slices.Contains(formats, f) {
			formats = append(formats, f)
		}
	}
	return formats, nil
}

func unknownFormat(name string) error {
	return fmt.Errorf("there is no format %q; choose from tsv, phylip, npy and pairs", name)
}

// Files names what the format puts in a folder, the values first.
func (f Format) Files() []string {
	switch f {
	case NPY:
		return []string{"matrix.npy", labelsFile}
	case Pairs:
		return []string{"pairs.tsv"}
	}
	return []string{"matrix." + string(f)}
}

// Check says why the format cannot hold a matrix, if it cannot.
func (f Format) Check(l Layout) error {
	switch {
	case !slices.Contains(allFormats(), f):
		return unknownFormat(string(f))
	case len(l.Rows) == 0 || len(l.Columns()) == 0:
		return errors.New("the matrix is empty")
	case l.Cols != nil && l.Symmetric:
		return errors.New("a symmetric matrix cannot have columns of its own")
	case l.Cols != nil && f == PHYLIP:
		return errors.New("PHYLIP cannot hold one set of files against another; choose tsv, npy or pairs")
	}
	return nil
}

// Size is about how many bytes the format takes, for values below ten.
func (f Format) Size(l Layout) int64 {
	rows, cols := int64(len(l.Rows)), int64(len(l.Columns()))
	rowLabels, colLabels := labelBytes(l.Rows), labelBytes(l.Columns())
	switch {
	case f == Pairs:
		return l.pairs() * (rowLabels/max(rows, 1) + colLabels/max(cols, 1) + plainWidth + 3)
	case f == NPY && l.Symmetric:
		return (l.pairs()+rows)*8 + rowLabels + 2*npy.HeaderSize
	case f == NPY:
		return rows*cols*8 + rowLabels + colLabels + npy.HeaderSize
	}
	return rows*cols*(plainWidth+1) + rowLabels + colLabels + rows*phylipName
}

func labelBytes(labels []string) (n int64) {
	for _, label := range labels {
		n += int64(len(label)) + 1
	}
	return n
}

// NeedsLower says whether the format's sink looks left of the diagonal of a
// symmetric matrix. All sinks look at the diagonal.
func (f Format) NeedsLower() bool { return f == TSV || f == PHYLIP }

const failedBits = 0x7ff8_0000_0000_fa11

// Failed returns the NaN that marks a pair whose comparison failed.
func Failed() float64 { return math.Float64frombits(failedBits) }

// IsFailed tells Failed from every other value, NaN included.
func IsFailed(v float64) bool { return math.Float64bits(v) == failedBits }

// WhyNotSquare names a label that only the rows or only the columns have.
func (l Layout) WhyNotSquare() string {
	if only := lacking(l.Columns(), l.Rows); only != nil {
		return fmt.Sprintf("%q has a row and no column", only[0])
	}
	if only := lacking(l.Rows, l.Columns()); only != nil {
		return fmt.Sprintf("%q has a column and no row", only[0])
	}
	return "its columns are a set of their own"
}

// lacking returns the labels that are not in side.
func lacking(side, labels []string) (absent []string) {
	at, _ := positions(side, "")
	for _, label := range labels {
		if _, ok := at[label]; !ok {
			absent = append(absent, label)
		}
	}
	return absent
}

// checkLabels refuses duplicate labels among the rows or among the columns.
func (l Layout) checkLabels() error {
	_, rowErr := positions(l.Rows, "rows")
	_, colErr := positions(l.Cols, "columns")
	return cmp.Or(rowErr, colErr)
}
