package sets

import (
	"math/bits"
	"slices"
	"sync"

	"allpairs/cvtree/internal/sets/popcount"
	"allpairs/internal/sys/isa"
	"allpairs/placement"
)

// A worker sums a subblock's pairs over one batch after another. It finds how many
// sets hold each key of a batch, and then treats the key by that number:
//
//	one      it adds nothing
//	a few    each holder adds to its sums with the earlier ones, from a list
//	many     it gets a column, with a bit for each set
//
// The columns of several batches are then counted by AND and popcount. A context
// whose holders have different centres has a column, and one more for each centre:
//
//	shared    = columns of uniform keys + columns of varying keys
//	differing = columns of varying keys - columns of their centres
type worker struct {
	count   popcount.Func
	cursors []cursor
	shift   uint64 // from a member to its key
	many    uint32

	sums   []int64  // the sum of sets a and b, for b < a, is at rows[a] + b
	rows   []int    // each has room for whole panels, of 64 sets
	wanted []uint32 // by set: the panels that hold any earlier set that it is paired with

	members []uint64
	ends    []int // set i has the members up to ends[i]
	keys    keyTable
	holders []uint32 // the lists: a set above a centre
	row     []uint64 // one set's bits, for the columns of the batch
	columns [classes]columns
}

// The classes of column, and what a bit that two sets share adds to their sum.
const (
	uniform = iota
	varying
	centres
	classes
)

var weights = [classes]Sum{uniform: 1, varying: 1 + differs, centres: -differs}

// columns holds bits until they are counted.
type columns struct {
	panels [][]popcount.Words // by panel, and then by 64 columns
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func (w *worker) start(set isa.Set, sub *subblock) {
	n, size := len(sub.sets), 0
	w.shift, w.rows, w.wanted = uint64(sub.sets[0].CentreBits), w.rows[:0], zeroed(w.wanted, n)
	w.cursors = append(w.cursors[:cap(w.cursors)], make([]cursor, max(0, n-cap(w.cursors)))...)[:n]
	for a, s := range sub.sets {
		w.cursors[a].reset(s)
		w.rows, size = append(w.rows, size), size+(a+lanes-1)/lanes*lanes
	}
	w.sums = zeroed(w.sums, size)
	for class := range w.columns {
		c := &w.columns[class]
		c.panels = append(c.panels[:cap(c.panels)], make([][]popcount.Words, mostSets/lanes-min(cap(c.panels), mostSets/lanes))...)[:(n+lanes-1)/lanes]
		for panel := range c.panels {
			c.panels[panel] = c.panels[panel][:0]
		}
	}

	sub.eachStrip(func(_, _ int, cols placement.Span, a, first int) {
		for b := first; b < first+cols.Len(); b++ {
			w.wanted[max(a, b)] |= 1 << (min(a, b) / lanes)
		}
	})
	var calls int
	for _, panels := range w.wanted {
		calls += bits.OnesCount32(panels)
	}
	// A list costs about a cycle for each pair of holders, and a mispredicted branch for each holder.
	var cycles float64
	w.count, cycles = popcount.For(set)
	for w.many = 2; float64(w.many*w.many/2+15*w.many) < float64(calls)*cycles/64; {
		w.many++
	}
}

func (w *worker) release() {
	for i := range w.cursors {
		w.cursors[i].reset(nil)
	}
	workers.Put(w)
}

// add takes in one batch.
func (w *worker) add(ranges []keyRange) (err error) {
	w.members, w.ends = w.members[:0], w.ends[:0]
	for i := range w.cursors {
		for _, r := range ranges {
			if w.members, err = w.cursors[i].appendRange(w.members, r.lo, r.hi); err != nil {
				return err
			}
		}
		w.ends = append(w.ends, len(w.members))
	}
	w.keys.fill(w.members, w.shift)
	words := w.assignColumns()
	start := 0
	for a, end := range w.ends {
		w.row = zeroed(w.row, words[classes])
		w.addSet(a, w.members[start:end], w.keys.slotOf[start:end])
		for class := range w.columns {
			w.columns[class].store(a, w.row[words[class]:words[class+1]])
		}
		start = end
	}
	const enough = 48 // words, to be worth a pass over the sums; a panel of them stays in the first-level cache
	for class := range w.columns {
		if len(w.columns[class].panels[0]) >= enough {
			w.countClass(class)
		}
	}
	return nil
}

// assignColumns gives each key its columns or its list. It returns the word of a row at which each class starts.
func (w *worker) assignColumns() (words [classes + 1]int) {
	slots, shared := w.keys.slots, w.keys.shared()
	var counts [classes]int
	for _, at := range shared {
		if s := &slots[at]; s.holders >= w.many {
			n := bits.OnesCount32(s.centres)
			counts[one(n > 1)]++
			counts[centres] += n * one(n > 1)
		}
	}
	var next [classes]uint32
	for class, n := range counts {
		next[class], words[class+1] = uint32(64*words[class]), words[class]+(n+63)/64
	}
	var listed uint32
	for _, at := range shared {
		switch s := &slots[at]; {
		case s.holders < w.many:
			s.first, s.second, listed = listed, listed, listed+s.holders
		case s.centres&(s.centres-1) == 0: // its second bit is the same as its first, which saves a branch
			s.first, s.second = next[uniform], next[uniform]
			next[uniform]++
		default:
			s.first, s.second = next[varying], next[centres]
			next[varying]++
			next[centres] += uint32(bits.OnesCount32(s.centres))
		}
	}
	w.holders = slices.Grow(w.holders[:0], int(listed))[:listed]
	return words
}

//go:noinline
func (w *worker) addSet(a int, members []uint64, slotOf []uint32) {
	slots, row, many, centreMask := w.keys.slots, w.row, w.many, uint32(1)<<w.shift-1
	for i, at := range slotOf[:len(members)] {
		s, centre := &slots[at], uint32(members[i])&centreMask
		if s.holders >= many {
			second := s.second + uint32(bits.OnesCount32(s.centres&(1<<(centre%32)-1)))
			row[s.first/64] |= 1 << (s.first % 64)
			row[second/64] |= 1 << (second % 64)
		} else if s.holders > 1 {
			w.addFromList(a, s, centre)
		}
	}
}

func (w *worker) addFromList(a int, s *slot, centre uint32) {
	sums := w.sums[w.rows[a]:]
	for _, h := range w.holders[s.first:s.second] {
		sums[h>>centreBits] += 1 + int64(differs)*int64(one(h&ambiguous != centre))
	}
	w.holders[s.second] = uint32(a)<<centreBits | centre
	s.second++
}

// store appends a set's bits. The sets come in order.
func (c *columns) store(a int, row []uint64) {
	panel := &c.panels[a/lanes]
	if a%lanes == 0 {
		*panel = slices.Grow(*panel, len(row))[:len(*panel)+len(row)]
	}
	words := (*panel)[len(*panel)-len(row):]
	for i, word := range row {
		words[i][a%lanes] = word
	}
}

// countBits adds all columns that are left to the sums.
func (w *worker) countBits() {
	for class := range w.columns {
		w.countClass(class)
	}
}

func (w *worker) countClass(class int) {
	panels, weight := w.columns[class].panels, int64(weights[class])
	if len(panels[0]) == 0 {
		return
	}
	counts := new(popcount.Words)
	for panel, theirs := range panels {
		for a := panel*lanes + 1; a < len(w.wanted); a++ {
			if w.wanted[a]>>panel&1 != 0 {
				w.count(counts, theirs, panels[a/lanes], a%lanes)
				sums := (*[lanes]int64)(w.sums[w.rows[a]+panel*lanes:])
				for lane, n := range counts {
					sums[lane] += weight * int64(n)
				}
			}
		}
	}
	for panel := range panels {
		panels[panel] = panels[panel][:0]
	}
}
