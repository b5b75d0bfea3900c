package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"allpairs/internal/exit"
	"allpairs/io/input"
)

func inputFlags() []cli.Flag {
	const category = "Input"
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "list", Category: category, TakesFile: true, KeepSpace: true,
			Usage: "read inputs from `FILE`, one path or path<TAB>label a line; - is standard input"},
		&cli.StringFlag{Name: "list-dir", Category: category, TakesFile: true,
			Usage: "read --list as CVTree 3 does: 'name [label]' lines, with the files in `DIR` and extensions optional"},
	}
}

// inputRequest reads the operands and inputFlags. The caller sets Extensions.
func inputRequest(c *cli.Context) (input.Request, error) {
	r := input.Request{Paths: c.Args().Slice(), ListDir: c.String("list-dir")}
	// A plain string flag would drop all lists but the last without a word.
	switch lists := c.StringSlice("list"); {
	case len(lists) > 1:
		return r, exit.Refuse(errors.New("--list can be given once; join the lists with cat"))
	case len(lists) == 1:
		r.List = lists[0]
	case r.ListDir != "":
		return r, exit.Refuse(errors.New("--list-dir needs --list FILE"))
	}
	return r, nil
}
