package region

import "slices"

// An Eraser takes pairs out of a set. It keeps one row of bits for all the
// files that have been treated alike so far, so its memory depends on how
// ragged the erased parts are, not on how many: at worst a bit for each
// ordered pair.
type Eraser struct {
	set      Set
	position []int // of each file, or -1
	alike    *partition
	partners []Bits // of each cell of alike

	// Kept between calls, which may come in millions.
	rows, cols, cells, words []int
	mask                     Bits
}

// NewEraser starts from s, which it does not change.
func NewEraser(s Set) *Eraser {
	e := &Eraser{set: s, alike: newPartition(s.Groups), partners: s.Partners(), mask: NewBits(s.Len())}
	for at, file := range s.Order.Files(s.Groups...) {
		for len(e.position) <= file {
			e.position = append(e.position, -1)
		}
		e.position[file] = at
	}
	return e
}

// Erase takes out the pairs of each of some files with each of some others.
// The lists may overlap, and may name files that the set does not.
func (e *Eraser) Erase(rows, cols []int) {
	e.rows, e.cols = e.positions(e.rows[:0], rows), e.positions(e.cols[:0], cols)
	if len(e.rows) > 0 && len(e.cols) > 0 {
		e.unpair(e.rows, e.cols)
		e.unpair(e.cols, e.rows)
	}
}

func (e *Eraser) positions(list, files []int) []int {
	for _, f := range files {
		if f >= 0 && f < len(e.position) && e.position[f] >= 0 {
			list = append(list, e.position[f])
		}
	}
	return list
}

// unpair removes the files in those from the partners of the files in these.
func (e *Eraser) unpair(these, those []int) {
	e.cells = e.alike.split(these, e.cells[:0], func(parent int) {
		e.partners = append(e.partners, slices.Clone(e.partners[parent]))
	})
	e.words = e.words[:0]
	for _, at := range those {
		if e.mask[at>>6] == 0 {
			e.words = append(e.words, at>>6)
		}
		e.mask.Add(at)
	}
	for _, cell := range e.cells {
		partners := e.partners[cell]
		for _, w := range e.words {
			partners[w] &^= e.mask[w]
		}
	}
	for _, w := range e.words {
		e.mask[w] = 0
	}
}

// twins are files with the same partners.
type twins struct {
	members  []int // positions in the old set
	partners Bits
	clique   bool // they are paired with each other
}

// Rest returns the pairs that are left. The eraser cannot be used again.
func (e *Eraser) Rest() Set {
	groups := e.twins()
	leaders, groupOf := NewBits(e.set.Len()), make([]int, e.set.Len())
	for g, t := range groups {
		leaders.Add(t.members[0])
		groupOf[t.members[0]] = g
	}
	var found []int
	neighbours := func(g int) []int {
		found = found[:0]
		for at := range groups[g].partners.Common(leaders) {
			if groupOf[at] != g {
				found = append(found, groupOf[at])
			}
		}
		return found
	}

	var rest Set
	order, spans := lexBFS(len(groups), neighbours), make([]Span, len(groups))
	for _, g := range order {
		spans[g] = Span{len(rest.Order), len(rest.Order) + len(groups[g].members)}
		for _, at := range groups[g].members {
			rest.Order = append(rest.Order, int32(e.set.Order.File(at)))
		}
		slices.Sort(rest.Order[spans[g].Lo:])
		rest.Groups = append(rest.Groups, spans[g])
	}
	var later []Span
	for _, g := range order {
		if groups[g].clique {
			rest.Tiles = Append(rest.Tiles, Triangle(spans[g]))
		}
		later = later[:0]
		for _, other := range neighbours(g) {
			if spans[other].Lo > spans[g].Lo {
				later = append(later, spans[other])
			}
		}
		for _, cols := range Union(later) {
			rest.Tiles = append(rest.Tiles, Tile{spans[g], cols})
		}
	}
	rest.Tiles = Merge(rest.Tiles)
	return rest
}

// twins joins the cells that ended with the same partners, however they came
// to, and drops those that have none. It returns them in their old order.
func (e *Eraser) twins() []twins {
	var groups []twins
	for cell, partners := range e.partners {
		members := slices.Clone(e.alike.members(cell))
		if len(members) == 1 {
			partners.Remove(members[0])
		}
		if slices.ContainsFunc(partners, func(word uint64) bool { return word != 0 }) {
			groups = append(groups, twins{members, partners, partners.Has(members[0])})
		}
	}
	groups = joinEqual(groups)
	// A file that is still alone may match others once it is its own partner.
	for g, t := range groups {
		if len(t.members) == 1 {
			t.partners.Add(t.members[0])
			groups[g].clique = true
		}
	}
	groups = joinEqual(groups)
	for _, t := range groups {
		slices.Sort(t.members)
	}
	slices.SortFunc(groups, func(a, b twins) int { return a.members[0] - b.members[0] })
	return groups
}

func joinEqual(groups []twins) (joined []twins) {
	byHash := map[uint64]int{}
	for _, t := range groups {
		hash := t.partners.hash()
		if g, ok := byHash[hash]; ok && slices.Equal(joined[g].partners, t.partners) {
			joined[g].members = append(joined[g].members, t.members...)
		} else {
			byHash[hash], joined = len(joined), append(joined, t)
		}
	}
	return joined
}

// lexBFS orders the vertices of a graph by lexicographic breadth-first search,
// which keeps each connected part together and puts like next to like.
func lexBFS(n int, neighbours func(int) []int) []int {
	p := newPartition([]Span{{0, n}})
	var cells []int
	for at := range n {
		next := p.row[at]
		cells = p.split([]int{next}, cells[:0], func(int) {})
		cells = p.split(neighbours(next), cells[:0], func(int) {})
	}
	return p.row
}
