package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A command is --exec, ready to run.
type command struct {
	template *shell.Template
	runner   *shell.Runner
	values   shell.Values // the placeholders that are the same on every rank
}

func newCommand(o Options) (command, error) {
	template, err := o.template()
	if err != nil {
		return command{}, err
	}
	runner, runnerErr := shell.NewRunner(o.ThreadsPerTask, o.Timeout)
	cwd, err := os.Getwd()
	return command{template, runner, shell.Values{"threads": fmt.Sprint(o.ThreadsPerTask), "cwd": cwd}}, cmp.Or(runnerErr, err)
}

// An executor runs one rank's attempts, any number at once. It never changes.
type executor struct {
	rt      *rank.Runtime
	cmd     command
	preload string
	output  outputDir

	downloads *download.Downloader // nil without --download
	slots     chan struct{}        // holds a value for each task that is running
}

// An assignment asks a rank to try a task once.
type assignment struct {
	Task int
	File input.File
	Hash string // that a download must have, if one has been used before
}

// A result is how an attempt ended.
type result struct {
	Task     int
	Seconds  float64 // with any download, but not the wait for a slot
	Hash     string  // of the input
	Size     int64   // likewise
	Differs  bool    // the download did not have the assignment's Hash
	Replaced bool    // the input was no longer as listed; see change.AsListed
	Output   outputSize
	Incoming incomingOutputs
	Failure  string // "" for success

	// Aborted says that the attempt does not count: the job is being stopped,
	// the task's other copy has won, or the machine is at fault.
	Aborted bool

	// These are not sent to rank 0.
	machineErr error
	busy       time.Duration // in a slot
}

func (r result) succeeded() bool { return !r.Aborted && r.Failure == "" }

// attempt runs one task in a folder of its own, and copies what it made to the incoming folder.
func (e executor) attempt(ctx context.Context, a assignment, notify func(startNotice)) result {
	r := result{Task: a.Task}
	home, err := os.MkdirTemp(e.rt.Scratch, "task")
	if err == nil {
		err = e.attemptIn(ctx, a, home, &r, notify)
		rank.RemoveAll(home) // anything left is removed with the rest of scratch
	}
	if failure, ok := errors.AsType[*shell.Failure](err); ok {
		r.Failure = failure.Error()
	} else if err != nil {
		r.Aborted = true
		if ctx.Err() == nil {
			r.machineErr = machineError(a.File.Label, err)
		}
	}
	return r
}

// machineError ends the job for a fault that is not the task's, such as a full disk.
func machineError(label string, err error) error {
	return exit.With(exit.Failed, fmt.Errorf("task %s: %w", label, err))
}

// attemptIn downloads the input if need be, which takes no slot, and then waits for one to run in.
func (e executor) attemptIn(ctx context.Context, a assignment, home string, r *result, notify func(startNotice)) error {
	start, inDir, downloaded := time.Now(), filepath.Join(home, "in"), ""
	err := os.Mkdir(inDir, 0o777)
	if err == nil && a.File.IsRemote() {
		downloaded, err = e.fetch(ctx, a, inDir, r)
	}
	ready := time.Now()
	if r.Seconds = ready.Sub(start).Seconds(); err != nil {
		return err
	}

	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
		defer e.cmd.runner.Turn()()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	start = time.Now()
	if e.downloads != nil {
		notify(startNotice{a.Task, r.Hash, start.Sub(ready)})
	}
	defer e.rt.Clock.Track(record.Compare)()
	in, err := stageInput(ctx, a.File, downloaded, inDir, r)
	if err == nil {
		err = e.runCommand(ctx, a.File.Label, in, home, r)
	}
	r.busy = time.Since(start)
	r.Seconds += r.busy.Seconds()
	return err
}

func (e executor) runCommand(ctx context.Context, label, in, home string, r *result) error {
	label = shell.PlainName(label)
	work, out := filepath.Join(home, "work"), ""
	dirs := []string{work}
	values := maps.Clone(e.cmd.values)
	if e.cmd.template.Uses("out") {
		out = filepath.Join(home, "out", label)
		dirs, values["out"] = append(dirs, filepath.Dir(out), out), out
	}
	for _, dir := range dirs {
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
	}
	values["in"], values["label"], values["tmp"], values["preload"] = in, label, work, e.preload

	stdout, err := os.Create(filepath.Join(home, "stdout"))
	if err != nil {
		return err
	}
	var cpu time.Duration
	err = e.cmd.runner.Run(ctx, shell.Call{Template: e.cmd.template, Values: values, Dir: work, Stdout: stdout, CPU: &cpu})
	e.rt.Clock.Charge(record.Compare, cpu)
	if err := cmp.Or(err, stdout.Close()); err != nil {
		return err
	}
	if out != "" {
		if out, err = collectOut(out); err != nil {
			return &shell.Failure{Cause: "its {out} cannot be kept: " + err.Error()}
		}
	}
	r.Incoming, r.Output, err = e.output.copyIn(ctx, stdout.Name(), out)
	return err
}

// stageInput puts an input in dir, unpacked and under a plain name. It copies the file
// unless it has been downloaded. One that cannot be read fails its own task, and no other.
func stageInput(ctx context.Context, f input.File, downloaded, dir string, r *result) (path string, err error) {
	if path = downloaded; path == "" {
		path, err = copyInput(ctx, f, dir, r)
	}
	if packed := path; err == nil && shell.Compressed(packed) {
		path, err = shell.Offer(ctx, packed, dir)
		os.Remove(packed)
	}
	if _, unread := errors.AsType[*stage.SourceError](err); unread {
		// The fault may be this host's, so that a retry on another succeeds.
		err = &shell.Failure{Cause: badfiles.ShowPath(f.Path) + ": " + err.Error()}
	} else if exit.Status(err) == exit.Refused {
		err = &shell.Failure{Cause: "bad input: " + err.Error()}
	}
	return path, err
}

// copyInput copies a local file to dir, and notes it in r.
func copyInput(ctx context.Context, f input.File, dir string, r *result) (path string, err error) {
	name := filepath.Base(f.Path)
	if !shell.Compressed(name) {
		name = shell.PlainName(name)
	}
	path = filepath.Join(dir, name)
	asListed := change.AsListed(f)
	if r.Hash, err = change.Hash(ctx, f, path, nil); err == nil {
		r.Size, r.Replaced = f.Size, !asListed || !change.AsListed(f)
	}
	return path, err
}

// collectOut returns a folder with all that a command made of {out}: what it
// wrote in there, and what it wrote beside it, taking {out} for a prefix.
func collectOut(out string) (string, error) {
	parentDir := filepath.Dir(out)
	if info, err := os.Lstat(out); err != nil || !info.IsDir() {
		return parentDir, nil
	}
	beside, err := os.ReadDir(parentDir)
	if err != nil {
		return "", err
	}
	for _, e := range beside {
		if e.Name() == filepath.Base(out) {
			continue
		}
		inside := filepath.Join(out, e.Name())
		if _, err := os.Lstat(inside); err == nil {
			return "", fmt.Errorf("%s is both in it and beside it", e.Name())
		}
		if err := os.Rename(filepath.Join(parentDir, e.Name()), inside); err != nil {
			return "", err
		}
	}
	return out, nil
}
