package simd

import "math/bits"

// An Occurrence of a middle packs its key, the letter before it, and the letter
// after it. Either letter may be Break. Short keys take the narrow form, and
// only that has assembly.
type Occurrence interface{ uint32 | uint64 }

// The fields of an Occurrence.
const (
	LetterBits = 5
	SideBits   = 2 * LetterBits
	Break      = 1<<LetterBits - 1 // the letter that no word reaches across
)

// sideMasks gives the mask bits for the two outer letters of an occurrence.
var sideMasks = func() (t [1 << SideBits]uint64) {
	for sides := range t {
		if before := sides >> LetterBits; before < MostLetters {
			t[sides] |= 1 << Before(before)
		}
		if after := sides & Break; after < MostLetters {
			t[sides] |= 1 << After(after)
		}
	}
	return t
}()

// Expects returns how many words a middle's masks expect.
func Expects(middle uint64) int {
	return bits.OnesCount64(middle&BeforeMasks) * bits.OnesCount64(middle&(Masks^BeforeMasks))
}

// RollSlack is how many elements Translate and Roll may touch past the end of each slice.
const RollSlack = 32

// Translate looks each byte of text up in a table, which must give Break for a
// line end, the same for either case of a letter, and one value for all else.
func (u Unit) Translate(letters, text []byte, table *[256]byte) {
	if !u.portable() && len(text) > 0 {
		translateAVX2(&letters[:len(text)+RollSlack][0], &text[:len(text)+RollSlack][0], len(text), &table[0])
		return
	}
	_, letters = table[0], letters[:len(text)]
	for i, b := range text {
		letters[i] = table[b]
	}
}

// Roll fills found with the occurrences in each k letters in turn. Size is
// that of the alphabet, and keys is size to the power k-2.
func Roll[O Occurrence](u Unit, found []O, letters []byte, k int, size, keys O) {
	if narrow, ok := any(found).([]uint32); !ok || u.portable() {
		rollGo(found, letters, k, size, keys)
	} else if to, from := &narrow[:len(found)+RollSlack][0], &letters[:len(letters)+RollSlack][0]; u.wide() {
		rollAVX512(to, from, len(found), k, int(size))
	} else {
		rollAVX2(to, from, len(found), k, int(size))
	}
}

func rollGo[O Occurrence](found []O, letters []byte, k int, size, keys O) {
	var key O
	for _, letter := range letters[1 : k-1] {
		key = key*size + O(letter)
	}
	before, firsts, lasts := O(letters[0]), letters[1:][:len(found)], letters[k-1:][:len(found)]
	for i := range found {
		first, after := O(firsts[i]), O(lasts[i])
		found[i] = key<<SideBits | before<<LetterBits | after
		key, before = key*size-(first*keys-after), first
	}
}

// Deal puts each occurrence at the next place of its bucket, (o-lo)>>shift.
func Deal[O Occurrence](u Unit, waiting []O, next []int64, found []O, lo uint64, shift int) {
	if narrow, ok := any(found).([]uint32); ok && !u.portable() && len(found) > 0 {
		dealAMD64(&any(waiting).([]uint32)[0], &next[0], &narrow[0], len(found), lo, shift)
		return
	}
	for _, o := range found {
		at := &next[(uint64(o)-lo)>>(shift&63)]
		waiting[*at] = o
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
type Packed struct{ Occurrences, Middles, Words int }

// Pack turns collapsed occurrences into middles and words, for an alphabet of
// the given size. It stops once it has made more than room words, and before a
// middle that is out of the ordinary: one with no word, with 256 occurrences or
// more, or that needs a patch. Both results need space for room+MostWords.
func Pack[O Occurrence](u Unit, middles []uint64, words []uint32, room int, distinct []O, repeats []uint32, size int) (p Packed) {
	middles, words, repeats = middles[:room+MostWords], words[:room+MostWords], repeats[:len(distinct)]
	if narrow, ok := any(distinct).([]uint32); ok && u.wide() && len(distinct) > 0 {
		p.Occurrences, p.Middles, p.Words = packAVX512(&middles[0], &words[0], room, &narrow[0], &repeats[0], len(distinct), &sideMasks[0], size)
		return p
	}
	var c SideCounts
	for p.Occurrences < len(distinct) && p.Words <= room {
		rest, times := distinct[p.Occurrences:], repeats[p.Occurrences:]
		n, masks := CountSides(&c, rest, times)
		if c.Total >= 1<<8 {
			break
		}
		packed := packWords((*[MostWords]uint32)(words[p.Words:]), &c, rest[:n], times, uint32(size))
		if packed == 0 {
			break
		}
		words[p.Words] |= FirstWord
		middles[p.Middles] = uint64(rest[0]>>SideBits)<<MaskBits | masks
		p = Packed{p.Occurrences + n, p.Middles + 1, p.Words + packed}
	}
	return p
}

// SideCounts say how often a middle was seen: in all, and with each letter on
// each side. The counts for Break mean nothing.
type SideCounts struct {
	Before, After [Break + 1]uint32
	Total         uint32
}

// CountSides counts the first middle, and returns how many of distinct are its.
//
//go:noinline
func CountSides[O Occurrence](c *SideCounts, distinct []O, repeats []uint32) (n int, masks uint64) {
	*(*[MostLetters]uint32)(c.Before[:]), *(*[MostLetters]uint32)(c.After[:]) = [MostLetters]uint32{}, [MostLetters]uint32{}
	last, total, table := distinct[0]|(1<<SideBits-1), uint32(0), &sideMasks
	repeats = repeats[:len(distinct)]
	for ; n < len(distinct) && distinct[n] <= last; n++ {
		sides, count := distinct[n]%(1<<SideBits), repeats[n]
		c.Before[sides>>LetterBits] += count
		c.After[sides&Break] += count
		masks, total = masks|table[sides], total+count
	}
	c.Total = total
	return n, masks
}

// packWords returns how many words it packed, or none if a ratio does not fit.
//
//go:noinline
func packWords[O Occurrence](words *[MostWords]uint32, c *SideCounts, distinct []O, repeats []uint32, size uint32) int {
	n, total := uint(0), c.Total
	_, repeats = words[0], repeats[:len(distinct)]
	for i, o := range distinct {
		before, after := uint32(o)>>LetterBits&Break, uint32(o)&Break
		if before == Break || after == Break {
			continue
		}
		num, den := repeats[i]*total, c.Before[before]*c.After[after]
		if num >= 1<<NumBits || den >= 1<<DenBits {
			return 0
		}
		words[n%MostWords] = before*size + after | num<<NumShift | den<<DenShift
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
