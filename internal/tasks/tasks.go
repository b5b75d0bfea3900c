// Package tasks runs a command once for each file: the job of `allpairs map`.
//
// Rank 0 assigns the tasks. Any rank runs them, and copies their outputs to a
// hidden folder. Rank 0 alone moves those into place and writes the ledger, so
// two copies of a task never mix their outputs, whenever a rank stalls or dies.
// An output in the folder is always whole, and comes from a command that
// succeeded. Only what the ledger has claimed is ever replaced or removed.
package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"allpairs/internal/inputs/download"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/tasks/preload"
	"allpairs/io/input"
)

// A Schedule is a way to share the tasks among the ranks.
type Schedule string

// The schedules.
const (
	Queue  Schedule = "queue"  // a rank with room takes the largest file left
	Static Schedule = "static" // the files are divided by size before the start
)

// Options describe a job.
type Options struct {
	Inputs  input.Request
	Output  string
	Command string
	Preload string // a file, folder or archive; "" for none

	Download download.Options

	Schedule       Schedule
	ThreadsPerTask int
	Timeout        time.Duration // for each attempt; 0 for none
	Retries        int
	Speculate      bool // run a second copy of an overdue task

	SkipBad, Overwrite, Quiet bool

	Runtime rank.Options
}

// Check reports what is wrong with the options, without reading any file.
func (o Options) Check() error {
	if download.IsURL(o.Preload) {
		return exit.Refuse(errors.New("--preload takes a local path, and not a URL; download the data first"))
	}
	_, err := o.template()
	return exit.Refuse(cmp.Or(err, o.Download.Check()))
}

// Request says which inputs the job has.
func (o Options) Request() input.Request {
	r := o.Inputs
	r.Exclude, r.Download = o.Output, o.Download.Enabled()
	return r
}

func (o Options) template() (*shell.Template, error) {
	switch {
	case o.Output == "":
		return nil, errors.New("name an output folder with -o DIR")
	case o.Command == "":
		return nil, errors.New("give the command to run, as in --exec 'wc -l < {in}'")
	case o.Schedule != Queue && o.Schedule != Static:
		return nil, fmt.Errorf("--schedule must be %s or %s, not %q", Queue, Static, o.Schedule)
	}
	t, err := shell.Parse(o.Command, "in", "out", "preload", "label", "threads", "tmp", "cwd")
	if err != nil {
		return nil, fmt.Errorf("--exec: %w", err)
	}
	if t.Uses("preload") && o.Preload == "" {
		return nil, errors.New("--exec uses {preload}, so name the data with --preload PATH")
	}
	return t, nil
}

func (o Options) settings() map[string]string {
	return map[string]string{"job": "map", "exec": o.Command}
}

// Run does the tasks that the output folder lacks. Its error has the status
// exit.Failed if some failed, and exit.Stopped if a signal left some undone.
func Run(ctx context.Context, o Options) error {
	cmd, err := newCommand(o)
	if err != nil {
		return exit.Refuse(err)
	}
	o.Runtime.Quiet = o.Quiet
	return rank.Run(ctx, o.Runtime, func(ctx context.Context, rt *rank.Runtime) error {
		var state mapState // stays empty except on rank 0
		defer state.close()
		err := rt.OnRoot(ctx, record.Plan, func(context.Context) error { return state.open(o, cmd.template, rt.Log) })
		if err = cmp.Or(mounts.CheckListing(ctx, rt, state.skipped), err); err != nil {
			return err
		}
		shared, err := preload.OnHosts(ctx, rt, o.Preload, o.Command, o.Output)
		if err != nil {
			return err
		}
		unchanged, bytesHashed, err := findUnchanged(ctx, rt, state.tasks)
		if err != nil {
			return err
		}
		slots := countSlots(rt.Cluster, o.ThreadsPerTask)
		if err := checkScratchInMemory(ctx, rt, state.tasks, unchanged, slots, shared.Bytes); err != nil {
			return err
		}
		downloads, err := download.New(rt, o.Download)
		if err != nil {
			return err
		}
		bytesFetched, err := findSignedAgain(ctx, rt, downloads, state.tasks, unchanged)
		if err != nil {
			return err
		}
		// Old outputs are removed only now that nothing can be refused.
		recipe := recipeOf(o.Command, shared.Hash)
		err = rt.OnRoot(ctx, record.Plan, func(ctx context.Context) error { return state.plan(ctx, o.settings(), recipe, unchanged) })
		if err != nil {
			return err
		}
		warnOfMoved(rt.Log, state.moved)

		own := slots[rt.Rank()]
		w := worker{rt: rt, speculate: o.Speculate, capacity: own}
		w.executor = executor{rt, cmd, shared.Path, outputDir(o.Output), downloads, make(chan struct{}, own)}
		if downloads != nil {
			w.capacity += o.TasksAhead(own)
		}
		if rt.IsRoot() {
			w.dispatcher, w.ledger = newDispatcher(state.tasks, recipe, o, rt.Cluster, slots), state.ledger
			if o.Speculate && w.dispatcher.queue.alone {
				fmt.Fprintln(rt.Log, "warning: --speculate does nothing here, because only one rank runs tasks")
			}
		}
		stats, stopCause, err := w.run(ctx, own)
		if err != nil {
			return err
		}
		stats.BytesRead += shared.Bytes + bytesHashed + bytesFetched

		err = finish(ctx, rt, o, cmd, state, w.dispatcher, stats, stopCause)
		if err != nil && o.Overwrite {
			return folder.WithoutOverwrite(err)
		}
		return err
	})
}
