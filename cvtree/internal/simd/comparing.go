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

// Prefetch asks for the cores and k-mers of a typical batch to be cached.
func Prefetch(cores *uint64, kmers *uint32) { prefetchAMD64(cores, kmers) }

// Unpack expands the k-mers of len(firstRows) cores, at least one, and returns
// their number. A k-mer's row is its core's first row plus its code; its value is
// Value of its ratio less one, unless it needs a patch, in which case patched is true.
// The k-mers must be followed by another that is marked FirstKmer, and all four slices
// need room for Slack more.
func (u Unit) Unpack(rows []uint32, values []float64, kmers, firstRows []uint32, scale, shift float64) (n int, patched bool) {
	switch {
	case u.portable():
		return unpackGo(rows, values, kmers, firstRows, scale, shift)
	case u.wide():
		return unpackAVX512(&rows[0], &values[0], &kmers[0], &firstRows[0], len(firstRows), scale, shift)
	}
	return unpackAVX2(&rows[0], &values[0], &kmers[0], &firstRows[0], len(firstRows), scale, shift)
}

// Scatter stores one lane's values in their rows of p.
func (u Unit) Scatter(p *Panel, lane int, rows []uint32, values []float64) {
	if u.portable() {
		scatterGo(p, lane, rows, values)
	} else if len(rows) > 0 {
		g := lane / Group
		p.used[g] = scatterAVX2(&p.Rows[0].cells[0], g, &p.cells[g][lane%Group], 1<<lane, p.used[g], &rows[0], &values[0], len(rows))
	}
}

// Mark is Scatter for a lane whose values nobody will ask for: they stay zero.
func (u Unit) Mark(p *Panel, lane int, rows []uint32) {
	if u.portable() {
		markGo(p.Rows, lane, rows)
	} else if len(rows) > 0 {
		markAVX2(&p.Rows[0].cells[0], 1<<lane, &rows[0], len(rows))
	}
}

// Products adds to each of the given lanes the sum of values[i] times the
// lane's value in rows[i]. It does the same for all of WholeGroups(lanes).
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

// Minima is Products with the smaller of two positive values in place of their product.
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

// Absent adds values[i]+1 to each of the given lanes that lacks rows[i].
// It does the same for all of WholeGroups(lanes).
func (u Unit) Absent(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	switch g, count := span(lanes); {
	case len(rows) == 0:
	case u.portable():
		absentGo(sums, p.Rows, lanes, rows, values)
	case u.wide():
		absentAVX512(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], count, &rows[0], &values[0], len(rows))
	default:
		for ; count > 0; g, count = g+narrow, count-narrow {
			absentAVX2(&sums[g*Group], &p.Rows[0].cells[0], g, &ones[0][0], min(count, narrow), &rows[0], &values[0], len(rows))
		}
	}
}

// Composition is Products into shared and AbsentMultiples into absent. It also takes one
// from the count of each lane that has a row's k-mer. It may read Slack more rows.
func (u Unit) Composition(shared *[Lanes]float64, absent *[Lanes]uint64, counts *[Lanes]uint32, p *Panel, lanes uint64, rows, multiples []uint32, values []float64) {
	for len(rows) > 0 {
		n := min(len(rows), 1<<8-1) // that a byte can count
		if u.wide() {
			g, count := span(lanes)
			compositionAVX512(&shared[g*Group], &absent[0], &counts[0], &p.Rows[0].cells[0], g, &p.cells[g][0], &multiples[0], count, &rows[0], &values[0], n)
		} else {
			u.Products(shared, p, lanes, rows[:n], values)
			u.AbsentMultiples(absent, p, rows[:n], multiples)
			if u.portable() {
				subtractPresentGo(counts, p.Rows, rows[:n])
			} else {
				subtractPresentAVX2(&counts[0], &p.Rows[0].cells[0], &rows[0], n)
			}
		}
		rows, multiples, values = rows[n:], multiples[n:], values[n:]
	}
}

// common[b][flank][x] is how many bits x shares with one half of the byte b.
var common = func() *[256][2][16]uint8 {
	t := new([256][2][16]uint8)
	for b := range t {
		for x := range 16 {
			t[b][0][x], t[b][1][x] = uint8(bits.OnesCount(uint(b&x))), uint8(bits.OnesCount(uint(b>>4&x)))
		}
	}
	return t
}()

// CountExpected adds, for each core, the number of k-mers that both it and each
// lane expect. A core's ID is its index in laneMasks, where all bytes but the
// first usedBytes are zero.
func (u Unit) CountExpected(counts *[Lanes]uint32, laneMasks []LaneMasks, usedBytes int, cores []uint64) {
	if u.portable() {
		countExpectedGo(counts, laneMasks, usedBytes, cores)
		return
	}
	for len(cores) > 0 {
		n := min(len(cores), 1<<16/(MaxAlphabet*MaxAlphabet)) // whose k-mers 16 bits can count
		if u.wide() {
			countExpectedAVX512(&counts[0], &laneMasks[0][0][0], &common[0][0][0], usedBytes, &cores[0], n)
		} else {
			countExpectedAVX2(&counts[0], &laneMasks[0][0][0], &common[0][0][0], usedBytes, &cores[0], n)
			countExpectedAVX2(&counts[Lanes/2], &laneMasks[0][0][Lanes/2], &common[0][0][0], usedBytes, &cores[0], n)
		}
		cores = cores[n:]
	}
}

// Transpose fills sets from the first usedBytes bytes of laneMasks.
func (u Unit) Transpose(sets *LaneSets, laneMasks *LaneMasks, usedBytes int) {
	if u.portable() {
		transposeGo(sets, laneMasks, usedBytes)
	} else if u.wide() {
		transposeAVX512(&sets[0], &laneMasks[0][0], usedBytes)
	} else {
		transposeAVX2(&sets[0], &laneMasks[0][0], usedBytes)
	}
}

// InitRows initialises the rows of one core's k-mers, and may overwrite Slack more.
func (u Unit) InitRows(rows []Row, sets *LaneSets, alphabet int) {
	if u.portable() {
		initRowsGo(rows, sets, alphabet)
	} else {
		initRowsAVX2(&rows[:alphabet*alphabet+Slack][0].cells[0], &sets[0], (alphabet+3)/4, alphabet)
	}
}

// InitEachRow initialises a row for each k-mer, given as a core ID above a code.
func (u Unit) InitEachRow(rows []Row, laneMasks []LaneMasks, kmers []uint32, flanks []Flanks) {
	if u.portable() {
		initEachRowGo(rows, laneMasks, kmers, flanks)
	} else if len(kmers) > 0 {
		initEachRowAVX2(&rows[:len(kmers)][0].cells[0], &laneMasks[0][0][0], &kmers[0], len(kmers), &flanks[0][0].offset)
	}
}
