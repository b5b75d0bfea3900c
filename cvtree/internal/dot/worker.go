package dot

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"allpairs/cvtree/internal/simd"
)

// A worker sums a grid's pairs over one segment after another.
type worker struct {
	op   Op
	unit simd.Unit
	grid *grid

	run   run
	panel panel

	// The sums for the present segment, by visit. They are zero between segments.
	shared [][lanes]float64
	missed [][lanes]float64
	counts [][lanes]uint32 // words that both expect, less those that both have
	dirty  bool
}

var workers = sync.Pool{New: func() any { return &worker{panel: panel{Panel: simd.NewPanel()}} }}

func (w *worker) start(r *Request, g *grid, key uint64) error {
	w.op, w.unit, w.grid = r.Op, r.Unit, g
	w.shared, w.counts, w.missed = sized(w.shared, g.shares), sized(w.counts, g.shares), sized(w.missed, g.misses)
	return w.run.start(r.Unit, g.members, key)
}

func (w *worker) release() {
	w.grid = nil
	w.run.release()
	if !w.dirty {
		workers.Put(w)
	}
}

// sized returns n elements: those that s has room for, then zeros.
func sized[T any](s []T, n int) []T {
	return slices.Grow(s[:cap(s)], max(0, n-cap(s)))[:n]
}

func zeroed[T any](s []T, n int) []T {
	s = sized(s, n)
	clear(s)
	return s
}

// sum adds the words from where the last segment ended up to a key to the totals.
func (w *worker) sum(ctx context.Context, end uint64) error {
	for w.run.next() < end {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.run.read(end); err != nil {
			return err
		}
		if len(w.run.rows) == 0 {
			continue
		}
		w.dirty = true
		for panel := range w.grid.panels {
			w.panel.fill(w.unit, &w.run, panel*lanes, w.grid.lower[panel], w.op == Composition)
			w.visit(w.grid.visitors(panel))
		}
	}
	if w.dirty {
		w.settle()
	}
	return nil
}

// visit runs the members' words past the panel.
func (w *worker) visit(visits []visit) {
	u, p, r, masks := w.unit, &w.panel, &w.run, w.op == Composition
	for member := range visits {
		v := &visits[member]
		if v.lower == 0 && (v.partners == 0 || !masks) {
			continue
		}
		rows, values := p.wordsOf(u, r, member, masks)
		switch w.op {
		case Products:
			u.Products(&w.shared[v.share], p.Panel, v.lower, rows, values)
		case Minima:
			u.Minima(&w.shared[v.share], p.Panel, v.lower, rows, values)
		case Composition:
			rest := v.partners
			if v.lower != 0 {
				u.Meet(&w.shared[v.share], &w.missed[v.miss], &w.counts[v.share], p.Panel, v.lower, rows, values)
				u.Expected(&w.counts[v.share], p.planes, r.depth, p.middlesOf(r, member))
				rest &^= simd.Cover(v.lower)
			}
			if rest != 0 {
				u.Missed(&w.missed[v.miss], p.Panel, rest, rows, values)
			}
		}
	}
}

// settle moves the segment's sums into the grid's totals.
func (w *worker) settle() {
	g := w.grid
	for panel := range g.panels {
		for a, v := range g.visitors(panel) {
			if v.lower == 0 {
				continue
			}
			shared, counts, missed, totals := &w.shared[v.share], &w.counts[v.share], &w.missed[v.miss], &g.totals[v.share]
			returns, scales, scale := g.visitors(a / lanes)[panel*lanes:], g.scales[panel*lanes:], g.scales[a]
			g.locks[a].Lock()
			for rest := v.lower; rest != 0; rest &= rest - 1 {
				lane := bits.TrailingZeros64(rest) % lanes
				sum := shared[lane] + (float64(counts[lane]) - (missed[lane] + w.missed[returns[lane].miss][uint(a)%lanes]))
				totals[lane] += int64(sum * (scale * scales[lane]))
			}
			g.locks[a].Unlock()
		}
	}
	clear(w.shared)
	clear(w.counts)
	clear(w.missed)
	w.dirty = false
}
