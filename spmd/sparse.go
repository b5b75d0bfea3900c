package spmd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/engine"
	"allpairs/io/matrix"
)

// closestPairs returns which pairs a sparse job keeps, or nil for a full matrix.
func closestPairs(o Options) (*matrix.Closest, error) {
	only := &matrix.Closest{Limit: math.Inf(1), Count: o.Nearest}
	switch {
	case o.MaxDistance == nil && o.MinSimilarity == nil && o.Nearest == 0:
		return nil, nil
	case o.Nearest < 0:
		return nil, errors.New("--nearest cannot be negative")
	case o.MaxDistance != nil && o.MinSimilarity != nil:
		return nil, errors.New("give --max-distance or --min-similarity, not both")
	case o.MaxDistance != nil && o.Similarity:
		return nil, errors.New("--max-distance needs distances; leave out --similarity, or use --min-similarity")
	case o.MaxDistance != nil:
		only.Limit = *o.MaxDistance
	case o.MinSimilarity != nil:
		only.Similar, only.Limit = true, *o.MinSimilarity
	case o.Similarity:
		only.Similar, only.Limit = true, math.Inf(-1)
	}
	if math.IsNaN(only.Limit) || math.IsInf(only.Limit, 0) && only.Similar == (only.Limit > 0) {
		return nil, fmt.Errorf("%s must be a number that a pair could reach, not %v", sparseFlag(o), only.Limit)
	}
	formats, err := matrix.ParseFormats(cmp.Or(o.Format, string(matrix.Pairs)))
	if err == nil && !slices.Equal(formats, []matrix.Format{matrix.Pairs}) {
		err = fmt.Errorf("%s keeps only some pairs, so it writes pairs.tsv and no matrix; leave out --format %s", sparseFlag(o), o.Format)
	}
	return only, err
}

// checkSparse refuses a kernel whose values cannot be picked from as only asks.
func checkSparse(o Options, only *matrix.Closest, k *engine.Kernel) error {
	switch {
	case only == nil:
	case k.Replicates != nil:
		return fmt.Errorf("resampling gives support to a tree, which needs every pair, so it cannot go with %s", sparseFlag(o))
	case o.MinSimilarity != nil && k.Distance && k.Similarity == nil:
		return fmt.Errorf("these %s values are distances with no similarity form; use --max-distance, not --min-similarity", k.Name)
	case !only.Similar && !k.Distance && k.Similarity != nil:
		return fmt.Errorf("these %s values are not distances; use --min-similarity, or --nearest with --similarity", k.Name)
	case !only.Similar && !k.Distance:
		return fmt.Errorf("%s must know whether the %s values are distances or similarities; say which with --distance or --min-similarity", sparseFlag(o), k.Name)
	}
	return nil
}

// sparseFlag names a flag that made the job sparse.
func sparseFlag(o Options) string {
	switch {
	case o.MaxDistance != nil:
		return "--max-distance"
	case o.MinSimilarity != nil:
		return "--min-similarity"
	}
	return "--nearest"
}
