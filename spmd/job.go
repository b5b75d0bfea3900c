package spmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"allpairs/internal/engine/output"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/rank/clock"
	"allpairs/internal/rank/progress"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
	"allpairs/spmd/comm"
)

// A job is one rank's part in a call to Run.
//
// A rank that fails may simply return: the others' next collective call then
// fails too, and world reports the first cause.
type job struct {
	*request
	world  *rank.Runtime
	listed listing

	budget   budget.Budget
	stager   *stager
	clock    *clock.Clock
	chatter  io.Writer // for what --quiet silences
	progress *progress.Meter

	// slowNetwork is set once exchanging has proved slower than preparing.
	slowNetwork bool

	// admitted is set once the inputs have proved good, and the folders are the job's.
	admitted bool

	// Rank 0 alone has these: a folder for each method and, if there are
	// several, the one that holds them.
	folders []*output.Folder
	parent  *output.Folder
}

func runJob(ctx context.Context, w *rank.Runtime, r *request) error {
	j := &job{request: r, world: w, clock: clock.New(), chatter: w.Log}
	if r.Quiet {
		j.chatter = io.Discard
	}
	j.progress = progress.New(j.chatter)
	defer j.progress.Close()
	defer j.closeFolders()

	err := j.run(ctx)
	if status := exit.Status(err); r.Overwrite && j.admitted && (status == exit.Failed || status == exit.Stopped) && !errors.Is(err, comm.ErrOutOfStep) {
		return exit.With(status, fmt.Errorf("%v\nTo keep the work that is saved, go on without --overwrite", err))
	}
	return err
}

func (j *job) run(ctx context.Context) (err error) {
	if err := j.onRoot(ctx, record.Plan, j.begin); err != nil {
		return err
	}
	if j.listed, err = share(j, j.listed); err != nil {
		return err
	}
	if err := j.divideMemory(); err != nil {
		return err
	}
	j.stager = newStager(j)

	var failed []error
	for i := range j.methods {
		if i > 0 {
			j.clock = clock.New() // each sub-folder has its own record
		}
		t := j.newTarget(i)
		if err := t.run(ctx); err != nil {
			return err
		}
		failed = append(failed, t.failure)
	}
	return errors.Join(failed...)
}

// begin lists the inputs and locks the output. It is rank 0's.
func (j *job) begin(context.Context) (err error) {
	if j.listed, err = j.list(); err != nil {
		return exit.Refuse(err)
	}
	j.listed.Run = time.Now().UTC().Format("20060102T150405.000000000")
	for _, warning := range j.listed.Warnings {
		fmt.Fprintln(j.world.Log, "allpairs:", warning)
	}
	for _, m := range j.methods {
		for _, format := range j.formats {
			if err := format.Check(layout(m, j.listed.Files)); err != nil {
				return exit.Refuse(err)
			}
		}
	}
	return j.openFolders()
}

func (j *job) openFolders() (err error) {
	if len(j.methods) > 1 {
		claim := output.Claim{Overwrite: j.Overwrite}
		claim.Settings = func(kind string) map[string]string { return commonSettings(j.methods, kind) }
		for _, m := range j.methods {
			claim.Names = append(claim.Names, m.Variant+"/")
		}
		if j.parent, err = output.Open(j.Output, claim); err != nil {
			return err
		}
	}
	for _, m := range j.methods {
		claim := output.Claim{Settings: m.settings, Names: j.outputNames(m), Spare: []string{matrix.PartialFile, output.FailuresFile}, Overwrite: j.Overwrite}
		f, err := output.Open(j.dirOf(j.Output, m), claim)
		if err != nil {
			return err
		}
		j.folders = append(j.folders, f)
	}
	return nil
}

// admit takes all the folders over at once, so that --overwrite is never half done.
func (j *job) admit(kind string) error {
	if j.admitted {
		return nil
	}
	for _, f := range append([]*output.Folder{j.parent}, j.folders...) {
		if f != nil {
			if err := f.Admit(kind); err != nil {
				return err
			}
		}
	}
	j.admitted = true
	return nil
}

func (j *job) closeFolders() {
	for _, f := range append(j.folders, j.parent) {
		if f != nil {
			f.Close()
		}
	}
}

func (j *job) dirOf(top string, m method) string {
	if len(j.methods) == 1 {
		return top
	}
	return filepath.Join(top, m.Variant)
}

func (j *job) outputNames(m method) []string {
	names := []string{record.FileName}
	for _, format := range j.formats {
		names = append(names, format.Files()...)
	}
	if j.wantsTree(m) {
		names = append(names, output.TreeFile)
	}
	if !j.NoReport {
		names = append(names, report.FileName)
	}
	return names
}

func (j *job) wantsTree(m method) bool { return m.Distance && !j.NoTree && j.Against == nil }

func (j *job) isRoot() bool { return j.world.Rank() == 0 }
