package spmd

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine/cut"
	"allpairs/internal/engine/store"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
	"allpairs/placement"
)

// A gate decides when a rank may compare, and how much of its index.
type gate struct {
	settled bool // every file is known, and the job goes ahead
	opened  bool // something has been let through

	arrived  int // the files up to here in the index are present, or bad
	released int // the pairs among those up to here are with the comparer

	lastRelease time.Time
	lastBusy    time.Duration // the loader's, at that time

	unsaved []int // files that the journal may lack
}

// settle passes judgement on the inputs. All ranks come to the same one.
func (p *pass) settle() error {
	p.gate.settled = true
	if p.replicate > 0 {
		if bad := p.roster.problems(); bad != nil {
			return exit.Refuse(fmt.Errorf("in replicate %d, %s\nLeave them out, or do without resampling", p.replicate, badfiles.Describe(bad)))
		}
		return nil
	}
	p.kind = p.roster.close()
	p.skipped = slices.Concat(p.skipped, p.roster.problems())
	if err := p.enough(p.roster.good(), p.skipped); err != nil {
		return err
	}
	if len(p.skipped) > 0 && !p.SkipBad {
		return exit.Refuse(fmt.Errorf("%s\nMend or remove %s, or add --skip-bad to go on without",
			badfiles.Describe(p.skipped), english.PluralWord(len(p.skipped), "it", "them")))
	}
	if len(p.skipped) > 0 {
		p.progress.Close()
		fmt.Fprintf(p.world.Log, "allpairs: going on, though %s\n", badfiles.Describe(p.skipped))
	}
	return p.admit(p.kind)
}

// lateTrouble is a file that one host could prepare and another cannot.
func (p *pass) lateTrouble(rank int, a announcement) error {
	return fmt.Errorf("on %s, %s: %s; run the same command again",
		p.world.Members[rank].Host, badfiles.ShowPath(p.files[a.File].Path), a.Bad)
}

// outlook returns the kind of the files, and whether it is safe to go by it
// before all are known. At worst the work is then in vain.
func (p *pass) outlook() (kind string, ok bool) {
	if p.gate.settled {
		return p.kind, true
	}
	doomed := len(p.skipped)+len(p.roster.bad) > 0 && !p.SkipBad || p.replicate > 0 && len(p.roster.bad) > 0
	kind, ok = p.roster.onlyKind()
	return kind, ok && !doomed && !p.plan.Discard
}

// release hands the comparer the pairs whose files have arrived.
func (p *pass) release(load loadReport) error {
	g := &p.gate
	kind, ok := p.outlook()
	if !ok {
		return nil
	}
	if !g.opened {
		g.opened, g.lastRelease = true, time.Now()
		for i := range p.files {
			g.unsaved = append(g.unsaved, i)
		}
	}
	if err := p.saveFiles(kind); err != nil {
		return err
	}
	for g.arrived < len(p.index) && (p.blobs[p.index[g.arrived]] != nil || p.roster.bad[p.index[g.arrived]] != "") {
		g.arrived++
	}
	if g.arrived == g.released || g.arrived < len(p.index) && !p.worthStartingEarly(load) {
		return nil
	}

	w := window{series: p.method.series(kind), blobs: make([]*store.Blob, g.arrived)}
	for i, file := range p.index[:g.arrived] {
		if p.roster.bad[file] == "" {
			w.blobs[i] = p.blobs[file]
		}
	}
	w.region = cut.Window(p.plan.Placement.Tiles(p.shareOf(p.world.Rank())), placement.Span{Lo: g.released, Hi: g.arrived})
	g.released, g.lastRelease, g.lastBusy = g.arrived, time.Now(), load.busy
	p.comparer.add(w)
	return nil
}

// mostWindows is how many times a pass may release pairs.
const mostWindows = 16

// worthStartingEarly reports whether the rank's CPUs are waiting on storage or
// the network. A kernel pays for each file of each block, so while they are
// busy preparing, one large block later beats several small ones now.
func (p *pass) worthStartingEarly(load loadReport) bool {
	g := &p.gate
	waited := time.Since(g.lastRelease)
	starved := !load.saturated && load.busy-g.lastBusy < waited*time.Duration(p.budget.Preparers)/2
	return starved && p.comparer.idle() && waited > min(200*time.Millisecond, p.checkpoint) &&
		(g.arrived-g.released)*mostWindows > len(p.index)
}

// saveFiles records the files that are newly known. Results mean nothing
// without these records, so they are written twice, by two ranks if there are two.
func (p *pass) saveFiles(kind string) error {
	var records []journal.File
	var series journal.Series
	for _, i := range p.gate.unsaved {
		if f := &p.files[i]; f.Unsaved && f.Hash != "" && f.Kind == kind {
			if records == nil {
				series = p.method.series(kind)
			}
			f.Unsaved, f.Series = false, series
			records = append(records, f.Record())
		}
	}
	p.gate.unsaved = nil
	for _, scribe := range []int{0, p.world.Size() - 1} {
		if scribe == p.world.Rank() {
			if err := p.journal.AddFiles(records); err != nil {
				return err
			}
		}
	}
	return nil
}
