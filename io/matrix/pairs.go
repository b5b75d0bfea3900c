package matrix

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"
)

// pairsStart says whether most lines are pairs, and after which line the list
// begins. Labels that are numbers make that ambiguous, unless the file has the
// name that we give such lists.
func (s sample) pairsStart(named bool) (after int, ok bool) {
	first := s[0].cells
	if first[0] == "" { // the corner of a table
		return 0, false
	}
	after = s[0].number - 1
	headed := len(s) > 1 && len(first) == 3 && isHeading(first[2])
	if headed {
		after, s = s[0].number, s[1:]
	}
	withNames, decimal := 0, !headed
	for _, line := range s {
		cells := line.cells
		if line.isPair() && (named || cells[1] != "" && !isValue(cells[1])) {
			withNames++
		}
		decimal = decimal && len(cells) == 3 && isDecimal(cells[2]) && !isDecimal(cells[1])
	}
	// A table with a column of names beside its labels has a longer heading.
	return after, decimal || 2*withNames > len(s) && (len(first) <= 3 || isValue(first[2]))
}

// isHeading tells a word such as "distance" from a damaged value.
func isHeading(cell string) bool {
	return !isValue(cell) && strings.IndexFunc(cell, unicode.IsLetter) == 0 && !strings.ContainsFunc(cell, unicode.IsDigit)
}

// eachPair calls do for every pair of a list. It ignores columns after the third, as mash and fastANI have.
func eachPair(s *scanner, after int, do func(a, b string, v float64)) error {
	for s.nextLine() {
		if s.line <= after {
			continue
		}
		a, b := s.label(), s.label()
		if a == "" || b == "" || !s.hasCell() {
			if !strings.HasPrefix(a, "#") {
				s.fail("a pair needs two labels and a value")
			}
		} else if v, ok := s.value(); ok {
			if isBlank(v) {
				v = math.NaN()
			}
			do(a, b, v)
		}
	}
	return s.finish()
}

// A labelSet numbers labels in the order in which they come.
type labelSet struct {
	list []string
	at   map[string]int
}

func (s *labelSet) add(label string) {
	if _, known := s.at[label]; !known {
		if s.at == nil {
			s.at = map[string]int{}
		}
		s.at[label], s.list = len(s.list), append(s.list, label)
	}
}

func (r *Reader) openPairs(separator byte, after int) error {
	var rows, cols, all labelSet
	count, hasSelf := 0, false
	err := eachPair(r.scan(separator), after, func(a, b string, _ float64) {
		rows.add(a)
		cols.add(b)
		all.add(a)
		all.add(b)
		count, hasSelf = count+1, hasSelf || a == b
	})
	if err != nil {
		return err
	}
	// Every first label with every second one is one set against another.
	if count > 1 && count == len(rows.list)*len(cols.list) && sameFiles(rows.list, cols.list) == nil {
		r.Layout = Layout{Rows: rows.list, Cols: cols.list}
	} else {
		r.Layout, rows, cols = Layout{Rows: all.list}, all, all
		r.NoDiagonal = !hasSelf
	}

	spool, cells, err := r.mapBlanks(len(rows.list), len(cols.list))
	if err != nil {
		return err
	}
	defer unix.Munmap(cells.bytes)
	scan := r.scan(separator)
	err = eachPair(scan, after, func(a, b string, v float64) {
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
			r.Notes = append(r.Notes, fmt.Sprintf("the list lacks %d pairs, which are read as NA", missing))
		}
	}
	return r.useGrid(spooledGrid(spool, full, len(rows.list), len(cols.list)))
}

// mappedCells is a spool that can be filled in any order.
type mappedCells struct {
	bytes []byte
	cols  int
}

func (r *Reader) mapBlanks(rows, cols int) (*os.File, mappedCells, error) {
	const most = 1 << 32
	if rows*cols > most {
		return nil, mappedCells{}, fmt.Errorf("a list of pairs may make a matrix of at most %d cells, not %d by %d; use a table or npy", most, rows, cols)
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
