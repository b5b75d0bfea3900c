package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

func inputFlags() []cli.Flag {
	const category = "Input"
	return []cli.Flag{
		&cli.GenericFlag{Name: "list", Value: new(onePath), Category: category, TakesFile: true,
			Usage: "read inputs from `FILE`, one path or path<TAB>label a line; - is standard input"},
		&cli.GenericFlag{Name: "list-dir", Value: new(onePath), Category: category, TakesFile: true,
			Usage: "read --list as CVTree 3 does: 'name [label]' lines, with the files in `DIR` and extensions optional"},
	}
}

// inputRequest reads the operands and inputFlags. The caller sets Extensions.
func inputRequest(c *cli.Context) (input.Request, error) {
	r := input.Request{Paths: c.Args().Slice(), List: c.String("list"), ListDir: c.String("list-dir")}
	if r.ListDir != "" && r.List == "" {
		return r, exit.Refuse(errors.New("--list-dir needs --list FILE"))
	}
	return r, nil
}

// onePath refuses what a string flag would take without a word, losing inputs.
type onePath string

func (p *onePath) String() string { return string(*p) }

func (p *onePath) Set(path string) error {
	switch {
	case *p != "":
		return errors.New("it can be given only once")
	case path == "":
		return errors.New("it is empty")
	}
	*p = onePath(path)
	return nil
}
