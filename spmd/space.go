package spmd

import (
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
)

// divideMemory refuses a rank that has too little, and budgets the rest.
func (j *job) divideMemory() error {
	me, files := j.world.Members[j.world.Rank()], len(j.listed.Files)
	if need := budget.Least(files); me.Memory < need {
		return exit.Refuse(fmt.Errorf("%s files need at least %s of memory for each rank, and a rank on %s has %s; raise --memory, or run fewer ranks on a node",
			humanize.Comma(int64(files)), bytesText(need), me.Host, bytesText(me.Memory)))
	}
	j.budget = budget.New(me.Memory, me.Threads, files)
	return nil
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }

// checkOutputSpace refuses a job whose journals and matrices would not fit. It
// takes the passes still to come to be as large as this one.
func (t *target) checkOutputSpace(pairs int64, replicate int) error {
	bytesPerPair := int64(8)
	if t.base.Edge == 1 {
		bytesPerPair = 64 // slow pairs get a record each
	}
	need := pairs * bytesPerPair * int64(1+len(t.base.replicates())-replicate)
	if replicate == 0 {
		for _, format := range t.formats {
			need += format.Size(layout(t.base, t.files))
		}
		if pairs > 0 {
			need *= int64(1 + t.later)
		}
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
		copies = min(copies, largest*int64(stagers+2*p.budget.Preparers))
	}
	if p.method.Local {
		return copies + unpacked
	}
	for _, file := range p.index {
		items += int64(float64(p.routes.Weights[file]) * p.method.Expansion)
	}
	return copies + max(0, items-p.budget.Store)
}
