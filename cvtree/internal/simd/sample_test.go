package simd

import (
	"math/rand/v2"
	"testing"

	"allpairs/internal/sys/isa"
)

func FuzzSample(f *testing.F) {
	type result struct {
		kept     []uint32
		checksum uint32
	}
	fuzzTwins(f, func(t *testing.T, u Unit, rng *rand.Rand, n int) result {
		found := guarded(t, filled(n, rng.Uint32), 0)
		kept, checksum := Sample(u, found, 2+rng.IntN(MaxSample-1)>>rng.IntN(13))
		return result{found[:kept], checksum}
	})
}

// A quotient is most easily wrong for the highest keys.
func TestSampleKeepsOneOfEachRateKeys(t *testing.T) {
	for _, set := range isa.Supported() {
		for rate := 2; rate <= MaxSample; rate += 1 + rate/16 {
			checkHighestKeys[uint32](t, Unit(set), rate, 1<<(32-FlankBits))
			checkHighestKeys[uint64](t, Unit(set), rate, 1<<(64-sampleBits))
		}
		checkHighestKeys[uint64](t, Unit(set), MaxSample, 1<<(64-sampleBits))
	}
}

func checkHighestKeys[O Occurrence](t *testing.T, u Unit, rate int, keys O) {
	const want, flanks = 16, 0x2a5
	first := keys/O(rate) - want
	found := make([]O, want*rate)
	for i := range found {
		found[i] = (first*O(rate)+O(i))<<FlankBits | flanks
	}
	if kept, _ := Sample(u, found, rate); kept != want {
		t.Fatalf("%v keeps %d of %d keys, at 1 in %d", u, kept, len(found), rate)
	}
	for i, o := range found[:want] {
		if o != (first+O(i))<<FlankBits|flanks {
			t.Fatalf("%v, at 1 in %d: occurrence %d is %#x", u, rate, i, o)
		}
	}
}
