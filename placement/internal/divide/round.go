package divide

import (
	"math"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/design"
	"allpairs/placement/internal/region"
)

// A rounding gives each class of a base design a whole number of files.
type rounding struct {
	classes []design.Class
	held    [][]int // the classes of each node
	counts  []int   // of each class
	loads   []int   // of each node
	goals   []float64

	// A node's strain grows fast as its load passes its goal. A class's
	// pressure is the strain on all its nodes.
	strain, pressure []float64
}

// round returns the classes of a base design for so many files. If evenly is
// set, it keeps moving files to lower the top load; that may leave the pairs
// harder to balance.
func (p *solver) round(base design.Base, files int, evenly bool, random *rand.Rand) []class {
	r := rounding{classes: base.Classes(), held: make([][]int, base.Nodes)}
	for i, c := range r.classes {
		for _, node := range c.Nodes {
			r.held[node] = append(r.held[node], i)
		}
	}
	room := p.room[:base.Nodes]
	ideal := r.ideal(files, room)
	r.start(ideal, room)
	left := files
	for i, count := range ideal {
		r.add(i, int(count))
		left -= int(count)
	}
	for node := range r.held {
		r.updateStrain(node)
	}
	for range left {
		r.move(r.leastPressed(), 1)
	}
	if evenly {
		r.counts = r.even(random)
	}

	var classes []class
	at := 0
	for i, count := range r.counts {
		if count > 0 {
			classes = append(classes, class{region.Span{Lo: at, Hi: at + count}, r.classes[i].Nodes})
			at += count
		}
	}
	return classes
}

// ideal shares the files by weight. For unequal nodes it then shifts them, by
// proportional fitting, towards loads that go with each node's room.
func (r *rounding) ideal(files int, room []float64) []float64 {
	counts := make([]float64, len(r.classes))
	for i, c := range r.classes {
		counts[i] = float64(c.Weight)
	}
	if room[len(room)-1] < 1 {
		for range 200 {
			loads := r.loadsOf(scaled(counts, files))
			for i, c := range r.classes {
				var has, should float64
				for _, node := range c.Nodes {
					level := loads[node] / room[node]
					has, should = has+float64(level*level), should+level
				}
				counts[i] *= should / has
			}
		}
	}
	return scaled(counts, files)
}

// scaled makes some counts add up to a total, in place.
func scaled(counts []float64, total int) []float64 {
	all := Sum(counts)
	for i := range counts {
		counts[i] = counts[i] * float64(total) / all
	}
	return counts
}

// loadsOf returns the load that some counts put on each node.
func (r *rounding) loadsOf(counts []float64) []float64 {
	loads := make([]float64, len(r.held))
	for node, held := range r.held {
		for _, c := range held {
			loads[node] += counts[c]
		}
	}
	return loads
}

func (r *rounding) start(ideal, room []float64) {
	top := 0.0
	for node, load := range r.loadsOf(ideal) {
		top = max(top, load/room[node])
	}
	for node := range r.held {
		r.goals = append(r.goals, top*room[node])
	}
	r.counts, r.pressure = make([]int, len(r.classes)), make([]float64, len(r.classes))
	r.loads, r.strain = make([]int, len(r.held)), make([]float64, len(r.held))
}

func (r *rounding) add(class, files int) {
	r.counts[class] += files
	for _, node := range r.classes[class].Nodes {
		r.loads[node] += files
	}
}

func (r *rounding) move(class, files int) {
	r.add(class, files)
	for _, node := range r.classes[class].Nodes {
		r.updateStrain(int(node))
	}
}

func (r *rounding) updateStrain(node int) {
	strain := exp(r.over(node) / 2)
	change := strain - r.strain[node]
	r.strain[node] = strain
	for _, c := range r.held[node] {
		r.pressure[c] += change
	}
}

func (r *rounding) over(node int) float64 { return float64(r.loads[node]) - r.goals[node] }

func (r *rounding) leastPressed() (least int) {
	for c, pressure := range r.pressure {
		if pressure < r.pressure[least] {
			least = c
		}
	}
	return least
}

// even moves files off the fullest nodes, and returns the best counts it saw.
func (r *rounding) even(random *rand.Rand) []int {
	best, bestOver, bestFullest := slices.Clone(r.counts), math.Inf(1), 0
	var fullest []int
	for range min(2000, 50*len(r.classes)) {
		over := math.Inf(-1)
		for node := range r.held {
			if o := r.over(node); o > over {
				over, fullest = o, append(fullest[:0], node)
			} else if o == over {
				fullest = append(fullest, node)
			}
		}
		if over < bestOver || over == bestOver && len(fullest) < bestFullest {
			best, bestOver, bestFullest = append(best[:0], r.counts...), over, len(fullest)
		}
		if over < 0.999 { // whole files can do no better
			break
		}
		held := r.held[fullest[random.IntN(len(fullest))]]
		if from := held[random.IntN(len(held))]; r.counts[from] > 0 {
			r.move(from, -1)
			r.move(r.leastPressed(), 1)
		}
	}
	return best
}
