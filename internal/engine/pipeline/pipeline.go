// Package pipeline carries out a plan on one rank:
//
//	shared storage ─stager→ scratch ─loader→ item ─exchanger→ other ranks
//	                                           └────comparer→ results.Store
//
// The loader's and the comparer's goroutines work at the same time, and never
// use the Comm. The rank's main goroutine does that, in rounds: it tells the
// others how its workers stand, and does what package schedule answers.
//
// With slices, an item waits in the outbox until it is cut and sent, and the
// comparer's sums go through the rank's team before they are values.
//
// With --schedule steal, the stealer moves pairs between the ranks' backlogs.
package pipeline

import (
	"context"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/tally"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/io/input"
)

// Options are the settings that hold for a whole job.
type Options struct {
	Exchange    schedule.Exchange
	KeepsCopies bool // see plan.Options
	SkipBad     bool
	Steal       bool          // a rank that runs out of pairs takes some from another
	ReadLimit   int64         // bytes a second for each host
	Checkpoint  time.Duration // the most comparing that a crash should lose

	// MustStage has even a lone rank copy its files to scratch.
	MustStage bool

	// Reread says that several kernels or replicates will read each file.
	Reread bool
}

// Folders are the output folders that the results are for.
type Folders interface {
	// Overwriting reports whether earlier results are yet to be discarded.
	Overwriting() bool

	// Accept takes the folders over, once the inputs have proved good.
	Accept(catalog.Catalog) error
}

// A Pipeline lasts for a whole job, so that a file is staged once however many
// kernels read it, and a slow network is found out once.
type Pipeline struct {
	rt      *rank.Runtime
	options Options
	budget  budget.Budget
	folders Folders
	tally   *tally.Tally
	stager  *stager

	stats       Stats
	slowNetwork bool  // exchanging has proved slower than preparing
	spillLimit  int64 // the most of items that scratch may take
}

// Stats is what a rank's pipeline has done.
type Stats struct {
	Counts    record.Rank // of files and bytes
	Exchanged bool        // whether items went between hosts
	Slices    int         // of the k-mer space, or 0 if it was left whole
	Held      []int       // the numbers of the files that its pairs named, replicates apart

	Steal bool          // the job has --schedule steal
	Taken []record.Move // from other ranks
}

// New returns a rank's pipeline.
func New(rt *rank.Runtime, o Options, b budget.Budget, f Folders, t *tally.Tally) *Pipeline {
	return &Pipeline{rt: rt, options: o, budget: b, folders: f, tally: t, stager: newStager(rt, o)}
}

// Hash is a change.Hasher that obeys the read limit, and counts in Stats.
func (p *Pipeline) Hash(ctx context.Context, f input.File) (string, error) {
	return p.stager.sourceOf(f).hash(ctx, f)
}

// TakeStats returns what was done since it was last called.
func (p *Pipeline) TakeStats() Stats {
	stats, reads := p.stats, p.stager.takeReads()
	stats.Counts.FilesRead, stats.Counts.BytesRead, stats.Counts.BytesFetched = reads.files, reads.bytes, reads.fetched
	stats.Steal, p.stats = p.options.Steal, Stats{}
	return stats
}

// Work is one kernel's missing pairs, and where their values go.
type Work struct {
	Kernel *engine.Kernel
	Files  catalog.Catalog
	Plan   plan.Plan
	Store  *results.Store
}

// Run gets the value of every planned pair into the store. It is collective, and
// returns the catalog with what Prepare found out, and without the bad files.
func (p *Pipeline) Run(ctx context.Context, w Work) (catalog.Catalog, error) {
	p.tally.Begin(w.Kernel, w.Files, w.Plan.Values)
	stop := p.rt.Clock.Track(record.Plan)
	state, tasks := schedule.New(p.scheduleConfig(w))
	var stealing *schedule.Stealing
	if p.options.Steal && p.rt.Size() > 1 {
		stealing = schedule.NewStealing(state)
	}
	stop()
	if err := p.checkScratch(w, tasks); err != nil {
		return w.Files, err
	}
	if err := p.runWorkers(ctx, w, state, stealing, tasks); err != nil {
		return w.Files, err
	}

	p.slowNetwork = p.slowNetwork || state.GaveUpNetwork()
	p.stats.Exchanged = p.stats.Exchanged || state.Exchanged()
	if w.Kernel.Replicate == 0 {
		if w.Plan.Teams.Sliced() {
			p.stats.Slices = w.Plan.Teams.Slices
		}
		p.stats.Counts.HostFiles = len(withGained(w.Plan.Stored(p.rt.HostRanks()), stealing, p.rt.HostRanks()...))
		for _, file := range withGained(w.Plan.Files(p.rt.Rank()), stealing, p.rt.Rank()) {
			p.stats.Held = append(p.stats.Held, w.Files.Files[file].Number)
		}
	}
	return state.Files(), nil
}

func (p *Pipeline) scheduleConfig(w Work) schedule.Config {
	o := p.options
	if o.Exchange == schedule.WhileFaster && (w.Kernel.Local || o.KeepsCopies || p.slowNetwork) {
		o.Exchange = schedule.WithinHosts
	}
	return schedule.Config{
		Rank: p.rt.Rank(), Cluster: p.rt.Cluster, Files: w.Files, Plan: w.Plan,
		Exchange: o.Exchange, KeepsCopies: o.KeepsCopies, SkipBad: o.SkipBad, Replicate: w.Kernel.Replicate,
		Local: w.Kernel.Local, LargeBlocks: wantsLargeBlocks(w.Kernel), Overwriting: p.folders.Overwriting(), Checkpoint: o.Checkpoint,
	}
}
