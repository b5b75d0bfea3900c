// Package tasks runs a command once for each file: the job of `allpairs map`.
//
// Rank 0 hands out the tasks and alone writes the ledger. Any rank runs them,
// and moves their outputs into place. An output in the folder is always whole,
// and comes from a command that succeeded. Only what the ledger has claimed is
// ever replaced or removed.
package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/tasks/preload"
	"allpairs/io/input"
	"allpairs/spmd/comm"
)

// A Schedule is a way to share the tasks among the ranks.
type Schedule string

// The schedules.
const (
	Queue  Schedule = "queue"  // a rank with room takes the largest file left
	Static Schedule = "static" // the files are dealt by size before the start
)

// Options describe a job.
type Options struct {
	Inputs  input.Request
	Output  string
	Command string
	Preload string // a file, folder or archive; "" for none

	Schedule       Schedule
	ThreadsPerTask int
	Timeout        time.Duration // for each attempt; 0 for none
	Retries        int

	SkipBad, Overwrite, Quiet bool

	World rank.Options
}

// Check reports what is wrong with the options, without looking at any file.
func (o Options) Check() error {
	_, err := o.template()
	return err
}

func (o Options) template() (*shell.Template, error) {
	switch {
	case o.Output == "":
		return nil, exit.Refuse(errors.New("name an output folder with -o DIR"))
	case o.Command == "":
		return nil, exit.Refuse(errors.New("give the command to run, as in --exec 'wc -l < {in}'"))
	case o.Schedule != Queue && o.Schedule != Static:
		return nil, exit.Refuse(fmt.Errorf("--schedule must be %s or %s, not %q", Queue, Static, o.Schedule))
	}
	t, err := shell.Parse(o.Command, "in", "out", "preload", "label", "threads", "tmp", "cwd")
	if err != nil {
		return nil, exit.Refuse(fmt.Errorf("--exec: %w", err))
	}
	if t.Uses("preload") && o.Preload == "" {
		return nil, exit.Refuse(errors.New("--exec uses {preload}, so name the data with --preload PATH"))
	}
	return t, nil
}

// Run does the tasks that the output folder lacks. Its error has the status
// exit.Failed if some failed, and exit.Stopped if a signal left some undone.
func Run(ctx context.Context, o Options) error {
	template, err := o.template()
	if err != nil {
		return err
	}
	runner, err := shell.NewRunner(o.ThreadsPerTask, o.Timeout)
	if err != nil {
		return exit.Refuse(err)
	}
	cwd, err := os.Getwd()
	if err != nil {
		return exit.Refuse(err)
	}
	o.Inputs.Exclude = o.Output
	return rank.Run(ctx, o.World, func(ctx context.Context, w *rank.Runtime) error {
		j := &job{
			Options: o, w: w, template: template, runner: runner,
			slots: countSlots(w, o.ThreadsPerTask), clock: newClock(w),
			values: shell.Values{"threads": fmt.Sprint(o.ThreadsPerTask), "cwd": cwd},
		}
		if w.Rank() == 0 {
			j.book = &book{}
			defer j.book.close()
		}
		return j.run(ctx)
	})
}

// A job is one rank's part of a run.
type job struct {
	Options
	w        *rank.Runtime
	template *shell.Template
	runner   *shell.Runner
	slots    []int // by rank, how many tasks it runs at once
	clock    *clock
	book     *book // nil except on rank 0

	values shell.Values // the placeholders that all tasks share
	tally  Rank
}

func (j *job) run(ctx context.Context) error {
	if err := j.onRankZero(ctx, record.Plan, j.open); err != nil {
		return err
	}
	shared, err := j.preload(ctx)
	if err != nil {
		return err
	}
	if err := j.recognise(ctx); err != nil {
		return err
	}
	// Old outputs go only now that nothing can be refused.
	err = j.onRankZero(ctx, record.Plan, func(ctx context.Context) error { return j.plan(ctx, shared.Hash) })
	if err != nil {
		return err
	}
	j.values["preload"] = j.preloadPath(shared)

	stop := j.clock.start(record.Compare)
	trouble, err := j.serve(ctx)
	stop()
	if err != nil {
		return err
	}
	err = j.finish(ctx, comm.Agree(j.w, trouble))
	if err != nil && j.Overwrite {
		// Only by now is all that the folder holds this job's own work.
		return fmt.Errorf("%w\nTo keep the work that is saved, go on without --overwrite", err)
	}
	return err
}

// phase runs work on every rank, and counts its time.
func (j *job) phase(ctx context.Context, name record.Phase, work func(context.Context) error) error {
	return j.w.Supervise(ctx, func(ctx context.Context) error {
		defer j.clock.start(name)()
		return work(ctx)
	})
}

func (j *job) onRankZero(ctx context.Context, name record.Phase, work func(context.Context) error) error {
	return j.phase(ctx, name, func(ctx context.Context) error {
		if j.w.Rank() != 0 {
			return nil
		}
		return work(ctx)
	})
}

// preload has the first rank of each host fetch the shared data, and returns this host's copy.
func (j *job) preload(ctx context.Context) (preload.Copy, error) {
	if j.Preload == "" {
		return preload.Copy{}, nil
	}
	first := j.w.Hosts[hostOf(j.w, j.w.Rank())][0]
	var mine preload.Copy
	err := j.phase(ctx, record.Stage, func(ctx context.Context) (err error) {
		if j.w.Rank() == first {
			mine, err = preload.Load(ctx, j.Preload, filepath.Join(j.w.Scratch, "preload"), j.Output, j.w.Scratch)
			j.tally.BytesRead += mine.Bytes
		}
		if err == nil && j.wantsFile(mine) {
			err = os.Rename(filepath.Join(mine.Dir, mine.File), j.preloadPath(mine))
		}
		return err
	})
	if err != nil {
		return mine, err
	}
	copies, err := comm.Pool(j.w, mine)
	if err != nil {
		return mine, err
	}
	for _, ranks := range j.w.Hosts {
		if copies[ranks[0]].Hash != copies[0].Hash {
			return mine, exit.Refuse(fmt.Errorf("--preload %s differs between %s and %s; keep it on shared storage, and unchanged while the job starts",
				j.Preload, j.w.Members[0].Host, j.w.Members[ranks[0]].Host))
		}
	}
	return copies[first], nil
}

var preloadAsFolder = regexp.MustCompile(`\{preload\}["']?/`)

// wantsFile reports whether {preload} is a file. A single file may be named
// either so, or as {preload}/NAME like the members of a folder.
func (j *job) wantsFile(c preload.Copy) bool {
	return c.File != "" && !preloadAsFolder.MatchString(j.Command)
}

func (j *job) preloadPath(c preload.Copy) string {
	if j.wantsFile(c) {
		return filepath.Join(c.Dir, shell.PlainName(c.File))
	}
	return c.Dir
}

func hostOf(w *rank.Runtime, rank int) int {
	return slices.IndexFunc(w.Hosts, func(ranks []int) bool { return slices.Contains(ranks, rank) })
}

// countSlots gives each host as many tasks at once as its threads allow, and at
// least one, however those threads are split among its ranks.
func countSlots(w *rank.Runtime, threadsPerTask int) []int {
	slots := make([]int, len(w.Members))
	for _, ranks := range w.Hosts {
		threads, dealt := 0, 0
		for _, rank := range ranks {
			slots[rank] = w.Members[rank].Threads / threadsPerTask
			threads, dealt = threads+w.Members[rank].Threads, dealt+slots[rank]
		}
		for _, rank := range ranks[:max(threads/threadsPerTask, 1)-dealt] {
			slots[rank]++
		}
	}
	return slots
}
