package spmd

import (
	"fmt"
	"path/filepath"

	"allpairs/internal/exit"
	"allpairs/internal/record"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
)

// checkOutputSpace refuses a job whose journals and matrices would not fit.
func (t *target) checkOutputSpace(pairs int64) error {
	const bytesPerPair = 8
	need := pairs * bytesPerPair * int64(1+len(t.method.replicates()))
	l := layout(t.method, t.files)
	for _, format := range t.formats {
		need += format.Size(l)
	}
	// Where the file system cannot say, a full disk is still a clean failure.
	if free, _, err := stage.Free(t.folder.Dir); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("the results need about %s in %s, which has %s free; make room, choose another folder with -o, or use --format npy, the smallest",
			bytesText(need), t.folder.Dir, bytesText(free)))
	}
	return nil
}

// checkScratchSpace refuses a pass that would fill a host's scratch.
func (p *pass) checkScratchSpace(duties []duty) error {
	defer p.talk(record.Plan)()
	needs, err := comm.Pool(p.world, p.scratchNeed(duties))
	if err != nil {
		return err
	}
	var need int64
	for _, rank := range p.world.Hosts[p.host] {
		need += needs[rank]
	}
	if free, _, err := stage.Free(p.world.Scratch); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("%s needs about %s of scratch in %s, which has %s free; choose another with --scratch, or use more nodes",
			p.world.Members[p.world.Rank()].Host, bytesText(need), filepath.Dir(p.world.Scratch), bytesText(free)))
	}
	return nil
}

// scratchNeed estimates the most that this rank will have on scratch at once.
func (p *pass) scratchNeed(duties []duty) int64 {
	var copies, largest, unpacked, items int64
	for _, d := range duties {
		if f := &p.files[d.file]; p.stager.mustCopy(f) {
			copies, largest = copies+f.Size, max(largest, f.Size)
		}
		unpacked += p.routes.Weights[d.file]
	}
	if !p.stager.keeps {
		copies = min(copies, largest*int64(stagers+2*p.budget.preparers))
	}
	if p.method.Local {
		return copies + unpacked
	}
	for _, file := range p.index {
		items += int64(float64(p.routes.Weights[file]) * p.method.Expansion)
	}
	return copies + max(0, items-p.budget.store)
}
