//go:build !noasm

package simd

import "math/bits"

//go:generate go run -C ../../../internal/asmgen ./cvtree -pkg simd -out ../../cvtree/internal/simd/asm_amd64.s -stubs ../../cvtree/internal/simd/asm_amd64.go

// narrow is how many groups of sums the registers of AVX2 hold.
const narrow = 4

// Prefetch asks for the middles and words of a typical run to be cached.
func Prefetch(middles *uint64, words *uint32) { prefetchAMD64(middles, words) }

func (u Unit) unpack(rows []uint32, values []float64, words, bases []uint32, scale, shift float64) (int, bool) {
	if u.wide() {
		return unpackAVX512(&rows[0], &values[0], &words[0], &bases[0], len(bases), scale, shift)
	}
	return unpackAVX2(&rows[0], &values[0], &words[0], &bases[0], len(bases), scale, shift)
}

func (Unit) deposit(p *Panel, lane int, rows []uint32, values []float64) {
	g := lane / Group
	p.used[g] = depositAVX2(&p.Rows[0].cells[0], g, &p.cells[g][lane%Group], 1<<lane, p.used[g], &rows[0], &values[0], len(rows))
}

func (Unit) mark(p *Panel, lane int, rows []uint32) {
	markAVX2(&p.Rows[0].cells[0], 1<<lane, &rows[0], len(rows))
}

func (u Unit) products(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	g, count := span(lanes)
	if u.wide() {
		productsAVX512(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], count, &rows[0], &values[0], len(rows))
		return
	}
	for ; count > 0; g, count = g+narrow, count-narrow {
		productsAVX2(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], min(count, narrow), &rows[0], &values[0], len(rows))
	}
}

func (u Unit) minima(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	g, count := span(lanes)
	if u.wide() {
		minimaAVX512(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], count, &rows[0], &values[0], len(rows))
		return
	}
	for ; count > 0; g, count = g+narrow, count-narrow {
		minimaAVX2(&sums[g*Group], &p.Rows[0].cells[g], &p.cells[g][0], min(count, narrow), &rows[0], &values[0], len(rows))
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

func (u Unit) missed(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	g, count := span(lanes)
	if u.wide() {
		missedAVX512(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], count, &rows[0], &values[0], len(rows))
		return
	}
	for ; count > 0; g, count = g+narrow, count-narrow {
		missedAVX2(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], min(count, narrow), &rows[0], &values[0], len(rows))
	}
}

func (u Unit) meet(shared, missed *[Lanes]float64, counts *[Lanes]uint32, p *Panel, lanes uint64, rows []uint32, values []float64) {
	if !u.wide() {
		u.products(shared, p, lanes, rows, values)
		u.missed(missed, p, lanes, rows, values)
		discountAVX2(&counts[0], &p.Rows[0].cells[0], &rows[0], len(rows))
		return
	}
	g, count := span(lanes)
	meetAVX512(&shared[g*Group], &missed[g*Group], &counts[0], &p.Rows[0].cells[0], g, &p.cells[g][0], count, &rows[0], &values[0], len(rows))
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

func (u Unit) expected(counts *[Lanes]uint32, planes []Planes, depth int, middles []uint64) {
	if u.wide() {
		expectedAVX512(&counts[0], &planes[0][0][0], &common[0][0][0], depth, &middles[0], len(middles))
		return
	}
	for lane := 0; lane < Lanes; lane += Lanes / 2 {
		expectedAVX2(&counts[lane], &planes[0][0][lane], &common[0][0][0], depth, &middles[0], len(middles))
	}
}

func (u Unit) transpose(sets *Sets, planes *Planes, depth int) {
	if u.wide() {
		transposeAVX512(&sets[0], &planes[0][0], depth)
	} else {
		transposeAVX2(&sets[0], &planes[0][0], depth)
	}
}

func (Unit) expect(rows []Row, sets *Sets, letters int) {
	expectAVX2(&rows[0].cells[0], &sets[0], (letters+3)/4, letters)
}

func (Unit) expectEach(rows []Row, planes []Planes, words []uint32, sides []Sides) {
	expectEachAVX2(&rows[0].cells[0], &planes[0][0][0], &words[0], len(words), &sides[0][0].offset)
}

func (Unit) translate(letters, text []byte, table *[256]byte) {
	translateAVX2(&letters[0], &text[0], len(text), &table[0])
}

func (u Unit) roll(found []uint32, letters []byte, k, size int) {
	if u.wide() {
		rollAVX512(&found[0], &letters[0], len(found), k, size)
	} else {
		rollAVX2(&found[0], &letters[0], len(found), k, size)
	}
}

func (Unit) deal(waiting []uint32, next []int64, found []uint32, lo uint64, shift int) {
	dealAMD64(&waiting[0], &next[0], &found[0], len(found), lo, shift)
}

func (Unit) sortByDigit(to, from, next []uint32, shift int) {
	sortByDigitAMD64(&to[0], &from[0], len(from), &next[0], len(next), bits.TrailingZeros(uint(len(next)))<<8|shift)
}

func (Unit) collapse(sorted, repeats []uint32) int {
	return collapseAVX512(&sorted[0], &repeats[0], len(sorted))
}

func (Unit) pack(middles []uint64, words []uint32, room int, distinct, repeats []uint32, size int) (p Packed) {
	p.Occurrences, p.Middles, p.Words = packAVX512(&middles[0], &words[0], room, &distinct[0], &repeats[0], len(distinct), &sideMasks[0], size)
	return p
}

func (Unit) moments(sums *[2][Slack]float64, values []float64) {
	momentsAVX2(&sums[0][0], &values[0], len(values))
}
