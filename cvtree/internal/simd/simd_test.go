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
			got := run(t, Unit(set), rand.New(rand.NewPCG(seed, 0)), 1+int(n)%MaxWords)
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
		var bases []uint32
		crowd, patch := 1+rng.IntN(12), rng.IntN(2*n)
		words := make([]uint32, n+Slack)
		for i := range words {
			if words[i] = rng.Uint32N(FirstWord) | 1<<DenShift; i == patch {
				words[i] %= 1 << DenShift
			}
			if i == 0 || i >= n || rng.IntN(crowd) == 0 {
				words[i] |= FirstWord
				bases = append(bases, rng.Uint32N(1<<30))
			}
		}
		rows, values := guarded(t, make([]uint32, n), Slack), guarded(t, make([]float64, n), Slack)
		got, patched := u.Unpack(rows, values, guarded(t, words, 0), guarded(t, bases[:len(bases)-Slack], Slack), 0.9+rng.Float64()/5, 1)
		if got != n || patch < n && !patched || patch >= n+Slack && patched {
			t.Errorf("%v: %d words of %d; patched %v for word %d", u, got, n, patched, patch)
		}
		if patch < n {
			values[patch] = 0
		}
		return result{rows, values}
	})
}

// someWords returns n of so many rows in order, with values.
func someWords(rng *rand.Rand, n, of int) ([]uint32, []float64) {
	var rows []uint32
	for _, row := range slices.Sorted(slices.Values(rng.Perm(of)[:n])) {
		rows = append(rows, uint32(row))
	}
	return rows, filled(n, func() float64 { return 9 * rng.Float64() })
}

func somePanel(t testing.TB, u Unit, rng *rand.Rand, words, rows int) *Panel {
	p := NewPanel()
	p.Rows = guarded(t, filled(rows, func() Row { return Row{Lacks: rng.Uint64()} }), Slack)
	for lane := range Lanes {
		rows, values := someWords(rng, words, rows)
		if lane == 5 {
			u.Mark(p, lane, guarded(t, rows, 0))
		} else {
			u.Deposit(p, lane, rows, values)
		}
	}
	return p
}

func FuzzSums(f *testing.F) {
	type result struct {
		rows   []Row
		sums   [5][]float64
		counts []uint32
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		all := n + rng.IntN(2)*rng.IntN(5*n)
		p := somePanel(t, u, rng, n, all)
		for i := range r.sums {
			r.sums[i] = guarded(t, filled(Lanes, rng.Float64), 0)
		}
		r.rows, r.counts = p.Rows, guarded(t, filled(Lanes, rng.Uint32), 0)
		sums := func(i int) *[Lanes]float64 { return (*[Lanes]float64)(r.sums[i]) }
		rows, values := someWords(rng, n, all)
		exact, values := guarded(t, rows, 0), guarded(t, values, 0)
		for groups := range Groups {
			first := rng.IntN(Groups - groups)
			lanes := uint64(1)<<(first*Group+rng.IntN(Group)) | 1<<((first+groups)*Group+rng.IntN(Group))
			u.Products(sums(0), p, lanes, exact, values)
			u.Minima(sums(1), p, lanes, exact, values)
			u.Missed(sums(2), p, lanes, exact, values)
			u.Meet(sums(3), sums(4), (*[Lanes]uint32)(r.counts), p, lanes, guarded(t, rows, Slack), values)
		}
		return r
	})
}

func FuzzMasks(f *testing.F) {
	type result struct {
		counts    []uint32
		all, some []Row
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		letters, full := 2+n%(MostLetters-1), rng.IntN(3) == 0
		var valid uint64
		var sides []Sides
		for code := range letters * letters {
			valid |= 1<<Before(code/letters) | 1<<After(code%letters)
			sides = append(sides, SidesOf(code/letters, code%letters))
		}
		masks := func() uint64 {
			if full {
				return valid
			}
			return rng.Uint64() & valid
		}
		depth, planes := (letters+3)/4, guarded(t, make([]Planes, 3), 0)
		for i := range len(planes) * Lanes {
			m := masks()
			for p := range MaxPlanes {
				planes[i/Lanes][p][i%Lanes] = uint8(m >> (8 * p))
			}
		}
		r.counts = guarded(t, filled(Lanes, rng.Uint32), 0)
		u.Expected((*[Lanes]uint32)(r.counts), planes, depth, guarded(t, filled(n, func() uint64 { return rng.Uint64N(3)<<MaskBits | masks() }), 0))

		sets := &guarded(t, make([]Sets, 1), 0)[0]
		u.Transpose(sets, &planes[2], depth)
		r.all, r.some = guarded(t, make([]Row, len(sides)), Slack), guarded(t, make([]Row, n), 0)
		u.Expect(r.all, sets, letters)
		words := filled(n, func() uint32 { return rng.Uint32N(3)<<CodeBits | rng.Uint32N(uint32(len(sides))) })
		u.ExpectEach(r.some, planes, guarded(t, words, 0), guarded(t, sides, 0))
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
		letters := guarded(t, make([]byte, n), RollSlack)
		u.Translate(letters, guarded(t, filled(n, anyByte), RollSlack), &table)
		return letters
	})
}

func FuzzRollAndSort(f *testing.F) {
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) [3][]uint32 {
		size, k, keys := 2+rng.Uint32N(MostLetters-1), 2, uint32(1)
		for k == 2 || keys*size < 1<<(32-SideBits) && rng.IntN(8) > 0 {
			k, keys = k+1, keys*size
		}
		letters := filled(n+k-1, func() byte { return byte(rng.Uint32N(size)) })
		letters[0], letters[len(letters)-1] = Break, Break
		found := guarded(t, make([]uint32, n), RollSlack)
		Roll(u, found, guarded(t, letters, RollSlack), k, size, keys)

		waiting, next := guarded(t, make([]uint32, 2*n), 0), guarded(t, []int64{0, int64(n)}, 0)
		Deal(u, waiting, next, guarded(t, found, 0), 0, SideBits+bits.Len32(keys-1)-1)
		sorted := guarded(t, make([]uint32, n), 0)
		SortByDigit(u, sorted, guarded(t, found, 0), guarded(t, make([]uint32, 2<<rng.IntN(11)), 0), rng.IntN(32))
		return [3][]uint32{found, waiting, sorted}
	})
}

func FuzzCollapseAndPack(f *testing.F) {
	type result struct {
		distinct, repeats, words []uint32
		middles                  []uint64
		stops                    []Packed
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) (r result) {
		size, keys, room := 2+rng.Uint32N(MostLetters-1), 1+rng.Uint32N(uint32(n))>>rng.IntN(8), rng.IntN(2*n)
		letter := func() uint32 {
			if rng.IntN(10) == 0 {
				return Break
			}
			return rng.Uint32N(size)
		}
		sorted := filled(n, func() uint32 { return ^rng.Uint32N(keys)<<SideBits | letter()<<LetterBits | letter() })
		slices.Sort(sorted)
		sorted, repeats := guarded(t, sorted, 0), guarded(t, make([]uint32, n), 0)
		n = Collapse(u, sorted, repeats)
		r.distinct, r.repeats = guarded(t, sorted[:n], 0), guarded(t, repeats[:n], 0)

		middles, words := guarded(t, make([]uint64, room), MostWords), guarded(t, make([]uint32, room), MostWords)
		for at := 0; at < n; at++ {
			p := Pack(u, middles, words, room, r.distinct[at:], r.repeats[at:], int(size))
			r.stops, r.middles, r.words = append(r.stops, p), append(r.middles, middles[:p.Middles]...), append(r.words, words[:p.Words]...)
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
