package pipeline

import (
	"fmt"
	"path/filepath"

	"allpairs/internal/engine/schedule"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// checkScratch refuses work that would fill a host's scratch.
func (p *Pipeline) checkScratch(w Work, tasks []schedule.Task) error {
	needs, err := rank.AllGather(p.rt, record.Plan, p.scratchNeed(w, tasks))
	if err != nil {
		return err
	}
	var need int64
	for _, r := range p.rt.HostRanks() {
		need += needs[r]
	}
	if free, _, err := stage.Free(p.rt.Scratch); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("%s needs about %s of scratch in %s, which has %s free; choose another with --scratch, or use more nodes",
			p.rt.Self().Host, budget.Text(need), filepath.Dir(p.rt.Scratch), budget.Text(free)))
	}
	return nil
}

// scratchNeed estimates the most that this rank will have on scratch at once.
func (p *Pipeline) scratchNeed(w Work, tasks []schedule.Task) int64 {
	var copies, largest, unpacked, items int64
	for _, t := range tasks {
		f := &w.Files.Files[t.File]
		if _, kept := p.stager.lookUp(f); !kept && !p.stager.inPlace {
			copies, largest = copies+f.Size, max(largest, f.Size)
		}
		unpacked += f.Source().Weight()
	}
	if !p.stager.keeps {
		copies = min(copies, largest*int64(openFiles+2*p.budget.Preparers))
	}
	if w.Kernel.Local {
		return copies + unpacked
	}
	for _, file := range w.Plan.Files(p.rt.Rank()) {
		items += int64(float64(w.Files.Files[file].Source().Weight()) * w.Kernel.Expansion)
	}
	return copies + max(0, items-p.budget.Items)
}
