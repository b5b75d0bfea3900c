// Package plan gives the missing pairs of a job to its ranks.
package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/slicing"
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

	// NoExchange says that each host must prepare all the files that it holds a slice of.
	NoExchange bool
}

// KeepsCopies reports whether the user asked for files to be on certain hosts,
// whether or not those hosts have to read them.
func (o Options) KeepsCopies() bool { return o.Replicas > 1 || o.Method != placement.Method{} }

// A Plan says which rank compares which pairs. All ranks have the same one.
type Plan struct {
	Placement *placement.Plan
	Teams     slicing.Teams // which ranks have each of the placement's shares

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
		if int(o.Slices) > rt.Size() && k.Replicate == 0 {
			rt.Note(fmt.Sprintf("--slices %d would need as many ranks, so this job has %s", o.Slices, english.Plural(rt.Size(), "slice", "")))
		}
		o.Slices = Slices(o.CountSlices(rt.Cluster, k, c.Weights(), missing.Work))
		return New(rt.Cluster, o, k.Cost, c, missing)
	})
}

// New is the part of Make that needs no other rank.
func New(cluster rank.Cluster, o Options, cost placement.Cost, c catalog.Catalog, missing results.Missing) (Plan, error) {
	p, err := Place(cluster, int(o.Slices), placement.Request{Work: missing.Work, Sizes: c.Weights(), Cost: cost, Method: o.Method, Replicas: o.Replicas})
	p.Values, p.OneWay = missing.Values, missing.OneWay
	return p, exit.Refuse(err)
}

// Place spreads a request's pairs over a cluster, with so many slices.
func Place(cluster rank.Cluster, count int, r placement.Request) (Plan, error) {
	teams := slicing.NewTeams(cluster, count)
	p, err := placement.New(teams.Request(cluster, r))
	return Plan{Placement: p, Teams: teams}, err
}

// Files lists the files that a rank's pairs name, in the order in which it needs them.
func (p Plan) Files(rank int) []int { return p.Placement.Files(p.Teams.Share[rank]) }

// Tiles returns a rank's pairs, over positions in its Files.
func (p Plan) Tiles(rank int) []placement.Tile { return p.Placement.Tiles(p.Teams.Share[rank]) }

// Stored lists, in order, the files that the placement puts on the host of some ranks.
func (p Plan) Stored(ranks []int) (files []int) {
	for i, r := range ranks {
		if i == 0 || p.Teams.Host[r] != p.Teams.Host[ranks[i-1]] {
			files = append(files, p.Placement.Stored(p.Teams.Host[r])...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
