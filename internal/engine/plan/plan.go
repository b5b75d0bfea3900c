// Package plan gives the missing pairs of a job to its ranks.
package plan

import (
	"context"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/placement"
)

// Options are the user's choice of placement.
type Options struct {
	Method   placement.Method
	Replicas int
	Slices   Slices
}

// KeepsCopies reports whether the user asked for files to be on certain hosts,
// whether or not those hosts have to read them.
func (o Options) KeepsCopies() bool { return o.Replicas > 1 || o.Method != placement.Method{} }

// A Plan says which rank compares which pairs. All ranks have the same one.
type Plan struct {
	Placement *placement.Plan
	Ranks     []int // the rank of each of the placement's shares, which go host by host

	Values int64 // as in results.Missing
	OneWay []results.Pair
}

// A SpaceCheck refuses to compute so many values if they would not fit on disk.
type SpaceCheck = func(k *engine.Kernel, c catalog.Catalog, values int64) error

// Make has rank 0 place the pairs that the store lacks, and broadcasts the plan.
func Make(ctx context.Context, rt *rank.Runtime, o Options, k *engine.Kernel, c catalog.Catalog, store *results.Store, fits SpaceCheck) (Plan, error) {
	missing, err := store.Missing(ctx, k, c)
	if err != nil {
		return Plan{}, err
	}
	return rank.FromRoot(ctx, rt, record.Plan, func(context.Context) (Plan, error) {
		if err := fits(k, c, missing.Values); err != nil {
			return Plan{}, err
		}
		return New(rt.Cluster, o, k.Cost, c, missing)
	})
}

// New is the part of Make that needs no other rank.
func New(cluster rank.Cluster, o Options, cost placement.Cost, c catalog.Catalog, missing results.Missing) (Plan, error) {
	threads := make([][]int, len(cluster.Hosts))
	for host, ranks := range cluster.Hosts {
		for _, r := range ranks {
			threads[host] = append(threads[host], cluster.Members[r].Threads)
		}
	}
	p, err := placement.New(placement.Request{Work: missing.Work, Sizes: c.Weights(), Cost: cost, Hosts: threads, Method: o.Method, Replicas: o.Replicas})
	return Plan{p, slices.Concat(cluster.Hosts...), missing.Values, missing.OneWay}, exit.Refuse(err)
}

// Files lists the files that a rank's pairs name, in the order in which it needs them.
func (p Plan) Files(rank int) []int { return p.Placement.Files(slices.Index(p.Ranks, rank)) }

// Tiles returns a rank's pairs, over positions in its Files.
func (p Plan) Tiles(rank int) []placement.Tile { return p.Placement.Tiles(slices.Index(p.Ranks, rank)) }
