// Package popcount counts the bits that one bit set has in common with each of 64 others.
package popcount

import "math/bits"

// Lanes is how many bit sets a panel has.
const Lanes = 64

// Words has a word for each lane. A panel is a list of them, with 64 more bits of every set in each.
type Words [Lanes]uint64

// A Func sets the count of each lane of theirs to the bits that it shares with one lane of
// ours. The two panels are equally long, and not empty.
type Func func(counts *Words, theirs, ours []Words, lane int)

const portableCycles = 80

func portable(counts *Words, theirs, ours []Words, lane int) {
	*counts = Words{}
	for i := range theirs {
		if word := ours[i][lane]; word != 0 {
			for l, other := range &theirs[i] {
				counts[l] += uint64(bits.OnesCount64(word & other))
			}
		}
	}
}
