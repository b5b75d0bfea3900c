package cv

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"allpairs/cvtree"
	"allpairs/internal/engine"
)

// No alphabet takes a k outside these.
const shortestK, longestK = 3, 27

// newAuto returns a kernel that stands in for the real one until k is chosen.
func newAuto(o Options) (*Kernel, error) {
	if o.Metric != cvtree.Hao {
		return nil, fmt.Errorf("-k auto is for the CVTree distance, and not for --metric %s; give -k a number, or leave it out for the metric's default", o.Metric)
	}
	o.AutoK, o.K = false, 0
	k, err := New(o)
	// The default may be too short for --sample.
	for o.K = shortestK; k == nil && o.K <= longestK; o.K++ {
		k, _ = New(o)
	}
	if k == nil {
		return nil, err
	}
	// The shortest k-mers are the quickest to count, and their plain counts are never all zero.
	counting := cvtree.Options{K: shortestK, Alphabet: o.Alphabet, Metric: cvtree.Cosine, Compat: o.Compat}
	k.measure, err = New(Options{Options: counting, Translate: o.Translate, GeneticCode: o.GeneticCode})
	return k, err
}

func (k *Kernel) autoK() *engine.AutoK {
	if k.measure == nil {
		return nil
	}
	return &engine.AutoK{Measure: engine.Adapt(k.measure), Suggest: k.suggestK, With: func(length int) (*engine.Kernel, error) {
		o := k.given
		o.K = length
		chosen, err := New(o)
		if err != nil {
			return nil, err
		}
		return engine.Adapt(chosen), nil
	}}
}

// suggestK rounds the ideal k, and keeps it to what the options allow.
func (k *Kernel) suggestK(median engine.Facts) (length int, limit string, err error) {
	a := alphabetOf(median.Kind)
	least, most, err := k.allowedK(a)
	if err != nil {
		return 0, "", err
	}
	ideal := max(int(math.Round(k.idealK(a, median.Residues))), shortestK)
	if ideal < least {
		limit = fmt.Sprintf("k=%d would suit it better, but is too short for --sample %d", ideal, k.given.Sample)
	}
	return min(max(ideal, least), most), limit, nil
}

// idealK is 1 + log(L)/log(A), for L residues in an alphabet of A. A given
// (k-1)-mer then occurs about once by chance, which is the least that can predict the k-mers.
func (k *Kernel) idealK(a cvtree.Alphabet, residues int64) float64 {
	length := float64(max(residues, 1))
	if a == cvtree.DNA && !k.given.Compat {
		length *= 2 // both strands
	}
	return 1 + math.Log(length)/math.Log(k.alphabetSize(a))
}

// alphabetSize counts each group as one residue. The options must suit the alphabet at some k.
func (k *Kernel) alphabetSize(a cvtree.Alphabet) float64 {
	_, size := k.cores(a)
	for group := range strings.FieldsFuncSeq(k.given.Groups, func(r rune) bool { return r == ',' || r == ' ' }) {
		size -= float64(len(group) - 1)
	}
	return size
}

// allowedK returns the range of k that the alphabet, the groups and any sampling allow.
func (k *Kernel) allowedK(a cvtree.Alphabet) (least, most int, err error) {
	o := k.given.Options
	o.Alphabet = a
	for o.K = shortestK; o.K <= longestK; o.K++ {
		if _, err := cvtree.New(o); err == nil {
			least, most = cmp.Or(least, o.K), o.K
		}
	}
	if least == 0 {
		o.K = 0
		_, err = cvtree.New(o)
	}
	return least, most, err
}

func alphabetOf(kind string) cvtree.Alphabet {
	if kind == cvtree.DNA.String() {
		return cvtree.DNA
	}
	return cvtree.Protein
}
