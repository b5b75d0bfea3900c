package pipeline

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/slicing"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A scratchUse estimates the most that a rank will have at once.
type scratchUse struct {
	Files int64 // copies of inputs, and what is unpacked from them
	Extra int64 // more copies, if memory let every thread prepare a file
	Kept  int64 // copies that are there already
	Items int64 // in memory or on scratch
	Spill int64 // the part of Items that is on scratch
}

// checkScratch refuses work that would fill a host's scratch, or its memory if scratch is held there.
// It counts nothing for a download of unknown size, as a guess must not refuse a job.
func (p *Pipeline) checkScratch(w Work, tasks []schedule.Task) error {
	uses, err := rank.AllGather(p.rt, record.Plan, p.scratchUse(w, tasks))
	if err != nil {
		return err
	}
	p.spillLimit = math.MaxInt64
	if room, inMemory := p.rt.ScratchInMemory(); inMemory {
		if err := p.fitInMemory(uses, room, len(w.Files.Files)); err != nil {
			return err
		}
	}
	var need int64
	for _, r := range p.rt.HostRanks() {
		need += uses[r].Files + uses[r].Spill
	}
	if free, _, err := stage.Free(p.rt.Scratch); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("%s needs about %s of scratch in %s, which has %s free; choose another with --scratch, or use more nodes",
			p.rt.Self().Host, budget.Text(need), filepath.Dir(p.rt.Scratch), budget.Text(free)))
	}
	return nil
}

// fitInMemory lowers the budget until it, the files and the items that spill fit in room together.
func (p *Pipeline) fitInMemory(uses []scratchUse, room int64, files int) error {
	// The ranks of a host share its files.
	filesEach := func(ranks []int) (bytes int64) {
		for _, r := range ranks {
			bytes += uses[r].Files + uses[r].Kept
		}
		return bytes / int64(len(ranks))
	}
	divide := func(memory int64) budget.Budget {
		return budget.New(max(memory, budget.Least(files)), p.budget.Threads, files, p.budget.Demand)
	}
	working := func(b budget.Budget) int64 { return b.Total - b.Items }

	room -= filesEach(p.rt.HostRanks())
	items := uses[p.rt.Rank()].Items
	if p.budget.Demand != (budget.Demand{}) {
		// Work has no memory to spare, and a job that was sized from a sample of its files must
		// not be refused for a rougher estimate. The limit on spilling stops one that is too large.
		items /= 2
	}
	if left := room - items; left < working(p.budget) {
		if left < working(divide(0)) {
			var most int64 // so that the advice suits every host
			for _, ranks := range p.rt.Hosts {
				shared := filesEach(ranks)
				for _, r := range ranks {
					most = max(most, (shared+uses[r].Extra+uses[r].Items+working(divide(0)))*int64(len(ranks)))
				}
			}
			return p.rt.NoRoomInMemory(most)
		}
		smaller := divide(left)
		smaller.Total, smaller.Items = room, room-working(smaller)
		p.budget = smaller
	}
	excess := max(0, p.budget.Total-room)
	p.budget.Total, p.budget.Items = p.budget.Total-excess, p.budget.Items-excess
	// The sizes of items are only estimates, so they may take a little of what the rank leaves unplanned.
	p.spillLimit = room - p.budget.Total + room/8
	return nil
}

func (p *Pipeline) scratchUse(w Work, tasks []schedule.Task) (u scratchUse) {
	var largest, unpacked int64
	keeps := p.stager.keeps
	for _, t := range tasks {
		f := &w.Files.Files[t.File]
		takes := p.stager.sourceOf(f.Source()).footprint(f)
		u.Files, largest, keeps = u.Files+takes.toCopy, max(largest, takes.toCopy), keeps && !takes.fleeting
		unpacked += f.Source().Weight()
	}
	if !keeps {
		atOnce := func(preparers int) int64 { return min(u.Files, largest*int64(p.stager.atOnce()+2*preparers)) }
		u.Files, u.Extra = atOnce(p.budget.Preparers), atOnce(p.budget.Workers)-atOnce(p.budget.Preparers)
	} else {
		for i := range w.Files.Files {
			f := &w.Files.Files[i]
			u.Kept += p.stager.sourceOf(f.Source()).footprint(f).kept
		}
	}
	if w.Files.PerRecord {
		var staged, toStage []input.File
		for _, t := range tasks {
			if f := w.Files.Files[t.File].Source(); p.stager.records.Has(f) {
				staged = append(staged, f)
			} else {
				toStage = append(toStage, f)
			}
		}
		u.Files, u.Kept = u.Files+records.Scratch(slices.Values(toStage)), records.Scratch(slices.Values(staged))
	}
	if w.Kernel.Local {
		u.Files += unpacked
		return u
	}
	team, largestItem := len(w.Plan.Teams.Of(p.rt.Rank())), int64(0)
	for _, file := range w.Plan.Files(p.rt.Rank()) {
		item := float64(w.Files.Files[file].Source().Weight()) * w.Kernel.Expansion
		u.Items, largestItem = u.Items+int64(item*slicing.ItemShare(item, team)), max(largestItem, int64(item))
	}
	if team > 1 {
		u.Items += budget.Outbox(p.rt.Self().Memory, largestItem, min(p.budget.Preparers, len(tasks)))
	}
	u.Spill = max(0, u.Items-p.budget.Items)
	return u
}
