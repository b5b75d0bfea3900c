package divide

import "math"

// A balance gives out the blocks of a distribution so that no node exceeds its
// quota, by maximum flow (Dinic's method), or finds the nodes that must.
type balance struct {
	solver *solver
	*distribution
	blocks   []block // those with a choice of node, in order of their classes
	portions []portion
	work     []int64 // of each node
	steps    int

	portionsOf [][]int32 // of each node

	// Distances to a node with spare quota, in moves of work, or unreached.
	nodeDistance, blockDistance []int32

	// How many portions of each node and block have been found useless in this phase.
	nodeTried, blockTried []int32
}

type block struct {
	rows, cols int32 // classes
	first, end int32 // portions
	weight     int64
}

// A portion is one node's part in one block.
type portion struct {
	node, block int32
	amount      int64
}

const unreached = math.MaxInt32

func (p *solver) balance(l *distribution) *balance {
	nodes := len(p.quotas)
	b := &balance{solver: p, distribution: l, work: make([]int64, nodes)}
	b.findBlocks()
	b.start()
	b.nodeDistance, b.nodeTried = make([]int32, nodes), make([]int32, nodes)
	b.blockDistance, b.blockTried = make([]int32, len(b.blocks)), make([]int32, len(b.blocks))
	for b.startPhase() {
		for node := range b.work {
			if excess := b.excess(node); excess > 0 && !b.overloaded(node) {
				b.work[node] -= b.push(int32(node), excess)
			}
		}
	}
	return b
}

func (b *balance) excess(node int) int64 { return b.work[node] - b.solver.quotas[node] }

// overloaded says that a node cannot pass work to any that has quota to spare.
func (b *balance) overloaded(node int) bool { return b.nodeDistance[node] == unreached }

// overflow is the work that is above the quotas.
func (b *balance) overflow() (sum int64) {
	for node := range b.work {
		sum += max(0, b.excess(node))
	}
	return sum
}

// start gives each block whole to the node that can least do without it.
func (b *balance) start() {
	open, counts := make([]int64, len(b.work)), make([]int, len(b.work))
	for _, s := range b.portions {
		open[s.node] += b.blocks[s.block].weight
		counts[s.node]++
	}
	store := make([]int32, len(b.portions))
	b.portionsOf = make([][]int32, len(b.work))
	for node, n := range counts {
		b.portionsOf[node], store = store[:0:n], store[n:]
	}
	for _, block := range b.blocks {
		best, most := block.first, math.Inf(-1)
		for i := block.first; i < block.end; i++ {
			node := b.portions[i].node
			if want := float64(-b.excess(int(node))) / float64(open[node]); want > most {
				best, most = i, want
			}
			open[node] -= block.weight
			b.portionsOf[node] = append(b.portionsOf[node], i)
		}
		b.portions[best].amount = block.weight
		b.work[b.portions[best].node] += block.weight
	}
}

// startPhase starts a phase, and says whether any excess can be moved.
func (b *balance) startPhase() (movable bool) {
	b.steps += len(b.portions)
	clear(b.nodeTried)
	clear(b.blockTried)
	for i := range b.blockDistance {
		b.blockDistance[i] = unreached
	}
	queue := make([]int32, 0, len(b.work))
	for node := range b.work {
		b.nodeDistance[node] = unreached
		if b.excess(node) < 0 {
			b.nodeDistance[node], queue = 0, append(queue, int32(node))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		distance := b.nodeDistance[queue[0]]
		for _, i := range b.portionsOf[queue[0]] {
			at := b.portions[i].block
			if b.blockDistance[at] != unreached {
				continue
			}
			b.blockDistance[at] = distance
			for _, s := range b.portions[b.blocks[at].first:b.blocks[at].end] {
				if s.amount > 0 && b.nodeDistance[s.node] == unreached {
					b.nodeDistance[s.node], queue = distance+1, append(queue, s.node)
					movable = movable || b.excess(int(s.node)) > 0
				}
			}
		}
	}
	return movable
}

// push moves up to some amount of work from a node towards spare quota, and
// returns how much.
func (b *balance) push(node int32, amount int64) (moved int64) {
	distance := b.nodeDistance[node]
	if distance == 0 {
		moved = min(amount, -b.excess(int(node)))
		b.work[node] += moved
		return moved
	}
	for tried := &b.nodeTried[node]; int(*tried) < len(b.portionsOf[node]); *tried++ {
		from := &b.portions[b.portionsOf[node][*tried]]
		if from.amount > 0 && b.blockDistance[from.block] == distance-1 {
			n := b.pass(from.block, min(amount-moved, from.amount))
			from.amount -= n
			if moved += n; moved == amount {
				break
			}
		}
	}
	return moved
}

// pass offers some of a block to its nodes that are nearest to spare quota.
func (b *balance) pass(at int32, amount int64) (moved int64) {
	portions := b.portions[b.blocks[at].first:b.blocks[at].end]
	for tried := &b.blockTried[at]; int(*tried) < len(portions); *tried++ {
		if to := &portions[*tried]; b.nodeDistance[to.node] == b.blockDistance[at] {
			n := b.push(to.node, amount-moved)
			to.amount += n
			if moved += n; moved == amount {
				break
			}
		}
	}
	return moved
}
