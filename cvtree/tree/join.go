package tree

import (
	"context"
	"math"
	"slices"
)

// Join returns the unrooted neighbour-joining tree (Saitou and Nei, 1987).
// condensed is the upper triangle, row by row; Join overwrites it. Node i of
// the tree is taxon i. Branches have the method's lengths, which can be negative.
func Join(ctx context.Context, labels []string, condensed []float64) (*Tree, error) {
	d, largest, err := newTriangle(labels, condensed)
	if err != nil {
		return nil, err
	}
	j := newJoiner(unjoined(labels), d, largest)
	for len(j.live) > 3 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		j.join(j.closest())
		if 4*len(j.live) < 3*j.d.n {
			j.compact()
		}
	}
	j.finish()
	return j.tree, nil
}

// A joiner looks at each step for the slots a < b with the least
//
//	d(a,b) - mean[a] - mean[b]
//
// Looking at all pairs would take cubic time. But a join moves each mean very
// little, so a lower bound on each row's least d(a,b) - mean[b], lowered after a
// join by the most that a mean has risen, rules out nearly every row. The
// bounds do not depend on how the distances are spread, only on how they move.
type joiner struct {
	tree *Tree
	d    triangle
	live []int // the slots in use, ascending

	// By slot:
	node     []int     // its subtree
	sum      []float64 // of its distances to the live slots
	mean     []float64 // sum / (live - 2); -Inf once the slot is free, so that it never wins
	bound    []float64
	toNewest []float64 // its distance to the newest node

	// Pairs that differ by less than tolerance, which is rounding, count as tied.
	// Otherwise each of many identical taxa would be looked at in every step.
	tolerance float64
}

func newJoiner(t *Tree, d triangle, largest float64) *joiner {
	j := &joiner{tree: t, d: d, tolerance: largest * 1e-13}
	j.sum, j.mean = make([]float64, d.n), make([]float64, d.n)
	j.bound, j.toNewest = make([]float64, d.n), make([]float64, d.n)
	for a := range d.n {
		j.live, j.node = append(j.live, a), append(j.node, a)
		sum, later := j.sum[a], j.sum[a+1:]
		for k, v := range d.row(a) {
			sum += v
			later[k] += v
		}
		j.sum[a], j.mean[a] = sum, sum/float64(max(d.n-2, 1))
	}
	for a := range d.n {
		j.scan(a)
	}
	return j
}

// scan makes a row's bound exact.
func (j *joiner) scan(a int) {
	row := j.d.row(a)
	means := j.mean[a+1:][:len(row)]
	least := math.Inf(1)
	for k, v := range row {
		if q := v - means[k]; q < least {
			least = q
		}
	}
	j.bound[a] = least
}

// closest returns the pair to join.
func (j *joiner) closest() (a, b int) {
	// The most promising row goes first, to rule out the most.
	best := math.Inf(1)
	for _, i := range j.live {
		if q := j.bound[i] - j.mean[i]; q < best {
			a, best = i, q
		}
	}
	j.scan(a)
	best = j.bound[a] - j.mean[a]
	for _, i := range j.live {
		if j.bound[i]-j.mean[i] < best-j.tolerance {
			j.scan(i)
			if q := j.bound[i] - j.mean[i]; q < best {
				a, best = i, q
			}
		}
	}
	b = a + 1
	for row := j.d.row(a); row[b-a-1]-j.mean[b] != j.bound[a]; {
		b++
	}
	return a, b
}

// join puts the parent of a and b in slot a, and frees slot b.
func (j *joiner) join(a, b int) {
	ab := *j.d.at(a, b)
	toA := (ab + j.mean[a] - j.mean[b]) / 2
	j.tree.Nodes[j.node[a]].Length, j.tree.Nodes[j.node[b]].Length = toA, ab-toA
	j.node[a] = j.tree.add(j.node[a], j.node[b])

	at, _ := slices.BinarySearch(j.live, b)
	j.live = slices.Delete(j.live, at, at+1)
	j.mean[b] = math.Inf(-1)

	sum := 0.0
	for _, i := range j.live {
		if i == a {
			continue
		}
		ia, ib := j.d.at(i, a), *j.d.at(i, b)
		v := (*ia + ib - ab) / 2
		j.sum[i] -= v + ab
		*ia, j.toNewest[i] = v, v
		sum += v
	}
	j.sum[a] = sum
	j.lowerBounds(a)
}

// lowerBounds brings the means and bounds up to date, once slot a has a new node.
func (j *joiner) lowerBounds(a int) {
	share := 1 / float64(len(j.live)-2)
	j.mean[a] = j.sum[a] * share
	rise := -math.MaxFloat64 // the most of any later slot
	for _, i := range slices.Backward(j.live) {
		if i == a {
			continue
		}
		bound := j.bound[i] - rise
		if q := j.toNewest[i] - j.mean[a]; i < a && q < bound {
			bound = q
		}
		mean := float64(j.sum[i] * share)
		if mean-j.mean[i] > rise {
			rise = mean - j.mean[i]
		}
		j.bound[i], j.mean[i] = bound, mean
	}
	j.scan(a)
}

// compact drops the free slots, which scans would otherwise read.
func (j *joiner) compact() {
	j.d.keep(j.live)
	for to, from := range j.live {
		j.live[to], j.node[to] = to, j.node[from]
		j.sum[to], j.mean[to], j.bound[to] = j.sum[from], j.mean[from], j.bound[from]
	}
}

// finish joins the last two or three.
func (j *joiner) finish() {
	j.compact()
	d := j.d.values
	lengths := []float64{d[0] / 2, d[0] / 2}
	if len(j.live) == 3 {
		lengths = []float64{(d[0] + d[1] - d[2]) / 2, (d[0] + d[2] - d[1]) / 2, (d[1] + d[2] - d[0]) / 2}
	}
	for slot, length := range lengths {
		j.tree.Nodes[j.node[slot]].Length = length
	}
	j.tree.add(slices.Clone(j.node[:len(lengths)])...)
}
