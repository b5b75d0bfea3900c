package simd

import (
	"math/bits"

	"allpairs/internal/sys/isa"
)

//go:generate go run -C ../../../internal/asmgen ./cvtree -pkg simd -out ../../cvtree/internal/simd/asm_amd64.s -stubs ../../cvtree/internal/simd/asm_amd64.go

// A Unit runs the loops on one instruction set.
type Unit isa.Set

func (u Unit) portable() bool { return isa.Set(u) == isa.Portable }
func (u Unit) wide() bool     { return isa.Set(u) == isa.AVX512 }

// narrow is how many groups of sums the registers of AVX2 hold.
const narrow = 4

// Prefetch asks for the middles and words of a typical batch to be cached.
func Prefetch(middles *uint64, words *uint32) { prefetchAMD64(middles, words) }

// Unpack expands the words of len(bases) middles, at least one, and returns
// their number. A word's row is its middle's base plus its code; its value is
// Value of its ratio less one, unless it needs a patch, in which case patched is true.
// The words must go on to another that is marked FirstWord, and all four slices
// need room for Slack more.
func (u Unit) Unpack(rows []uint32, values []float64, words, bases []uint32, scale, shift float64) (n int, patched bool) {
	switch {
	case u.portable():
		return unpackGo(rows, values, words, bases, scale, shift)
	case u.wide():
		return unpackAVX512(&rows[0], &values[0], &words[0], &bases[0], len(bases), scale, shift)
	}
	return unpackAVX2(&rows[0], &values[0], &words[0], &bases[0], len(bases), scale, shift)
}

// Deposit stores one lane's values in their rows of p.
func (u Unit) Deposit(p *Panel, lane int, rows []uint32, values []float64) {
	if u.portable() {
		depositGo(p, lane, rows, values)
	} else if len(rows) > 0 {
		g := lane / Group
		p.used[g] = depositAVX2(&p.Rows[0].cells[0], g, &p.cells[g][lane%Group], 1<<lane, p.used[g], &rows[0], &values[0], len(rows))
	}
}

// Mark is Deposit for a lane whose values nobody will ask for: they stay zero.
func (u Unit) Mark(p *Panel, lane int, rows []uint32) {
	if u.portable() {
		markGo(p.Rows, lane, rows)
	} else if len(rows) > 0 {
		markAVX2(&p.Rows[0].cells[0], 1<<lane, &rows[0], len(rows))
	}
}

// Products adds to each of the given lanes the sum of values[i] times the
// lane's value in rows[i]. So it does for all of Cover(lanes).
func (u Unit) Products(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	switch g, count := span(lanes); {
	case len(rows) == 0:
	case u.portable():
		productsGo(sums, p, lanes, rows, values)
	case u.wide():
		productsAVX512(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], count, &rows[0], &values[0], len(rows))
	default:
		for ; count > 0; g, count = g+narrow, count-narrow {
			productsAVX2(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], min(count, narrow), &rows[0], &values[0], len(rows))
		}
	}
}

// Minima is Products with the smaller of two positive values for their product.
func (u Unit) Minima(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	switch g, count := span(lanes); {
	case len(rows) == 0:
	case u.portable():
		minimaGo(sums, p, lanes, rows, values)
	case u.wide():
		minimaAVX512(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], count, &rows[0], &values[0], len(rows))
	default:
		for ; count > 0; g, count = g+narrow, count-narrow {
			minimaAVX2(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], min(count, narrow), &rows[0], &values[0], len(rows))
		}
	}
}

// ones[b][i] is bit i of b. Multiplying by it is exact.
var ones = func() *[256][Group]float64 {
	t := new([256][Group]float64) // on the heap, it starts a cache line
	for b := range t {
		for i := range t[b] {
			t[b][i] = float64(b >> i & 1)
		}
	}
	return t
}()

// Missed adds values[i]+1 to each of the given lanes that lacks rows[i].
// So it does for all of Cover(lanes).
func (u Unit) Missed(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	switch g, count := span(lanes); {
	case len(rows) == 0:
	case u.portable():
		missedGo(sums, p.Rows, lanes, rows, values)
	case u.wide():
		missedAVX512(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], count, &rows[0], &values[0], len(rows))
	default:
		for ; count > 0; g, count = g+narrow, count-narrow {
			missedAVX2(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], min(count, narrow), &rows[0], &values[0], len(rows))
		}
	}
}

// Meet is Products into shared and Missed into missed. It also takes one from
// the count of each lane that has a row's word. It may read Slack more rows.
func (u Unit) Meet(shared, missed *[Lanes]float64, counts *[Lanes]uint32, p *Panel, lanes uint64, rows []uint32, values []float64) {
	for len(rows) > 0 {
		n := min(len(rows), 1<<8-1) // that a byte can count
		if u.wide() {
			g, count := span(lanes)
			meetAVX512(&shared[g*Group], &missed[g*Group], &counts[0], &p.Rows[0].cells[0], g, &p.cells[g][0], count, &rows[0], &values[0], n)
		} else {
			u.Products(shared, p, lanes, rows[:n], values)
			u.Missed(missed, p, lanes, rows[:n], values)
			u.discount(counts, p.Rows, rows[:n])
		}
		rows, values = rows[n:], values[n:]
	}
}

func (u Unit) discount(counts *[Lanes]uint32, table []Row, rows []uint32) {
	if u.portable() {
		discountGo(counts, table, rows)
	} else {
		discountAVX2(&counts[0], &table[0].cells[0], &rows[0], len(rows))
	}
}

// common[b][side][x] is how many bits x shares with one half of the byte b.
var common = func() *[256][2][16]uint8 {
	t := new([256][2][16]uint8)
	for b := range t {
		for x := range 16 {
			t[b][0][x], t[b][1][x] = uint8(bits.OnesCount(uint(b&x))), uint8(bits.OnesCount(uint(b>>4&x)))
		}
	}
	return t
}()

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
		if u.wide() {
			expectedAVX512(&counts[0], &planes[0][0][0], &common[0][0][0], depth, &middles[0], n)
		} else {
			expectedAVX2(&counts[0], &planes[0][0][0], &common[0][0][0], depth, &middles[0], n)
			expectedAVX2(&counts[Lanes/2], &planes[0][0][Lanes/2], &common[0][0][0], depth, &middles[0], n)
		}
		middles = middles[n:]
	}
}

// Transpose fills sets from the first depth planes.
func (u Unit) Transpose(sets *Sets, planes *Planes, depth int) {
	if u.portable() {
		transposeGo(sets, planes, depth)
	} else if u.wide() {
		transposeAVX512(&sets[0], &planes[0][0], depth)
	} else {
		transposeAVX2(&sets[0], &planes[0][0], depth)
	}
}

// Expect starts the rows of one middle's words, and may overwrite Slack more.
func (u Unit) Expect(rows []Row, sets *Sets, letters int) {
	if u.portable() {
		expectGo(rows, sets, letters)
	} else {
		expectAVX2(&rows[:letters*letters+Slack][0].cells[0], &sets[0], (letters+3)/4, letters)
	}
}

// ExpectEach starts a row for each word, which is a place in planes above a code.
func (u Unit) ExpectEach(rows []Row, planes []Planes, words []uint32, sides []Sides) {
	if u.portable() {
		expectEachGo(rows, planes, words, sides)
	} else if len(words) > 0 {
		expectEachAVX2(&rows[:len(words)][0].cells[0], &planes[0][0][0], &words[0], len(words), &sides[0][0].offset)
	}
}
