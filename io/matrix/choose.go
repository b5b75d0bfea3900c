package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Options say what a file's contents may leave in doubt. With none, a file is
// read in the one layout that fits it.
type Options struct {
	// Layout is "square" for a table whose every cell counts, even a rectangle;
	// "triangle" for one half of a symmetric table; or "pairs" for a list.
	Layout string

	// Columns has the two labels and the value of a list of pairs, each as a
	// heading or as a number from 1.
	Columns []string

	// AsWritten says that a Sink wrote the file. So a half that has only zeros or
	// NA means just that, and rows and columns with different labels are different files.
	AsWritten bool

	// Pipe, if not nil, gives the bytes of a pipe that the caller has opened already.
	Pipe io.Reader
}

const (
	squareLayout   = "square"
	triangleLayout = "triangle"
	pairsLayout    = "pairs"
)

func (o Options) check() error {
	switch {
	case !slices.Contains([]string{"", squareLayout, triangleLayout, pairsLayout}, o.Layout):
		return fmt.Errorf("--layout is square, triangle or pairs, not %q", o.Layout)
	case o.Columns == nil:
		return nil
	case o.wantsTable():
		return fmt.Errorf("--columns is for a list of pairs, and not for --layout %s", o.Layout)
	case len(o.Columns) != 3 || slices.Contains(o.Columns, ""):
		return errors.New("--columns needs three columns, by heading or by number: A,B,VALUE")
	}
	return nil
}

func (o Options) wantsTable() bool { return o.Layout == squareLayout || o.Layout == triangleLayout }
func (o Options) wantsPairs() bool { return o.Layout == pairsLayout || o.Columns != nil }

// A fit is the outcome of testing one layout against a whole text.
type fit struct {
	grade grade
	use   func() error // has the Reader give the rows, unless the grade is unfit
	err   error        // why it is unfit, if some line is to blame
}

// A grade says how well a layout fits.
type grade int

const (
	unfit     grade = iota
	possible        // every line can be read in this way
	requested       // and more suggests it, among the layouts that the user asked for
	confirmed       // the labels or the values are as only this layout would have them
)

// bestFit tests layouts in turn, until one is confirmed. The first wins a tie.
func bestFit[Candidate any](candidates []Candidate, test func(Candidate) fit) (best fit) {
	for _, c := range candidates {
		if f := test(c); f.grade > best.grade || best.grade == unfit && best.err == nil {
			best = f
		}
		if best.grade == confirmed {
			break
		}
	}
	return best
}

// openDelimited reads cells as a table or as a list of pairs. The first lines
// only suggest layouts. Each is then tested against the whole text, in a pass
// that ends at the first line against it, so that a large file is seldom read more than once.
func (r *Reader) openDelimited(lines sample) error {
	var asTable, asPairs fit
	if !r.options.wantsPairs() {
		asTable = bestFit(lines.tables(), r.testTable)
	}
	if r.options.AsWritten && asTable.grade != unfit && lines[0].cells[0] == "" {
		return asTable.use() // of our files, only a table begins with an empty cell
	}
	const widestList = 100 // spares a large rectangle a second pass
	if !r.options.wantsTable() && asTable.grade != confirmed && (asTable.grade == unfit || lines.widest() <= widestList) {
		lists, err := lines.pairLists(r.options.Columns)
		if err != nil {
			return err
		}
		asPairs = bestFit(lists, r.testPairs)
	}
	switch {
	case asTable.grade > asPairs.grade:
		return asTable.use()
	case asPairs.grade > asTable.grade:
		return asPairs.use()
	case asTable.grade != unfit:
		return errors.New("the layout is ambiguous: the file may be a list of pairs whose labels are numbers, or a table; say which with --layout pairs or --layout square")
	case r.options.wantsPairs() || lines.looksLikeList():
		return cmp.Or(asPairs.err, asTable.err)
	}
	return asTable.err
}

var errNotMatrix = errors.New("this is not a matrix: none of its first lines is a label followed by numbers; if it is a list of pairs, name its columns with --columns A,B,VALUE")

// recogniseText tells PHYLIP from delimited text, and returns how to open the file.
func (r *Reader) recogniseText() (open func() error, err error) {
	s := r.scan(' ')
	if !s.nextLine() {
		return nil, cmp.Or(s.err, errors.New("the file is empty"))
	}
	if s.rest[0] != '#' || s.nextContent() {
		if p, ok := countLine(string(s.rest)); ok && !r.options.wantsPairs() && !r.isOneColumn() {
			return func() error { return r.openPHYLIP(p) }, nil
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	// In this order, since a table with semicolons may have commas in its numbers.
	for _, separator := range []byte("\t;,| ") {
		if lines := r.sample(separator); lines.hasValues(r.options.Columns) {
			return func() error { return r.openDelimited(lines) }, nil
		}
	}
	if columns := r.options.Columns; columns != nil {
		return nil, fmt.Errorf("none of the first lines has three columns, with a number in column %s; check --columns %s", columns[2], strings.Join(columns, ","))
	}
	return nil, errNotMatrix
}
