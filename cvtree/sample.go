package cvtree

import (
	"fmt"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
)

// Sampling 1 in S chooses the components of a vector as follows. Saved results
// depend on this choice, so it must never change.
//
// One core in T is counted in full, so each kept component is exact. T is S, but
// max(2, ⌈S/4⌉) for Hao's vectors on over four symbols. Read a core as a number
// qT + r, with residues, or groups, as digits in alphabetical order. Its k-mers
// that start with d are kept if r = pick(q, T) and pick(32q + d, S) < T, where
//
//	h          = fmix32(x + 0x9e3779b9 * (1 + (x >> 32)))    MurmurHash3's finaliser
//	pick(x, n) = ((h >> 12) * n) >> 20

// fewestSampledCores is what a sample needs. With fewer, which cores it happened
// to have would matter more than the sequences, however long those are.
const fewestSampledCores = 256

func checkSample(rate int) error {
	if rate < 0 || rate > simd.MaxSample {
		return fmt.Errorf("cannot sample 1 in %d of the k-mers; give a number from 1, which keeps all, to %d", rate, simd.MaxSample)
	}
	return nil
}

// checkSampledCores refuses a k that is too short to sample.
func checkSampledCores(r count.Recipe, a Alphabet) error {
	most := r.Cores() / fewestSampledCores
	if r.Sample <= 1 || uint64(r.Sample) <= most {
		return nil
	}
	remedy := "do not sample"
	if most > 1 {
		remedy = fmt.Sprintf("sample 1 in %d at most", most)
	}
	for longer := r; longer.K <= a.conventions().longestK; longer.K++ {
		if uint64(r.Sample) <= longer.Cores()/fewestSampledCores {
			remedy = fmt.Sprintf("use a k of %d or more, or %s", longer.K, remedy)
			break
		}
	}
	return fmt.Errorf("k is %d, which for %s is too short to sample 1 in %d: %s", r.K, a, r.Sample, remedy)
}

// unusableSample explains a sample whose vector is all zero.
func unusableSample(r count.Recipe, s *format.Summary) error {
	if s.Kmers == 0 {
		return fmt.Errorf("sampling 1 in %d keeps none of its k-mers of length %d; it is too small or too repetitive to sample, so lower --sample or leave it out", r.Sample, r.K)
	}
	return fmt.Errorf("sampling 1 in %d keeps only k-mers that are exactly as common as the shorter k-mers predict; lower --sample or leave it out, or try another k", r.Sample)
}
