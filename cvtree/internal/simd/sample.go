package simd

import (
	"math"
	"math/bits"
)

// MaxSample is the largest rate for Sample. Its product with any key fits in 64 bits.
const MaxSample = 1 << sampleBits

const sampleBits = 12

// Sample keeps the occurrences of one core in rate, at the front of found, and
// says how many they are. Rate is from 2 to MaxSample.
//
// The keys are permuted by one Feistel round, and the first 1/rate are kept:
//
//	q*rate + r  ->  ((r - pick(q)) mod rate) * ceil(keys/rate) + q
//
// So a hash picks one from each rate keys in a row, independently of all other
// picks, and the new keys, q, are dense. Journals hold values that depend on
// this choice, so it must never change.
//
// The checksum is of all the occurrences, kept or not. It is a sum, and so does
// not depend on their order or on how they are divided among calls.
func Sample[O Occurrence](u Unit, found []O, rate int) (kept int, checksum uint32) {
	const step = 16
	done := 0
	if narrow, ok := any(found).([]uint32); ok && !u.portable() && len(found) >= step {
		var sums [step]uint32
		if done = len(found) / step * step; u.wide() {
			kept = sampleAVX512(&narrow[0], done, rate, &sums[0])
		} else {
			kept = sampleAVX2(&narrow[0], done, rate, &sums[0])
		}
		for _, sum := range sums {
			checksum += sum
		}
	}
	more, sum := sampleGo(found[kept:], found[done:], uint64(rate))
	return kept + more, checksum + sum
}

// sampleGo has no division, and no branch to mispredict.
func sampleGo[O Occurrence](to, from []O, rate uint64) (kept int, checksum uint32) {
	reciprocal := math.MaxUint64/rate + 1
	for _, o := range from {
		key := uint64(o >> FlankBits)
		q, _ := bits.Mul64(key, reciprocal)
		h := hash(q)
		var keep int
		if key == q*rate+pick(h, rate) {
			keep = 1
		}
		to[kept], kept = O(q)<<FlankBits|o%(1<<FlankBits), kept+keep

		// Without the square, two k-mers of one core could swap a residue unnoticed.
		h += uint32(o)
		checksum += h * h
	}
	return kept, checksum
}

// SampleFirstResidues keeps about kept in every rate of each core's first residues,
// and turns the others into Break. Such an occurrence still counts towards its core
// and its last residue, so the ratios of the k-mers that remain are exact. Like
// Sample's, this choice must never change.
func SampleFirstResidues[O Occurrence](found []O, kept, rate int) {
	for i, o := range found {
		var drop O
		if pick(hash(uint64(o>>ResidueBits)), uint64(rate)) >= uint64(kept) {
			drop = Break << ResidueBits
		}
		found[i] = o | drop
	}
}

// pick turns a hash into a number below rate.
func pick(h uint32, rate uint64) uint64 { return uint64(h>>sampleBits) * rate >> (32 - sampleBits) }

// hash is the 32-bit finaliser of MurmurHash3. The golden ratio folds in the high
// half of q, and keeps zero, which is a run of A, from always being picked.
func hash(q uint64) uint32 {
	h := uint32(q) + 0x9e3779b9*(uint32(q>>32)+1)
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
