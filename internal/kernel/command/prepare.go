package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

// Prepare gives the file a folder on scratch, with its decompressed copy in in/
// and whatever --prepare makes of it in out/. The item is the path for {a} and {b}.
func (k *Kernel) Prepare(ctx context.Context, in *spmd.Input, w io.Writer) error {
	dir, err := os.MkdirTemp(in.Scratch, "file")
	if err == nil {
		err = os.Mkdir(filepath.Join(dir, "in"), 0o777)
	}
	if err != nil {
		return exit.With(exit.Failed, err)
	}
	path, err := shell.Offer(ctx, in.Path, filepath.Join(dir, "in"))
	if err != nil {
		return err
	}
	if k.prepare != nil {
		path, err = k.runPrepare(ctx, dir, path)
		if failure, ok := errors.AsType[*shell.Failure](err); ok && failure.OfHost {
			return exit.Refuse(fmt.Errorf("%w, but --prepare failed: %w", engine.ErrHost, failure))
		} else if ok {
			return fmt.Errorf("--prepare failed: %w", failure)
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return exit.With(exit.Failed, err)
		}
	}
	_, err = io.WriteString(w, path)
	return err
}

// runPrepare runs --prepare on the copy at in, and returns the path of the result.
func (k *Kernel) runPrepare(ctx context.Context, dir, in string) (result string, err error) {
	out := filepath.Join(dir, "out", filepath.Base(in))
	err = k.withRetries(dir, func(tmp string) error {
		if err := rank.RemoveAll(filepath.Dir(out)); err != nil {
			return err
		}
		if err := os.Mkdir(filepath.Dir(out), 0o777); err != nil {
			return err
		}
		return k.runner.Run(ctx, shell.Call{
			Template: k.prepare, Values: shell.Values{"in": in, "out": out, "tmp": tmp},
			Accept: func() (err error) {
				if result = in; k.prepare.Uses("out") { // samtools faidx, for one, works in place
					result, err = preparedPath(out)
				}
				return err
			},
		})
	})
	return result, err
}

// preparedPath returns the path by which to name what a command made of {out}. Many
// programs take that for a prefix, and add one suffix or several.
func preparedPath(out string) (string, error) {
	entries, err := os.ReadDir(filepath.Dir(out))
	if err != nil {
		return "", err
	}
	var suffixes []string
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), filepath.Base(out)); ok {
			suffixes = append(suffixes, suffix)
		}
	}
	switch {
	case len(suffixes) == 0:
		return "", errors.New("it wrote nothing at {out}")
	case len(suffixes) > 1 || suffixes[0] == "":
		return out, nil
	}
	// The link lets both {a} and {a}.msh name the sketch.
	file := out + suffixes[0]
	return file, os.Symlink(filepath.Base(file), file+suffixes[0])
}
