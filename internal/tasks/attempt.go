package tasks

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"allpairs/internal/rank/shell"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// An assignment asks a rank to try a task once.
type assignment struct {
	Task int
	File input.File
	Name string
}

// A result is how an attempt ended.
type result struct {
	Task    int
	Seconds float64
	Hash    string // of the input
	Output  Output
	Failure string // "" for success

	// Abandoned says that the attempt does not count: the job is being
	// stopped, or the machine is at fault.
	Abandoned bool

	trouble error // why it was abandoned
	cpu     time.Duration
	read    int64
}

// attempt runs one task in a folder of its own, and publishes what it made.
func (j *job) attempt(ctx context.Context, a assignment) result {
	defer j.runner.Turn()()
	if ctx.Err() != nil {
		return result{Task: a.Task, Abandoned: true}
	}
	r, start := result{Task: a.Task}, time.Now()
	home, err := os.MkdirTemp(j.w.Scratch, "task")
	if err == nil {
		err = j.attemptIn(ctx, a, home, &r)
		shell.RemoveAll(home) // what resists goes with the rest of scratch
	}
	r.Seconds = time.Since(start).Seconds()

	if failure, ok := errors.AsType[*shell.Failure](err); ok {
		r.Failure = failure.Error()
	} else if err != nil {
		r.Abandoned = true
		if ctx.Err() == nil {
			r.trouble = exit.With(exit.Failed, fmt.Errorf("task %s: %w", a.File.Label, err))
		}
	}
	return r
}

func (j *job) attemptIn(ctx context.Context, a assignment, home string, r *result) error {
	label := shell.PlainName(a.File.Label)
	inDir, work, out := filepath.Join(home, "in"), filepath.Join(home, "work"), ""
	dirs := []string{inDir, work}
	values := maps.Clone(j.values)
	if j.template.Uses("out") {
		out = filepath.Join(home, "out", label)
		dirs, values["out"] = append(dirs, filepath.Dir(out), out), out
	}
	for _, dir := range dirs {
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
	}
	in, hash, err := fetch(ctx, a.File, inDir)
	if err != nil {
		return err
	}
	r.Hash, r.read = hex.EncodeToString(hash[:]), a.File.Size
	values["in"], values["label"], values["tmp"] = in, label, work

	stdout, err := os.Create(filepath.Join(home, "stdout"))
	if err != nil {
		return err
	}
	err = j.runner.Run(ctx, shell.Call{Template: j.template, Values: values, Dir: work, Stdout: stdout, CPU: &r.cpu})
	if err := cmp.Or(err, stdout.Close()); err != nil {
		return err
	}
	if out != "" {
		if out, err = collect(out); err != nil {
			return &shell.Failure{Cause: "its {out} cannot be kept: " + err.Error()}
		}
	}
	r.Output, err = j.publish(ctx, a.Name, stdout.Name(), out)
	return err
}

// fetch stages a file in dir, unpacked and under a plain name. A file that
// cannot be read fails its own task, and no other.
func fetch(ctx context.Context, f input.File, dir string) (path string, hash stage.Hash, err error) {
	name := filepath.Base(f.Path)
	if !shell.Compressed(name) {
		name = shell.PlainName(name)
	}
	path = filepath.Join(dir, name)
	hash, err = stage.Copy(ctx, f, path, nil)
	if packed := path; err == nil && shell.Compressed(f.Path) {
		path, err = shell.Offer(ctx, packed, dir)
		os.Remove(packed)
	}
	if _, bad := errors.AsType[*stage.SourceError](err); bad || exit.Status(err) == exit.Refused {
		err = &shell.Failure{Cause: "bad input: " + err.Error()}
	}
	return path, hash, err
}

// collect returns a folder with all that a command made of {out}: what it wrote
// in there, and what it wrote beside it, taking {out} for a prefix.
func collect(out string) (string, error) {
	around := filepath.Dir(out)
	if info, err := os.Lstat(out); err != nil || !info.IsDir() {
		return around, nil
	}
	beside, err := os.ReadDir(around)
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
		if err := os.Rename(filepath.Join(around, e.Name()), inside); err != nil {
			return "", err
		}
	}
	return out, nil
}
