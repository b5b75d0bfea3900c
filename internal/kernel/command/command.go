// Package command is the kernel that compares two files by running a program.
//
// An item is the path of a file on the host's scratch. Commands only ever see
// such copies. A pair gets a value only from a command that succeeded and
// printed exactly one number, and NA only from one that succeeded and printed nothing.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/spmd"
)

// Options say what to run, and what its output means.
type Options struct {
	Compare  string // with {a} and {b}
	Prepare  string // with {in} and {out}; "" for none
	Field    int    // the value's column, from 1; 0 takes the whole output
	Ordered  bool
	Distance bool
	Diagonal float64
	Timeout  time.Duration // for each run of a command; 0 for none
	Retries  int
}

// Kernel implements spmd.Kernel.
type Kernel struct {
	options          Options
	compare, prepare *shell.Template
	runner           *shell.Runner
}

// New checks the commands and returns their kernel.
func New(o Options) (*Kernel, error) {
	k := &Kernel{options: o}
	var err error
	if k.compare, err = shell.Parse(o.Compare, "a", "b", "tmp"); err != nil {
		return nil, fmt.Errorf("--exec: %w", err)
	}
	if o.Prepare != "" {
		if k.prepare, err = shell.Parse(o.Prepare, "in", "out", "tmp"); err != nil {
			return nil, fmt.Errorf("--prepare: %w", err)
		}
	}
	if k.runner, err = shell.NewRunner(1, o.Timeout); err != nil {
		return nil, err
	}
	return k, nil
}

// Spec leaves the timeout and retries out of the settings, so that a second run
// may give the failed pairs more of either.
func (k *Kernel) Spec() spmd.Spec {
	o := k.options
	settings := map[string]string{"exec": o.Compare, "ordered": strconv.FormatBool(o.Ordered)}
	if o.Prepare != "" {
		settings["prepare"] = o.Prepare
	}
	if o.Field > 0 {
		settings["field"] = strconv.Itoa(o.Field)
	}
	return spmd.Spec{Name: "exec", Settings: settings, Ordered: o.Ordered, Distance: o.Distance, Diagonal: o.Diagonal}
}

// Hints asks for one pair at a time on each thread.
func (k *Kernel) Hints() engine.Hints {
	words := k.compare.Words()
	if k.prepare != nil {
		words = slices.Concat(words, k.prepare.Words())
	}
	return engine.Hints{TileSize: 1, Local: true, CommandWords: words}
}

// Compare runs the command once for each pair.
func (k *Kernel) Compare(ctx context.Context, b *spmd.Block) error {
	paths := make([]string, len(b.Items))
	for i, item := range b.Items {
		path, err := item.Bytes()
		if err != nil {
			return err
		}
		paths[i] = string(path)
	}
	for _, tile := range b.Tiles {
		for row, col := range tile.Pairs() {
			value, err := k.value(ctx, paths[row], paths[col])
			if failure, ok := errors.AsType[*shell.Failure](err); ok {
				tile.Fail(row, col, failure)
			} else if err != nil {
				return err
			} else {
				tile.Set(row, col, value)
			}
		}
	}
	return nil
}

func (k *Kernel) value(ctx context.Context, a, b string) (value float64, err error) {
	dir := filepath.Dir(filepath.Dir(a))
	err = k.withRetries(dir, func(tmp string) error {
		var stdout output
		return k.runner.Run(ctx, shell.Call{
			Template: k.compare, Values: shell.Values{"a": a, "b": b, "tmp": tmp}, Stdout: &stdout,
			Accept: func() (err error) {
				value, err = stdout.value(k.options.Field)
				return err
			},
		})
	})
	return value, err
}

// withRetries calls try, with a fresh temporary folder under dir, until its command
// does not fail or the retries are used up.
func (k *Kernel) withRetries(dir string, try func(tmp string) error) error {
	defer k.runner.Turn()()
	for retries := k.options.Retries; ; retries-- {
		tmp, err := os.MkdirTemp(dir, "tmp")
		if err != nil {
			return err
		}
		err = try(tmp)
		rank.RemoveAll(tmp) // what resists goes with the rest of scratch
		if _, failed := errors.AsType[*shell.Failure](err); !failed || retries <= 0 {
			return err
		}
	}
}
