package divide

import "math/rand/v2"

// A picker chooses extra classes for nodes with room, so that they can take
// pairs from the overloaded nodes, which have too many.
type picker struct {
	*distribution
	random     *rand.Rand
	overloaded []bool
	need       []float64 // the pairs that each overloaded node should lose
	unit       float64   // a number of pairs that makes a difference

	urgency []float64 // exp(need/unit) for overloaded nodes, else 0
	shared  []float64 // the files that the node being filled has in common with each
	steps   int
}

func newPicker(l *distribution, unit float64, random *rand.Rand) *picker {
	n := len(l.load)
	return &picker{
		distribution: l, random: random, unit: unit,
		overloaded: make([]bool, n), need: make([]float64, n), urgency: make([]float64, n), shared: make([]float64, n),
	}
}

// lowerNeeds takes the same amount off every need, and works out the urgencies.
func (k *picker) lowerNeeds(by float64) {
	for node := range k.need {
		k.relieve(int32(node), by)
	}
}

func (k *picker) relieve(node int32, by float64) {
	if k.overloaded[node] {
		k.need[node] -= by
		k.urgency[node] = exp(k.need[node] / k.unit)
	}
}

// fill copies classes from a pool to a node until it has a given load, and
// returns what is left of the pool. The last class may be split.
func (k *picker) fill(node int, load int64, pool []int32) []int32 {
	clear(k.shared)
	for _, c := range k.held[node] {
		size := float64(k.scale.Size(k.classes[c].Span))
		for _, other := range k.classes[c].nodes {
			k.shared[other] += size
		}
	}
	for k.load[node] < load && len(pool) > 0 {
		room := load - k.load[node]
		at := k.pick(pool, room)
		if at < 0 {
			break
		}
		c := pool[at]
		if fit := k.scale.Fit(k.classes[c].Span, room); fit.Hi < k.classes[c].Hi {
			pool[at] = k.split(c, fit.Hi)
		} else {
			pool[at], pool = pool[len(pool)-1], pool[:len(pool)-1]
		}
		size := float64(k.scale.Size(k.classes[c].Span))
		within := within(size, k.classes[c])
		for _, other := range k.classes[c].nodes {
			k.relieve(other, float64(size*(k.shared[other]+within)))
			k.shared[other] += size
		}
		k.copyTo(node, c)
	}
	return pool
}

// within is each holder's part of the pairs inside a class, for each file.
func within(size float64, c class) float64 { return (size - 1) / float64(2*len(c.nodes)) }

// pick samples a pool for the class that relieves most for the room it takes.
// It returns -1 if no file of the sample fits.
func (k *picker) pick(pool []int32, room int64) int {
	best, bestWorth := -1, -1.0
	for range min(48, 2*len(pool)) {
		at := k.random.IntN(len(pool))
		c := k.classes[pool[at]]
		fit := k.scale.Fit(c.Span, room)
		if fit.Len() == 0 {
			continue
		}
		size, worth := float64(k.scale.Size(fit)), 0.0
		within := within(size, c)
		for _, other := range c.nodes {
			gain := float64(size * (k.shared[other] + within))
			worth += k.urgency[other] * gain / (k.unit + gain)
		}
		k.steps += len(c.nodes)
		if worth /= size; fit != c.Span {
			worth *= 0.8 // a split makes more tiles
		}
		if worth > bestWorth {
			best, bestWorth = at, worth
		}
	}
	return best
}
