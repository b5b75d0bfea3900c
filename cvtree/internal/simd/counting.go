package simd

import "math/bits"

// An Occurrence of a core packs its key, the residue before it, and the residue
// after it. Either residue may be Break. Short keys take the narrow form, and
// only that has assembly.
type Occurrence interface{ uint32 | uint64 }

// The fields of an Occurrence.
const (
	ResidueBits = 5
	FlankBits   = 2 * ResidueBits
	Break       = 1<<ResidueBits - 1 // an ambiguous residue or a record's end: no k-mer spans it
)

// flankMasks gives the mask bits for the two flanking residues of an occurrence.
var flankMasks = func() (t [1 << FlankBits]uint64) {
	for flanks := range t {
		if before := flanks >> ResidueBits; before < MaxAlphabet {
			t[flanks] |= 1 << Before(before)
		}
		if after := flanks & Break; after < MaxAlphabet {
			t[flanks] |= 1 << After(after)
		}
	}
	return t
}()

// Expects returns how many k-mers a core's masks expect.
func Expects(core uint64) int {
	return bits.OnesCount64(core&BeforeMasks) * bits.OnesCount64(core&(Masks^BeforeMasks))
}

// RollSlack is how many elements Translate and Roll may touch past the end of each slice.
const RollSlack = 32

// Translate looks each byte of text up in a table, which must give Break for a
// line end, the same for either case, and one value for all else.
func (u Unit) Translate(residues, text []byte, table *[256]byte) {
	if !u.portable() && len(text) > 0 {
		translateAVX2(&residues[:len(text)+RollSlack][0], &text[:len(text)+RollSlack][0], len(text), &table[0])
		return
	}
	_, residues = table[0], residues[:len(text)]
	for i, b := range text {
		residues[i] = table[b]
	}
}

// Roll fills found with the occurrences in each k residues in turn. Size is
// that of the alphabet, and keys is size to the power k-2.
func Roll[O Occurrence](u Unit, found []O, residues []byte, k int, size, keys O) {
	if narrow, ok := any(found).([]uint32); !ok || u.portable() {
		rollGo(found, residues, k, size, keys)
	} else if to, from := &narrow[:len(found)+RollSlack][0], &residues[:len(residues)+RollSlack][0]; u.wide() {
		rollAVX512(to, from, len(found), k, int(size))
	} else {
		rollAVX2(to, from, len(found), k, int(size))
	}
}

func rollGo[O Occurrence](found []O, residues []byte, k int, size, keys O) {
	var key O
	for _, residue := range residues[1 : k-1] {
		key = key*size + O(residue)
	}
	before, firsts, lasts := O(residues[0]), residues[1:][:len(found)], residues[k-1:][:len(found)]
	for i := range found {
		first, after := O(firsts[i]), O(lasts[i])
		found[i] = key<<FlankBits | before<<ResidueBits | after
		key, before = key*size-(first*keys-after), first
	}
}

// Distribute puts each occurrence at the next place of its bucket, (o-lo)>>shift.
func Distribute[O Occurrence](u Unit, buckets []O, next []int64, found []O, lo uint64, shift int) {
	if narrow, ok := any(found).([]uint32); ok && !u.portable() && len(found) > 0 {
		distributeAMD64(&any(buckets).([]uint32)[0], &next[0], &narrow[0], len(found), lo, shift)
		return
	}
	for _, o := range found {
		at := &next[(uint64(o)-lo)>>(shift&63)]
		buckets[*at] = o
		*at++
	}
}

// SortByDigit is one pass of a radix sort, on the digit above shift bits. Next
// is space for a count of each of its values.
func SortByDigit[O Occurrence](u Unit, to, from []O, next []uint32, shift int) {
	clear(next)
	if narrow, ok := any(from).([]uint32); ok && !u.portable() && len(from) > 0 {
		sortByDigitAMD64(&any(to[:len(from)]).([]uint32)[0], &narrow[0], len(from), &next[0], len(next), bits.TrailingZeros(uint(len(next)))<<8|shift)
		return
	}
	mask := uint64(len(next) - 1)
	_ = next[mask]
	for _, o := range from {
		next[uint64(o)>>(shift&63)&mask]++
	}
	var sum uint32
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	for _, o := range from {
		i := uint64(o) >> (shift & 63) & mask
		at := next[i]
		to[at], next[i] = o, at+1
	}
}

// Collapse moves the distinct numbers to the front, with how often each came,
// and says how many they are.
func Collapse[O Occurrence](u Unit, sorted []O, repeats []uint32) int {
	if len(sorted) == 0 {
		return 0
	}
	repeats = repeats[:len(sorted)]
	if narrow, ok := any(sorted).([]uint32); ok && u.wide() {
		return collapseAVX512(&narrow[0], &repeats[0], len(sorted))
	}
	n, run, previous := 0, uint32(0), sorted[0]
	for _, o := range sorted {
		var fresh uint32
		if o != previous {
			fresh = 1
		}
		n, run, previous = n+int(fresh), run&(fresh-1)+1, o
		sorted[n], repeats[n] = o, run
	}
	return n + 1
}

// A Packed says how far Pack got.
type Packed struct{ Occurrences, Cores, Kmers int }

// Pack turns collapsed occurrences into cores and k-mers, for an alphabet of
// the given size. It stops once it has made more than room k-mers, and before a
// core that is out of the ordinary: one with no k-mer, with 256 occurrences or
// more, or that needs a patch. Both results need space for room+Codes.
func Pack[O Occurrence](u Unit, cores []uint64, kmers []uint32, room int, distinct []O, repeats []uint32, size int) (p Packed) {
	cores, kmers, repeats = cores[:room+Codes], kmers[:room+Codes], repeats[:len(distinct)]
	if narrow, ok := any(distinct).([]uint32); ok && u.wide() && len(distinct) > 0 {
		p.Occurrences, p.Cores, p.Kmers = packAVX512(&cores[0], &kmers[0], room, &narrow[0], &repeats[0], len(distinct), &flankMasks[0], size)
		return p
	}
	var c FlankCounts
	for p.Occurrences < len(distinct) && p.Kmers <= room {
		rest, times := distinct[p.Occurrences:], repeats[p.Occurrences:]
		n, masks := CountFlanks(&c, rest, times)
		if c.Total >= 1<<8 {
			break
		}
		packed := packKmers((*[Codes]uint32)(kmers[p.Kmers:]), &c, rest[:n], times, uint32(size))
		if packed == 0 {
			break
		}
		kmers[p.Kmers] |= FirstKmer
		cores[p.Cores] = uint64(rest[0]>>FlankBits)<<MaskBits | masks
		p = Packed{p.Occurrences + n, p.Cores + 1, p.Kmers + packed}
	}
	return p
}

// FlankCounts say how often a core was seen: in all, and with each residue on
// each side. The counts for Break mean nothing.
type FlankCounts struct {
	Before, After [Break + 1]uint32
	Total         uint32
}

// CountFlanks counts the first core, and returns how many of distinct belong to it.
//
//go:noinline
func CountFlanks[O Occurrence](c *FlankCounts, distinct []O, repeats []uint32) (n int, masks uint64) {
	*(*[MaxAlphabet]uint32)(c.Before[:]), *(*[MaxAlphabet]uint32)(c.After[:]) = [MaxAlphabet]uint32{}, [MaxAlphabet]uint32{}
	last, total, table := distinct[0]|(1<<FlankBits-1), uint32(0), &flankMasks
	repeats = repeats[:len(distinct)]
	for ; n < len(distinct) && distinct[n] <= last; n++ {
		flanks, count := distinct[n]%(1<<FlankBits), repeats[n]
		c.Before[flanks>>ResidueBits] += count
		c.After[flanks&Break] += count
		masks, total = masks|table[flanks], total+count
	}
	c.Total = total
	return n, masks
}

// packKmers returns how many k-mers it packed, or none if a ratio does not fit.
//
//go:noinline
func packKmers[O Occurrence](kmers *[Codes]uint32, c *FlankCounts, distinct []O, repeats []uint32, size uint32) int {
	n, total := uint(0), c.Total
	_, repeats = kmers[0], repeats[:len(distinct)]
	for i, o := range distinct {
		before, after := uint32(o)>>ResidueBits&Break, uint32(o)&Break
		if before == Break || after == Break {
			continue
		}
		num, den := repeats[i]*total, c.Before[before]*c.After[after]
		if num >= 1<<NumBits || den >= 1<<DenBits {
			return 0
		}
		kmers[n%Codes] = before*size + after | num<<NumShift | den<<DenShift
		n++
	}
	return int(n)
}

// Moments returns the sum of the values and that of their squares. It pads them
// with zeros to a multiple of Slack.
func (u Unit) Moments(values []float64) (sum, squares float64) {
	padded := values[:(len(values)+Slack-1)/Slack*Slack]
	clear(padded[len(values):])
	var sums [2][Slack]float64
	if u.portable() || len(values) == 0 {
		for i, v := range padded {
			sums[0][uint(i)%Slack] += v
			sums[1][uint(i)%Slack] += float64(v * v)
		}
	} else {
		momentsAVX2(&sums[0][0], &padded[0], len(padded))
	}
	for i := range Slack {
		sum, squares = sum+sums[0][i], squares+sums[1][i]
	}
	return sum, squares
}
