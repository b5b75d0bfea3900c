package matrix

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// usePairs has the Reader give the rows of a list, from a spool.
func (r *Reader) usePairs(l *surveyedList) error {
	rows, cols := l.rows, l.cols
	if r.Layout = (Layout{Rows: rows.list, Cols: cols.list}); !l.isRectangle() {
		r.Layout, rows, cols = Layout{Rows: l.all.list}, l.all, l.all
		r.NoDiagonal = l.selves == 0
	}
	if l.header == pandasHeader {
		r.note("line %d is read as a header, as pandas writes one; if it is a pair, give --columns %d,%d,%d", l.first.number, l.columns[0]+1, l.columns[1]+1, l.columns[2]+1)
	}
	if l.headed() {
		if r.Heading = l.heading(2); l.width > l.columns[2]+1 && r.options.Columns == nil {
			r.note("the values are those under %q; --columns chooses others", r.Heading)
		}
	}

	spool, cells, err := r.mapBlanks(len(rows.list), len(cols.list))
	if err != nil {
		return err
	}
	defer unix.Munmap(cells.bytes)
	scan := r.scan(l.first.separator)
	err = l.eachPair(scan, func(a, b string, v float64, _ []byte) {
		i, j := rows.at[a], cols.at[b]
		if old := cells.get(i, j); !isBlank(old) && math.Float64bits(old) != math.Float64bits(v) {
			scan.fail("%q and %q have had another value already", a, b)
		}
		cells.set(i, j, v)
	})
	if err != nil {
		return err
	}
	if r.Layout.Cols == nil {
		if missing := cells.complete(); missing > 0 {
			r.note("the list lacks %d pairs, which are read as NA", missing)
		}
	}
	return r.useGrid(spooledGrid(spool, full, len(rows.list), len(cols.list)))
}

func tooManyCells(rows, cols int) error {
	return fmt.Errorf("a list of pairs may make a matrix of at most %d cells, not %d by %d; use a table or npy", mostPairCells, rows, cols)
}

// mappedCells is a spool that can be filled in any order.
type mappedCells struct {
	bytes []byte
	cols  int
}

func (r *Reader) mapBlanks(rows, cols int) (*os.File, mappedCells, error) {
	if rows*cols > mostPairCells {
		return nil, mappedCells{}, tooManyCells(rows, cols)
	}
	// Writing every cell now makes a full disk an error, where the mapping would crash.
	blanks := slices.Repeat([]float64{blank()}, cols)
	spool, err := r.spoolRows(func(int, bool) ([]float64, error) { return blanks, nil }, indices(rows), full, cols)
	if err != nil {
		return nil, mappedCells{}, err
	}
	b, err := unix.Mmap(int(spool.Fd()), 0, 8*rows*cols, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return spool, mappedCells{b, cols}, spoolError(err)
}

func (m mappedCells) get(i, j int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(m.bytes[8*(i*m.cols+j):]))
}

func (m mappedCells) set(i, j int, v float64) {
	binary.LittleEndian.PutUint64(m.bytes[8*(i*m.cols+j):], math.Float64bits(v))
}

// complete gives a square its diagonal and, unless some pair has a different
// value each way, its other half. It counts the pairs that still have no value.
func (m mappedCells) complete() (missing int64) {
	ordered := false
	for i := range m.cols {
		if isBlank(m.get(i, i)) {
			m.set(i, i, 0)
		}
		for j := i + 1; j < m.cols && !ordered; j++ {
			there, back := m.get(i, j), m.get(j, i)
			ordered = !isBlank(there) && !isBlank(back) && math.Float64bits(there) != math.Float64bits(back)
		}
	}
	for i := range m.cols {
		for j := range m.cols {
			switch {
			case !isBlank(m.get(i, j)):
			case !ordered && !isBlank(m.get(j, i)):
				m.set(i, j, m.get(j, i))
			case ordered || i < j:
				missing++
			}
		}
	}
	return missing
}
