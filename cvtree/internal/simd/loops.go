package simd

import "allpairs/internal/sys/isa"

// A Unit runs the loops on one instruction set.
type Unit isa.Set

func (u Unit) portable() bool { return isa.Set(u) == isa.Portable }
func (u Unit) wide() bool     { return isa.Set(u) == isa.AVX512 }

// Unpack expands the words of len(bases) middles, at least one, and returns
// their number. A word's row is its middle's base plus its code; its value is
// Value of its ratio less one, unless it needs a patch, in which case patched is true.
// The words must go on to another that is marked FirstWord, and all four slices
// need room for Slack more.
func (u Unit) Unpack(rows []uint32, values []float64, words, bases []uint32, scale, shift float64) (n int, patched bool) {
	if u.portable() {
		return unpackGo(rows, values, words, bases, scale, shift)
	}
	return u.unpack(rows, values, words, bases, scale, shift)
}

// Deposit stores one lane's values in their rows of p.
func (u Unit) Deposit(p *Panel, lane int, rows []uint32, values []float64) {
	if u.portable() {
		depositGo(p, lane, rows, values)
	} else if len(rows) > 0 {
		u.deposit(p, lane, rows, values)
	}
}

// Mark is Deposit for a lane whose values nobody will ask for: they stay zero.
func (u Unit) Mark(p *Panel, lane int, rows []uint32) {
	if u.portable() {
		markGo(p.Rows, lane, rows)
	} else if len(rows) > 0 {
		u.mark(p, lane, rows)
	}
}

// Products adds to each of the given lanes the sum of values[i] times the
// lane's value in rows[i]. So it does for all of Cover(lanes).
func (u Unit) Products(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	if u.portable() {
		productsGo(sums, p, lanes, rows, values)
	} else if len(rows) > 0 {
		u.products(sums, p, lanes, rows, values)
	}
}

// Minima is Products with the smaller of two positive values for their product.
func (u Unit) Minima(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	if u.portable() {
		minimaGo(sums, p, lanes, rows, values)
	} else if len(rows) > 0 {
		u.minima(sums, p, lanes, rows, values)
	}
}

// Missed adds values[i]+1 to each of the given lanes that lacks rows[i].
// So it does for all of Cover(lanes).
func (u Unit) Missed(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	if u.portable() {
		missedGo(sums, p.Rows, lanes, rows, values)
	} else if len(rows) > 0 {
		u.missed(sums, p, lanes, rows, values)
	}
}

// Meet is Products into shared and Missed into missed. It also takes one from
// the count of each lane that has a row's word. It may read Slack more rows.
func (u Unit) Meet(shared, missed *[Lanes]float64, counts *[Lanes]uint32, p *Panel, lanes uint64, rows []uint32, values []float64) {
	for len(rows) > 0 {
		n := min(len(rows), 1<<8-1) // that a byte can count
		if u.portable() {
			productsGo(shared, p, lanes, rows[:n], values)
			missedGo(missed, p.Rows, lanes, rows[:n], values)
			discountGo(counts, p.Rows, rows[:n])
		} else {
			u.meet(shared, missed, counts, p, lanes, rows[:n], values)
		}
		rows, values = rows[n:], values[n:]
	}
}

// Expected adds, for each middle, the number of words that both it and each
// lane expect. A middle's number is its place in planes, of which all but the
// first depth are zero.
func (u Unit) Expected(counts *[Lanes]uint32, planes []Planes, depth int, middles []uint64) {
	if u.portable() {
		expectedGo(counts, planes, depth, middles)
		return
	}
	for len(middles) > 0 {
		n := min(len(middles), 1<<16/(MostLetters*MostLetters)) // whose words 16 bits can count
		u.expected(counts, planes, depth, middles[:n])
		middles = middles[n:]
	}
}

// Transpose fills sets from the first depth planes.
func (u Unit) Transpose(sets *Sets, planes *Planes, depth int) {
	if u.portable() {
		transposeGo(sets, planes, depth)
	} else {
		u.transpose(sets, planes, depth)
	}
}

// Expect starts the rows of one middle's words, and may overwrite Slack more.
func (u Unit) Expect(rows []Row, sets *Sets, letters int) {
	if u.portable() {
		expectGo(rows, sets, letters)
	} else {
		u.expect(rows[:letters*letters+Slack], sets, letters)
	}
}

// ExpectEach starts a row for each word, which is a place in planes above a code.
func (u Unit) ExpectEach(rows []Row, planes []Planes, words []uint32, sides []Sides) {
	if u.portable() {
		expectEachGo(rows, planes, words, sides)
	} else if len(words) > 0 {
		u.expectEach(rows[:len(words)], planes, words, sides)
	}
}
