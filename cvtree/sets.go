package cvtree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/sets"
	"allpairs/internal/sys/isa"
)

// UsesSets reports whether Build writes a set of k-mers for an alphabet, and not a vector.
// A set takes less room and time where few of the possible k-mers occur.
// The split k-mer metrics and Mash always use one. So do Jaccard, Dice and InterSet,
// unsampled, when 2^30 k-mers or more are possible.
func (m *Method) UsesSets(a Alphabet) bool {
	const manyKmers = 1 << 30
	switch v := &m.variants[a]; v.options.Metric {
	case SNP, SNPCount, Mash:
		return true
	case Jaccard, Dice, InterSet: // their samples are of cores, as for the other metrics
		return v.options.Sample <= 1 && math.Pow(float64(v.recipe.Size), float64(v.recipe.K)) >= manyKmers
	}
	return false
}

// checkSetOptions refuses what the metrics that only sets have cannot do.
func checkSetOptions(o Options) error {
	switch {
	case o.Compat && (o.Metric.splits() || o.Metric == Mash):
		return fmt.Errorf("CVTree 3 has no %s metric, so there are no conventions of its to follow; leave out --compat", o.Metric)
	case o.Metric.splits() && o.K%2 == 0:
		return fmt.Errorf("k is %d, but for %s it must be odd, so that a k-mer has a central residue", o.K, o.Metric)
	}
	return nil
}

func buildSet(ctx context.Context, w io.Writer, text *io.SectionReader, o Options, r count.Recipe, memory int64) error {
	// Jaccard, Dice and InterSet count both strands. At an odd k, which has no palindromes, that just doubles every count.
	canonical := o.Metric.splits() || o.Metric == Mash || o.K%2 == 1 && o.Groups == ""
	summary, err := sets.Build(ctx, w, text, sets.Recipe{Recipe: r, Split: o.Metric.splits(), Canonical: canonical}, memory)
	switch {
	case err != nil || summary.Members > 0:
		return err
	case o.Sample > 1:
		return emptyError{unusableSample(r, new(format.Summary))}
	}
	return emptyError{fmt.Errorf("each of its split k-mers of length %d occurs with several central residues; use a longer k", o.K)}
}

// openSets are the sets of a block.
type openSets struct {
	method *Method
	sets   []*sets.Set
}

func (m *Method) openSets(stored []Storage) (o openSets, err error) {
	o = openSets{m, make([]*sets.Set, len(stored))}
	for i, storage := range stored {
		if o.sets[i], err = sets.Open(storage); err != nil && !errors.Is(err, sets.ErrNotSet) {
			return o, err
		}
		if err != nil || o.sets[i].Shape != o.sets[0].Shape || o.sets[i].Source.Alphabet != o.sets[0].Source.Alphabet {
			return o, errMixed
		}
	}
	return o, nil
}

// sum has no use for sumsSmall: a small set is not cut, but is summed by segments like any other.
func (o openSets) sum(ctx context.Context, b Block, segments []int, _ func(int) bool, set func(tile, row, col int, sum int64)) error {
	plan := sets.NewPlan(sets.Request{
		Sets: o.sets, Tiles: b.Tiles, Segments: segments, ISA: isa.Set(o.method.unit), Memory: b.Memory,
		Result: func(tile, row, col int, sum sets.Sum) { set(tile, row, col, int64(sum)) },
	})
	return b.Split(plan.Parts, func(_, part int) error { return plan.Do(ctx, part) })
}

func (o openSets) distance(row, col int, total int64) float64 {
	a, b, sum := &o.sets[row].Summary, &o.sets[col].Summary, sets.Sum(total)
	options := &o.method.variants[a.Source.Alphabet].options
	shared, x, y := float64(sum.Shared()), float64(a.Members), float64(b.Members)
	least := options.Metric.leastBetween(&a.Source, &b.Source)
	// Unrelated genomes share a few conserved contexts, which would make them seem close. A replicate
	// shares fewer than its genomes, which have passed this test, so any will do for it.
	tooDistant := shared == 0 || options.Resampling.Replicate == 0 && 100*shared < min(x, y)
	switch m := options.Metric; {
	case m.splits() && tooDistant:
		return math.NaN()
	case m == SNP:
		return max(least, float64(sum.Differing())/shared)
	case m == SNPCount:
		return float64(sum.Differing() * int64(max(options.Sample, 1)))
	case m == Mash:
		// With J the Jaccard index, this ratio is (1 + J) / 2J.
		return max(least, min(math.Log((x+y)/(2*shared))/float64(options.K), 1))
	}
	return options.Metric.fromOverlap(x, y, shared)
}
