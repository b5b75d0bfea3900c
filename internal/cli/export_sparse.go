package cli

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/labels"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// exportSparse lists some of the pairs that a sparse result kept.
func exportSparse(c *cli.Context, source resultdir.Source, only *matrix.Closest, path string) error {
	list, err := source.Sparse()
	if err != nil {
		return exit.Refuse(err)
	}
	if only == nil {
		return exit.Refuse(fmt.Errorf("%w, or export with %s or stricter", list.NoMatrix("this export"), list.Flags()))
	}
	subset, err := readSubset(c)
	if err != nil {
		return err
	}
	wanted, err := wantedLabels(c, subset, list.Layout, source.Path)
	if err != nil {
		return err
	}
	part, err := list.Export(c.Context, *only, wanted)
	if err != nil {
		return exit.Refuse(err)
	}
	var names labels.Names
	part.Layout, names = withSafeLabels(c, part.Layout)

	ctx, stop := exportContext(c, path)
	defer stop()
	write := func(w io.Writer) error {
		err := part.Write(ctx, w)
		if err != nil && ctx.Err() != nil {
			return exit.With(exit.Stopped, fmt.Errorf("%w; the output was not written", err))
		}
		return err
	}
	err = withKey(c, names, func() error {
		if path == "-" {
			return write(c.App.Writer)
		}
		return outfile.Write(path, exit.Refused, write)
	})
	if err == nil && part.Lines == 0 {
		fmt.Fprintln(c.App.ErrWriter, "note: the list is empty, because none of these pairs has a value within the limit")
	}
	return err
}
