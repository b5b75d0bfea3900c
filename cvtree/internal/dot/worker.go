package dot

import (
	"context"
	"math/bits"
	"sync"

	"allpairs/cvtree/internal/simd"
	"allpairs/internal/sys/hugepage"
)

// A worker sums a subblock's pairs over one segment after another.
type worker struct {
	op    Op
	unit  simd.Unit
	pairs *pairTable

	batch  batch
	panel  panel
	ratios ratios // of a dense batch, or of one vector with the panel of a sparse one

	// The sums for the present segment, by pairing. They are zero between segments.
	shared [][lanes]float64
	absent []absentSums
	counts [][lanes]uint32 // expected - both
	dirty  bool
}

// absentSums are the two parts of the absent term. See ratios. The assembly knows its size.
type absentSums struct {
	multiples [lanes]uint64
	others    [lanes]float64
}

func (s *absentSums) term(lane uint, unit float64) float64 {
	return float64(float64(int64(s.multiples[lane%lanes]))*unit) + s.others[lane%lanes]
}

var workers = sync.Pool{New: func() any { return &worker{panel: panel{Panel: simd.NewPanel()}} }}

func (w *worker) start(r *Request, t *pairTable) {
	w.op, w.unit, w.pairs = r.Op, r.Unit, t
	w.shared, w.counts, w.absent = sized(w.shared, t.sharedCount), sized(w.counts, t.sharedCount), sized(w.absent, t.absentCount)
	w.batch.start(r.Unit, t.vectors)
}

func (w *worker) release() {
	w.pairs = nil
	w.batch.release()
	if !w.dirty {
		workers.Put(w)
	}
}

// sized returns n elements: those that s has room for, then zeros.
func sized[T any](s []T, n int) []T {
	return hugepage.Grow(s[:cap(s)], max(0, n-cap(s)))[:n]
}

func zeroed[T any](s []T, n int) []T {
	s = sized(s, n)
	clear(s)
	return s
}

// sum adds one segment to the totals: the keys from where the batch stands up to end.
func (w *worker) sum(ctx context.Context, end uint64) error {
	for w.batch.next() < end {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.batch.read(end); err != nil {
			return err
		}
		if len(w.batch.rows) == 0 {
			continue
		}
		w.dirty = true
		if w.op == Composition && w.batch.dense {
			w.ratios.reset(len(w.batch.rows))
			for i, v := range w.pairs.vectors {
				rows, values := w.batch.kmersOf(i)
				w.ratios.add(w.unit, v, rows, values)
			}
		}
		for panel := range w.pairs.panels {
			w.panel.fill(w.unit, &w.batch, panel*lanes, w.pairs.lower[panel], w.op == Composition)
			w.accumulate(w.pairs.withPanel(panel))
		}
	}
	if w.dirty {
		w.addToTotals()
	}
	return nil
}

// accumulate adds each vector's terms with the panel to the segment's sums.
func (w *worker) accumulate(pairings []pairing) {
	u, p, b, masks := w.unit, &w.panel, &w.batch, w.op == Composition
	for vector := range pairings {
		v := &pairings[vector]
		if v.lower == 0 && (v.partners == 0 || !masks) {
			continue
		}
		rows, values := p.kmersOf(u, b, vector, masks)
		switch w.op {
		case Products:
			u.Products(&w.shared[v.sharedAt], p.Panel, v.lower, rows, values)
		case Minima:
			u.Minima(&w.shared[v.sharedAt], p.Panel, v.lower, rows, values)
		case Composition:
			w.addComposition(vector, v, rows, values)
		}
	}
}

func (w *worker) addComposition(vector int, v *pairing, rows []uint32, values []float64) {
	u, p, b, absent, at := w.unit, &w.panel, &w.batch, &w.absent[v.absentAt], vector
	if !b.dense {
		w.ratios.reset(len(rows))
		w.ratios.add(u, b.vectors[vector], rows, values)
		at = 0
	}
	multiples, otherRows, otherValues := w.ratios.of(at)
	if v.lower != 0 {
		u.Composition(&w.shared[v.sharedAt], &absent.multiples, &w.counts[v.sharedAt], p.Panel, v.lower, rows, multiples, values)
		u.CountExpected(&w.counts[v.sharedAt], p.laneMasks, b.usedBytes, p.coresOf(b, vector))
	} else if len(otherRows) < len(rows) {
		u.AbsentMultiples(&absent.multiples, p.Panel, rows, multiples)
	}
	u.Absent(&absent.others, p.Panel, v.partners, otherRows, otherValues)
}

// addToTotals moves the segment's sums into the pair table's totals.
func (w *worker) addToTotals() {
	t := w.pairs
	for panel := range t.panels {
		for a, v := range t.withPanel(panel) {
			if v.lower == 0 {
				continue
			}
			shared, counts, absent, totals := &w.shared[v.sharedAt], &w.counts[v.sharedAt], &w.absent[v.absentAt], &t.totals[v.sharedAt]
			reverse, scales, units, scale := t.withPanel(a / lanes)[panel*lanes:], t.scales[panel*lanes:], t.units[panel*lanes:], t.scales[a]
			t.locks[a].Lock()
			for rest := v.lower; rest != 0; rest &= rest - 1 {
				lane := bits.TrailingZeros64(rest) % lanes
				sum := shared[lane] + (float64(counts[lane]) - (absent.term(uint(lane), t.units[a]) + w.absent[reverse[lane].absentAt].term(uint(a), units[lane])))
				totals[lane] += int64(sum * (scale * scales[lane]))
			}
			t.locks[a].Unlock()
		}
	}
	clear(w.shared)
	clear(w.counts)
	clear(w.absent)
	w.dirty = false
}
