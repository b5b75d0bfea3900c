// Package tally follows a whole job through its matrices, one for each k and each
// replicate. It says how many pairs are saved, and how long the rest will take.
package tally

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank/progress"
	"allpairs/internal/sys/exit"
)

// A Tally belongs to a rank's main goroutine. All ranks tell theirs the same.
type Tally struct {
	meter    *progress.Meter
	kernels  []*engine.Kernel // in the order in which they run, replicates included
	severalK bool
	forecast forecast

	// These are of the latest matrix.
	name           string // "" or, for one of several, as in " for k5, replicate 3"
	pairs, missing int64
	saved          int64
}

// New returns the tally of a job whose ranks have so many threads in all.
func New(meter *progress.Meter, kernels []*engine.Kernel, threads int) *Tally {
	t := &Tally{meter: meter, severalK: len(kernels) > 1, forecast: forecast{threads: threads}}
	for _, k := range kernels {
		t.kernels = append(append(t.kernels, k), k.Replicates...)
	}
	return t
}

// Begin starts on a kernel's matrix, which lacks so many values.
func (t *Tally) Begin(k *engine.Kernel, c catalog.Catalog, missing int64) {
	if t.pairs = c.Work().Pairs(); k.Ordered && !c.Rectangular {
		t.pairs *= 2
	}
	t.missing, t.saved, t.name = missing, t.pairs-missing, ""
	var which []string
	if t.severalK {
		which = append(which, k.Variant)
	}
	if k.Replicate > 0 {
		which = append(which, fmt.Sprint("replicate ", k.Replicate))
	}
	if which != nil {
		t.name = " for " + strings.Join(which, ", ")
	}
	t.forecast.begin(k, t.kernels[slices.Index(t.kernels, k)+1:], c, t.pairs, missing)
}

// Progress shows how far all ranks together have come with the matrix.
func (t *Tally) Progress(prepared, toPrepare int, compared int64) {
	left := t.forecast.update(prepared, toPrepare, compared)
	if toPrepare > 0 {
		t.meter.Show("files prepared"+t.name, int64(prepared), int64(prepared+toPrepare), left)
	} else {
		t.meter.Show("pairs"+t.name, compared, t.missing, left)
	}
}

// End records how many values the ranks have added to the journals since Begin.
func (t *Tally) End(added int64) { t.saved += added }

// Explain adds to the error of a stopped job how many pairs are saved.
func (t *Tally) Explain(err error) error {
	switch {
	case exit.Status(err) != exit.Stopped:
		return err
	case t.pairs == 0:
		return fmt.Errorf("%w\n0 new pairs are saved, as the job had not begun; those of earlier runs are kept", err)
	}
	text := fmt.Sprintf("%s of %s pairs are saved%s", humanize.Comma(t.saved), humanize.Comma(t.pairs), t.name)
	if len(t.forecast.later)+1 < len(t.kernels) {
		text += ", and so is all earlier work"
	}
	return fmt.Errorf("%w\n%s", err, text)
}
