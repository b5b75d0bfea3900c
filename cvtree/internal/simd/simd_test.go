package simd

import (
	"math/bits"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/isa"
)

// guarded returns a copy of s, with room for slack more, that ends where
// readable memory does: a loop that goes further than it may faults.
func guarded[T any](t testing.TB, s []T, slack int) []T {
	page, size := os.Getpagesize(), (len(s)+slack)*int(unsafe.Sizeof(s[0]))
	end := (size/page + 1) * page
	region, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unix.Munmap(region) })
	if err := unix.Mprotect(region[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	for i := range end {
		region[i] = 0xff // NaN, or an index far out of range
	}
	return append(unsafe.Slice((*T)(unsafe.Pointer(&region[end-size])), len(s)+slack)[:0], s...)
}

func filled[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

// fuzzTwins requires each instruction set to give what the portable one does,
// from the same random numbers, for lengths from 1 up.
func fuzzTwins[T any](f *testing.F, run func(t *testing.T, u Unit, rng *rand.Rand, n int) T) {
	for seed, n := range []uint16{0, 1, 2, 4, 6, 7, 8, 14, 15, 16, 18, 30, 31, 32, 64, 162, 163, 254, 255, 256, 511, 700, 1022} {
		f.Add(uint64(seed), n)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint16) {
		var want T
		for _, set := range isa.Supported() {
			got := run(t, Unit(set), rand.New(rand.NewPCG(seed, 0)), 1+int(n)%LaneKmers)
			if set == isa.Portable {
				want = got
			} else if !reflect.DeepEqual(got, want) {
				t.Errorf("%v gives %v, not %v", set, got, want)
			}
		}
	})
}

func FuzzUnpack(f *testing.F) {
	type result struct {
		rows   []uint32
		values []float64
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) result {
		var firstRows []uint32
		crowd, patch := 1+rng.IntN(12), rng.IntN(2*n)
		kmers := make([]uint32, n+Slack)
		for i := range kmers {
			if kmers[i] = rng.Uint32N(FirstKmer) | 1<<DenShift; i == patch {
				kmers[i] %= 1 << DenShift
			}
			if i == 0 || i >= n || rng.IntN(crowd) == 0 {
				kmers[i] |= FirstKmer
				firstRows = append(firstRows, rng.Uint32N(1<<30))
			}
		}
		rows, values := guarded(t, make([]uint32, n), Slack), guarded(t, make([]float64, n), Slack)
		got, patched := u.Unpack(rows, values, guarded(t, kmers, 0), guarded(t, firstRows[:len(firstRows)-Slack], Slack), 0.9+rng.Float64()/5, 1)
		if got != n || patch < n && !patched || patch >= n+Slack && patched {
			t.Errorf("%v: %d kmers of %d; patched %v for kmer %d", u, got, n, patched, patch)
		}
		if patch < n {
			values[patch] = 0
		}
		return result{rows, values}
	})
}

// someKmers returns n of so many rows in order, with values.
func someKmers(rng *rand.Rand, n, of int) ([]uint32, []float64) {
	var rows []uint32
	for _, row := range slices.Sorted(slices.Values(rng.Perm(of)[:n])) {
		rows = append(rows, uint32(row))
	}
	return rows, filled(n, func() float64 { return 9 * rng.Float64() })
}

func somePanel(t testing.TB, u Unit, rng *rand.Rand, kmers, rows int) *Panel {
	p := NewPanel()
	p.Rows = guarded(t, filled(rows, func() Row { return Row{Lacks: rng.Uint64()} }), Slack)
	for lane := range Lanes {
		rows, values := someKmers(rng, kmers, rows)
		if lane == 5 {
			u.Mark(p, lane, guarded(t, rows, 0))
		} else {
			u.Scatter(p, lane, rows, values)
		}
	}
	return p
}

func FuzzSums(f *testing.F) {
	type result struct {
		rows   []Row
		sums   [4][]float64
		absent [2][]uint64
		counts []uint32
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		all := n + rng.IntN(2)*rng.IntN(5*n)
		p := somePanel(t, u, rng, n, all)
		for i := range r.sums {
			r.sums[i] = guarded(t, filled(Lanes, rng.Float64), 0)
		}
		for i := range r.absent {
			r.absent[i] = guarded(t, filled(Lanes, rng.Uint64), 0)
		}
		multiples := guarded(t, filled(n, func() uint32 { return mostMultiple - 1 - rng.Uint32N(9) }), 0)
		r.rows, r.counts = p.Rows, guarded(t, filled(Lanes, rng.Uint32), 0)
		sums := func(i int) *[Lanes]float64 { return (*[Lanes]float64)(r.sums[i]) }
		rows, values := someKmers(rng, n, all)
		exact, values := guarded(t, rows, 0), guarded(t, values, 0)
		for groups := range Groups {
			first := rng.IntN(Groups - groups)
			lanes := uint64(1)<<(first*Group+rng.IntN(Group)) | 1<<((first+groups)*Group+rng.IntN(Group))
			u.Products(sums(0), p, lanes, exact, values)
			u.Minima(sums(1), p, lanes, exact, values)
			u.Absent(sums(2), p, lanes, exact, values)
			u.Composition(sums(3), (*[Lanes]uint64)(r.absent[0]), (*[Lanes]uint32)(r.counts), p, lanes, guarded(t, rows, Slack), multiples, values)
			u.AbsentMultiples((*[Lanes]uint64)(r.absent[1]), p, guarded(t, rows, Slack), multiples)
		}
		return r
	})
}

func FuzzFindMultiples(f *testing.F) {
	type result struct {
		multiples, rows []uint32
		values          []float64
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) result {
		shift := (rng.Float64() - 0.5) / 100
		var want []uint32
		values := filled(n, func() float64 {
			num, den := 1+rng.IntN(1<<rng.IntN(NumBits)), 1+rng.IntN(1<<rng.IntN(DenBits))
			if want = append(want, 0); num*Denominator%den == 0 && num*Denominator/den < mostMultiple {
				want[len(want)-1] = uint32(num * Denominator / den)
			}
			return Value(float64(num-den)/float64(den), 1+shift, shift)
		})
		r := result{guarded(t, make([]uint32, n), 0), guarded(t, make([]uint32, n), 0), guarded(t, make([]float64, n), 0)}
		others := u.FindMultiples(r.multiples, r.rows, r.values, guarded(t, filled(n, rng.Uint32), 0), guarded(t, values, 0), Denominator/(1+shift))
		if !slices.Equal(r.multiples, want) {
			t.Errorf("%v finds %v, not %v", u, r.multiples, want)
		}
		return result{r.multiples, r.rows[:others], r.values[:others]}
	})
}

func FuzzMasks(f *testing.F) {
	type result struct {
		counts    []uint32
		all, some []Row
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		alphabet, full := 2+n%(MaxAlphabet-1), rng.IntN(3) == 0
		var valid uint64
		var flanks []Flanks
		for code := range alphabet * alphabet {
			valid |= 1<<Before(code/alphabet) | 1<<After(code%alphabet)
			flanks = append(flanks, FlanksOf(code/alphabet, code%alphabet))
		}
		masks := func() uint64 {
			if full {
				return valid
			}
			return rng.Uint64() & valid
		}
		usedBytes, laneMasks := (alphabet+3)/4, guarded(t, make([]LaneMasks, 3), 0)
		for i := range len(laneMasks) * Lanes {
			m := masks()
			for p := range MaskBytes {
				laneMasks[i/Lanes][p][i%Lanes] = uint8(m >> (8 * p))
			}
		}
		r.counts = guarded(t, filled(Lanes, rng.Uint32), 0)
		u.CountExpected((*[Lanes]uint32)(r.counts), laneMasks, usedBytes, guarded(t, filled(n, func() uint64 { return rng.Uint64N(3)<<MaskBits | masks() }), 0))

		sets := &guarded(t, make([]LaneSets, 1), 0)[0]
		u.Transpose(sets, &laneMasks[2], usedBytes)
		r.all, r.some = guarded(t, make([]Row, len(flanks)), Slack), guarded(t, make([]Row, n), 0)
		u.InitRows(r.all, sets, alphabet)
		kmers := filled(n, func() uint32 { return rng.Uint32N(3)<<CodeBits | rng.Uint32N(uint32(len(flanks))) })
		u.InitEachRow(r.some, laneMasks, guarded(t, kmers, 0), guarded(t, flanks, 0))
		return r
	})
}

func FuzzTranslate(f *testing.F) {
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) []byte {
		anyByte := func() byte { return byte(rng.Uint32()) }
		table := [256]byte(slices.Repeat([]byte{anyByte()}, 256))
		copy(table['A':], filled(26, anyByte))
		copy(table['a':], table['A':'Z'+1])
		table['\n'] = Break
		residues := guarded(t, make([]byte, n), RollSlack)
		u.Translate(residues, guarded(t, filled(n, anyByte), RollSlack), &table)
		return residues
	})
}

func FuzzRollAndSort(f *testing.F) {
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) [3][]uint32 {
		size, k, keys := 2+rng.Uint32N(MaxAlphabet-1), 2, uint32(1)
		for k == 2 || keys*size < 1<<(32-FlankBits) && rng.IntN(8) > 0 {
			k, keys = k+1, keys*size
		}
		residues := filled(n+k-1, func() byte { return byte(rng.Uint32N(size)) })
		residues[0], residues[len(residues)-1] = Break, Break
		found := guarded(t, make([]uint32, n), RollSlack)
		Roll(u, found, guarded(t, residues, RollSlack), k, size, keys)

		buckets, next := guarded(t, make([]uint32, 2*n), 0), guarded(t, []int64{0, int64(n)}, 0)
		Distribute(u, buckets, next, guarded(t, found, 0), 0, FlankBits+bits.Len32(keys-1)-1)
		sorted := guarded(t, make([]uint32, n), 0)
		SortByDigit(u, sorted, guarded(t, found, 0), guarded(t, make([]uint32, 2<<rng.IntN(11)), 0), rng.IntN(32))
		return [3][]uint32{found, buckets, sorted}
	})
}

func FuzzCollapseAndPack(f *testing.F) {
	type result struct {
		distinct, repeats, kmers []uint32
		cores                    []uint64
		stops                    []Packed
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		size, keys, room := 2+rng.Uint32N(MaxAlphabet-1), 1+rng.Uint32N(uint32(n))>>rng.IntN(8), rng.IntN(2*n)
		residue := func() uint32 {
			if rng.IntN(10) == 0 {
				return Break
			}
			return rng.Uint32N(size)
		}
		sorted := filled(n, func() uint32 { return ^rng.Uint32N(keys)<<FlankBits | residue()<<ResidueBits | residue() })
		slices.Sort(sorted)
		sorted, repeats := guarded(t, sorted, 0), guarded(t, make([]uint32, n), 0)
		n = Collapse(u, sorted, repeats)
		r.distinct, r.repeats = guarded(t, sorted[:n], 0), guarded(t, repeats[:n], 0)

		cores, kmers := guarded(t, make([]uint64, room), Codes), guarded(t, make([]uint32, room), Codes)
		for at := 0; at < n; at++ {
			p := Pack(u, cores, kmers, room, r.distinct[at:], r.repeats[at:], int(size))
			r.stops, r.cores, r.kmers = append(r.stops, p), append(r.cores, cores[:p.Cores]...), append(r.kmers, kmers[:p.Kmers]...)
			at += p.Occurrences
		}
		return r
	})
}

func FuzzMoments(f *testing.F) {
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) [2]float64 {
		sum, squares := u.Moments(guarded(t, filled(n, rng.NormFloat64), Slack-1))
		return [2]float64{sum, squares}
	})
}
