package output

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/results"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/sys/version"
	"allpairs/placement"
	"allpairs/spmd/comm"
)

// Finish writes the report, and then run.json.
func (f *Folder) Finish(ctx context.Context, c catalog.Catalog, store *results.Store, stats pipeline.Stats, method placement.Method) error {
	ranks, err := comm.Collect(f.rt, 0, f.rankRecord(c, stats, store.Computed()))
	if err != nil {
		return err
	}
	moves, err := f.collectMoves(stats)
	if err != nil {
		return err
	}
	var run *record.Run
	err = f.rt.OnRoot(ctx, record.Report, func(ctx context.Context) error {
		run = f.runRecord(c, ranks)
		run.Placement, run.Exchange, run.PairsReused = method.String(), stats.Exchanged, store.Reused()+f.pairsInSavedTrees
		run.Slices, run.Balance = stats.Slices, f.balance(stats, moves, ranks)
		return f.writeReport(ctx, run)
	})
	if err != nil || !f.rt.IsRoot() {
		return err
	}
	run.Ranks[0].Phases[record.Report] = f.rt.Clock.Timings()[record.Report]
	run.Ranks[0].PeakMemory = clock.PeakMemory()
	run.Outputs, run.WallSeconds = append(run.Outputs, record.FileName), f.rt.Clock.Seconds()
	if err := f.locked.Disown(run.Outputs); err != nil {
		return err
	}
	if err := run.Write(f.locked.Dir); err != nil {
		return err
	}
	f.rt.Progress.Close()
	f.recommendStealing(run.Imbalance)
	written := slices.Clone(run.Outputs)
	if f.keptTree {
		written = slices.DeleteFunc(written, func(name string) bool { return name == treeFile })
		fmt.Fprintf(f.rt.Info, "Kept %s, which you have changed, as the matrix is the same\n", treeFile)
	}
	fmt.Fprintf(f.rt.Info, "%s %s: %s %s computed and %s reused, on %s in %.1f s\nWrote %s in %s\n",
		humanize.Comma(int64(len(c.Files))), c.Noun(), humanize.Comma(run.PairsComputed),
		english.PluralWord(int(run.PairsComputed), "pair", ""), humanize.Comma(run.PairsReused),
		english.Plural(len(run.Ranks), "rank", ""), run.WallSeconds, strings.Join(written, ", "), f.locked.Dir)
	return nil
}

// writeReport has the page made from the files on disk, as the report command
// does, so that the two give the same bytes.
func (f *Folder) writeReport(ctx context.Context, run *record.Run) error {
	if f.options.NoReport {
		return nil
	}
	if err := report.Write(ctx, f.locked.Dir, run); err == nil {
		run.Outputs = append(run.Outputs, report.FileName)
	} else if ctx.Err() == nil {
		// The results stand without their picture.
		f.rt.Note("no report was made: " + err.Error())
		run.Notes = append(run.Notes, f.rt.TakeNotes()...)
	}
	return context.Cause(ctx)
}

func (f *Folder) rankRecord(c catalog.Catalog, stats pipeline.Stats, computed int64) record.Rank {
	r := stats.Counts
	r.Host, r.Threads, r.Pairs = f.rt.Self().Host, f.rt.Self().Threads, computed
	r.Phases, r.PeakMemory = f.rt.Clock.Timings(record.Phases()...), clock.PeakMemory()
	held := slices.Sorted(slices.Values(stats.Held))
	for at, file := range c.Files {
		if _, ok := slices.BinarySearch(held, file.Number); !ok {
			continue
		}
		if r.Files++; len(r.Held) > 0 && r.Held[len(r.Held)-1][1] == at {
			r.Held[len(r.Held)-1][1]++
		} else {
			r.Held = append(r.Held, [2]int{at, at + 1})
		}
	}
	return r
}

func (f *Folder) runRecord(c catalog.Catalog, ranks []record.Rank) *record.Run {
	run := &record.Run{
		Version: version.Number, Command: download.HideCommand(os.Args), Started: f.rt.Clock.Started().Format(time.RFC3339),
		Settings: f.kernel.Settings(c.Kind()), Values: "value", Ordered: f.kernel.Ordered, Estimate: f.estimate,
		Transport: f.rt.Transport, InstructionSet: f.kernel.InstructionSet,
		PairsFailed: f.failed, Replicates: f.replicates, Outputs: f.written, Ranks: ranks, Advice: f.advice, Figure: f.options.Figure,

		// Empty lists are written as [], and not as null.
		Skipped: []record.Skipped{},
		Notes:   append([]string{}, slices.Concat(f.rt.Warnings, c.Warnings, f.rt.TakeNotes())...),
	}
	run.Notes = append(run.Notes, f.locked.Warnings...)
	if run.Sparse = f.sparse; f.options.Similarity || f.options.Only != nil && f.options.Only.Similar {
		run.Values = "similarity"
	} else if f.kernel.Distance {
		run.Values = "distance"
	}
	for i := range ranks {
		run.PairsComputed += ranks[i].Pairs
		ranks[i].Held = append([][2]int{}, ranks[i].Held...)
	}
	for _, file := range c.Files {
		in := record.Input{Label: file.Label, Path: file.Path, Bytes: file.Size, Hash: file.Hash, Records: file.Records, Letters: file.Letters, Ambiguous: file.Ambiguous}
		if in.Line = file.Part.Line; file.Reference {
			run.References = append(run.References, in)
		} else {
			run.Inputs = append(run.Inputs, in)
		}
	}
	for _, p := range c.Skipped {
		run.Skipped = append(run.Skipped, record.Skipped(p))
	}
	return run
}
