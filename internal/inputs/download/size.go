package download

import (
	"iter"

	"allpairs/io/input"
)

// genomeBytes is about the size of a bacterial genome.
const genomeBytes = 5_000_000

// SizeUnknown reports whether an input is yet to be downloaded for the first time.
func SizeUnknown(f input.File) bool { return f.IsRemote() && f.Size == 0 }

// AssumedWeight stands in for the Weight of inputs of unknown size. It is the mean of the others', if there are any.
func AssumedWeight(inputs iter.Seq[input.File]) int64 {
	var total, known int64
	for f := range inputs {
		if !SizeUnknown(f) {
			total, known = total+f.Weight(), known+1
		}
	}
	if known == 0 {
		return genomeBytes
	}
	return total / known
}

// Weights returns the Weight of each input, or AssumedWeight if its size is unknown.
func Weights(inputs iter.Seq[input.File]) (weights []int64) {
	assumed := AssumedWeight(inputs)
	for f := range inputs {
		weight := f.Weight()
		if SizeUnknown(f) {
			weight = assumed
		}
		weights = append(weights, weight)
	}
	return weights
}
