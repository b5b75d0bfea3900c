package region

// A partition keeps the numbers 0 up to n in a row, divided into cells that
// can be split further in time proportional to the part that splits off.
type partition struct {
	row, at []int // the numbers in order, and where each is
	cellOf  []int
	cells   []Span
	marked  []int // how many at the front of each cell, during a split
}

func newPartition(cells []Span) *partition {
	n := Len(cells)
	p := &partition{
		row: make([]int, n), at: make([]int, n), cellOf: make([]int, n),
		cells: append([]Span(nil), cells...), marked: make([]int, len(cells)),
	}
	for cell, s := range cells {
		for i := s.Lo; i < s.Hi; i++ {
			p.row[i], p.at[i], p.cellOf[i] = i, i, cell
		}
	}
	return p
}

func (p *partition) members(cell int) []int { return p.row[p.cells[cell].Lo:p.cells[cell].Hi] }

// split makes a set of numbers, which may repeat, into whole cells, and
// appends those to found. Each new cell lies just before the one that it came
// from, which is passed to onNewCell.
func (p *partition) split(set, found []int, onNewCell func(parent int)) []int {
	first := len(found)
	for _, x := range set {
		cell := p.cellOf[x]
		front := p.cells[cell].Lo + p.marked[cell]
		if p.at[x] < front {
			continue
		}
		if p.marked[cell]++; p.marked[cell] == 1 {
			found = append(found, cell)
		}
		other := p.row[front]
		p.row[front], p.row[p.at[x]] = x, other
		p.at[other], p.at[x] = p.at[x], front
	}
	for i := first; i < len(found); i++ {
		parent := found[i]
		front := Span{p.cells[parent].Lo, p.cells[parent].Lo + p.marked[parent]}
		p.marked[parent] = 0
		if front == p.cells[parent] {
			continue
		}
		p.cells[parent].Lo, found[i] = front.Hi, len(p.cells)
		p.cells, p.marked = append(p.cells, front), append(p.marked, 0)
		for _, x := range p.members(found[i]) {
			p.cellOf[x] = found[i]
		}
		onNewCell(parent)
	}
	return found
}
