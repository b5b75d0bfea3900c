package spmd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/sys/version"
	"allpairs/spmd/comm"
)

// finish writes the report and then the run record, which marks the folder as whole.
func (t *target) finish(ctx context.Context) error {
	ranks, err := comm.Collect(t.world, 0, t.rankRecord())
	if err != nil {
		return err
	}
	var run *record.Run
	err = t.onRoot(ctx, record.Report, func(ctx context.Context) error {
		if run = t.runRecord(ranks); t.NoReport {
			return nil
		}
		if err := report.Write(ctx, t.folder.Dir, run); err == nil {
			run.Outputs = append(run.Outputs, report.FileName)
		} else if ctx.Err() == nil {
			// The results stand without their picture.
			t.note("no report was made: %v", err)
			run.Notes = t.account.notes
		}
		return context.Cause(ctx)
	})
	if err != nil || !t.isRoot() {
		return err
	}
	run.Ranks[0].Phases[record.Report] = t.clock.Timings()[record.Report]
	run.Ranks[0].PeakMemory = clock.PeakMemory()
	run.Outputs, run.WallSeconds = append(run.Outputs, record.FileName), t.clock.Seconds()
	if err := t.folder.Disown(run.Outputs); err != nil {
		return err
	}
	if err := run.Write(t.folder.Dir); err != nil {
		return err
	}
	t.summarise(run)
	return nil
}

func (t *target) rankRecord() record.Rank {
	r, me := t.account.Rank, t.world.Members[t.world.Rank()]
	r.Host, r.Threads, r.Pairs = me.Host, me.Threads, t.account.computed.Load()
	r.Held, r.Files = t.account.heldRanges(t.files)
	r.Phases, r.PeakMemory = t.clock.Timings(), clock.PeakMemory()
	return r
}

func (t *target) runRecord(ranks []record.Rank) *record.Run {
	run := &record.Run{
		Version: version.Number, Command: os.Args, Started: t.clock.Started().Format(time.RFC3339),
		Settings: t.base.settings(t.kind), Values: t.values(), Ordered: t.base.Ordered,
		Transport: t.world.Transport, InstructionSet: t.base.InstructionSet,
		Placement: t.placement.String(), Exchange: t.account.exchanged,
		PairsReused: t.account.reused, PairsFailed: t.account.failed, Replicates: t.account.replicates,
		Skipped: []record.Skipped{}, Outputs: t.account.outputs, Notes: append([]string{}, t.account.notes...), Ranks: ranks,
	}
	for i := range ranks {
		run.PairsComputed += ranks[i].Pairs
		ranks[i].Held = append([][2]int{}, ranks[i].Held...) // [] and not null
	}
	for _, f := range t.files {
		in := record.Input{Label: f.Label, Path: f.Path, Bytes: f.Size, Hash: f.Hash, Records: f.Records, Letters: f.Letters, Ambiguous: f.Ambiguous}
		if f.Reference {
			run.References = append(run.References, in)
		} else {
			run.Inputs = append(run.Inputs, in)
		}
	}
	for _, p := range t.skipped {
		run.Skipped = append(run.Skipped, record.Skipped(p))
	}
	return run
}

func (t *target) values() string {
	switch {
	case t.Similarity:
		return "similarity"
	case t.base.Distance:
		return "distance"
	}
	return "value"
}

func (t *target) summarise(run *record.Run) {
	t.progress.Close()
	fmt.Fprintf(t.chatter, "%s files: %s %s computed and %s reused, on %s in %.1f s\nWrote %s in %s\n",
		humanize.Comma(int64(len(t.files))), humanize.Comma(run.PairsComputed),
		english.PluralWord(int(run.PairsComputed), "pair", ""), humanize.Comma(run.PairsReused),
		english.Plural(len(run.Ranks), "rank", ""), run.WallSeconds, strings.Join(run.Outputs, ", "), t.folder.Dir)
}
