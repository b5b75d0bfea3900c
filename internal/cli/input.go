package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/inputs/download"
	"allpairs/internal/sys/namefilter"
	"allpairs/io/input"
)

func inputFlags() []cli.Flag {
	const category = "Input"
	return []cli.Flag{
		&cli.GenericFlag{Name: "list", Value: new(onePath), Category: category, TakesFile: true,
			Usage: "read inputs from `FILE`, one path or path<TAB>label a line; - is standard input"},
		&cli.GenericFlag{Name: "list-dir", Value: new(onePath), Category: category, TakesFile: true,
			Usage: "read --list as CVTree 3 does: 'name [label]' lines, with the files in `DIR` and extensions optional"},
		&cli.StringSliceFlag{Name: "extension", Category: category,
			Usage: "from folders, take only the files with this `LIST` of extensions, such as faa,pep, compressed or not"},
		&cli.StringSliceFlag{Name: "exclude", Category: category, KeepSpace: true,
			Usage: "leave out files and folders that match this quoted shell `PATTERN`, such as '*.hypotheticals.faa'; may be repeated"},
		switchFlag("skip-bad", category, "leave out inputs that are missing or unusable, with a warning, instead of refusing the job"),
	}
}

// inputs reads the operands and inputFlags. The caller sets Extensions.
func (f *flagReader) inputs() input.Request {
	r := input.Request{
		Paths: f.Args().Slice(), List: f.String("list"), ListDir: f.String("list-dir"),
		Only: f.StringSlice("extension"), Omit: f.StringSlice("exclude"),
	}
	_, err := namefilter.New(r.Only, r.Omit)
	f.check(err)
	f.check(download.CheckArguments(slices.Concat(r.Paths, []string{r.List, r.ListDir}, f.StringSlice("against"))...))
	if r.ListDir != "" && r.List == "" {
		f.refuse("--list-dir needs --list FILE")
	}
	return r
}

// onePath refuses what a string flag would silently accept, losing inputs.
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
