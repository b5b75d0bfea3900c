package popcount

import (
	"math/rand/v2"
	"testing"

	"allpairs/internal/sys/isa"
)

func TestEveryInstructionSetCountsBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, words := range []int{1, 2, 33, 100} {
		theirs, ours, lane := make([]Words, words), make([]Words, words), random.IntN(Lanes)
		var want Words
		for i := range theirs {
			ours[i][lane] = random.Uint64() | random.Uint64()
			for l := range Lanes {
				theirs[i][l] = random.Uint64() | -uint64(l%2)
				for bit := range 64 {
					want[l] += ours[i][lane] >> bit & (theirs[i][l] >> bit) & 1
				}
			}
		}
		for _, set := range isa.Supported() {
			got := Words{7}
			count, _ := For(set)
			if count(&got, theirs, ours, lane); got != want {
				t.Errorf("%v, %d words: got %v, want %v", set, words, got, want)
			}
		}
	}
}
