package tally

import (
	"cmp"
	"slices"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
)

// A forecast estimates the time that a job has left, from its speed so far at
// preparing files, at comparing pairs, and at what comes between two matrices.
// A file or pair counts in proportion to the size of its kernel's items.
type forecast struct {
	threads                       int
	preparing, comparing, between rate
	last                          time.Time // of the latest update

	kernel         *engine.Kernel
	later          []*engine.Kernel
	files          int
	fileBytes      float64 // the mean
	pairs, missing int64
	laterShare     float64 // of their pairs, that later kernels are taken to lack

	prepared int
	compared int64
}

type rate struct{ seconds, work float64 }

func (r *rate) add(seconds, work float64) { r.seconds, r.work = r.seconds+seconds, r.work+work }

// secondsFor is 0 for work at a rate that is not known yet.
func (r rate) secondsFor(work float64) (seconds float64, known bool) {
	if r.work == 0 {
		return 0, work == 0
	}
	return work * r.seconds / r.work, true
}

func weight(k *engine.Kernel) float64 { return cmp.Or(k.Expansion, 1) }

func (f *forecast) begin(k *engine.Kernel, later []*engine.Kernel, c catalog.Catalog, pairs, missing int64) {
	now := time.Now()
	if f.kernel != nil {
		f.between.add(now.Sub(f.last).Seconds(), 1)
	}
	f.last, f.kernel, f.later, f.pairs, f.missing, f.prepared, f.compared = now, k, later, pairs, missing, 0, 0
	f.files, f.fileBytes = len(c.Files), 0
	for _, size := range c.Weights() {
		f.fileBytes += float64(size) / float64(f.files)
	}

	// Files that were added leave the same gap in every matrix. A job that was
	// stopped, on the other hand, has not begun the later ones.
	switch share := float64(missing) / float64(pairs); {
	case k.Replicate > 0:
		f.laterShare = max(f.laterShare, share)
	case slices.ContainsFunc(c.Files, func(f catalog.File) bool { return f.Hash == "" }):
		f.laterShare = share
	default:
		f.laterShare = 1
	}
}

// update takes the counts for the current matrix, and returns the time left, or 0 if that is not known.
func (f *forecast) update(prepared, toPrepare int, compared int64) time.Duration {
	now, w := time.Now(), weight(f.kernel)
	if seconds := now.Sub(f.last).Seconds(); toPrepare > 0 || prepared > f.prepared {
		f.preparing.add(seconds, w*float64(prepared-f.prepared))
	} else if f.missing > 0 {
		f.comparing.add(seconds, w*float64(compared-f.compared))
	}
	f.last, f.prepared, f.compared = now, prepared, compared

	var later float64
	for _, k := range f.later {
		later += weight(k)
	}
	preparing, knowFiles := f.preparing.secondsFor(w*float64(toPrepare) + later*float64(max(f.files, prepared+toPrepare)))
	comparing, knowPairs := f.comparingWithGuess().secondsFor(w*float64(max(0, f.missing-compared)) + later*float64(f.pairs)*f.laterShare)
	between, _ := f.between.secondsFor(float64(len(f.later)))
	if !knowFiles || !knowPairs {
		return 0
	}
	const century = 100 * 365 * 24 * 3600 // well within a Duration
	return time.Duration(min(preparing+comparing+between, century) * float64(time.Second))
}

// comparingWithGuess counts the kernel's own guess at its speed as if a
// twentieth of the matrix had been compared at it.
func (f *forecast) comparingWithGuess() rate {
	r := f.comparing
	if f.kernel.Speed > 0 {
		work := weight(f.kernel) * float64(f.missing) / 20
		r.add(work*2*f.fileBytes/(f.kernel.Speed*float64(f.threads)), work)
	}
	return r
}
