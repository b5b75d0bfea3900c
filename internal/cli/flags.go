package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
)

// A flagReader reads typed values from a command line. It keeps the first
// mistake in err, with the status of bad usage, so that callers check only once.
type flagReader struct {
	*cli.Context
	err error
}

func (f *flagReader) check(err error) { f.err = cmp.Or(f.err, exit.Refuse(err)) }

func (f *flagReader) refuse(format string, args ...any) { f.check(fmt.Errorf(format, args...)) }

// bounded returns a flag's value from 1 to most, or its default if it was not given.
func (f *flagReader) bounded(name string, most int) int {
	n := f.Int(name)
	if f.IsSet(name) && (n < 1 || n > most) {
		f.refuse("--%s must be from 1 to %d, not %d", name, most, n)
	}
	return n
}

// numbers returns the list in a flag such as --nodes 1,2,4.
func (f *flagReader) numbers(name string, least, most int) []int {
	numbers := parseNumbers(f.String(name), least, most)
	if numbers == nil {
		f.refuse("--%s takes numbers from %d to %d with commas between them, not %q", name, least, most, f.String(name))
	}
	return numbers
}

// parsed returns what parse makes of a flag, or zero if the flag is empty.
func parsed[T any](f *flagReader, name string, parse func(string) (T, error)) (value T) {
	if f.String(name) == "" {
		return value
	}
	value, err := parse(f.String(name))
	if err != nil {
		f.refuse("--%s: %w", name, err)
	}
	return value
}

func switchFlag(name, category, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Category: category, Usage: usage, DisableDefaultText: true}
}

func outputFlag(category, usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Category: category, TakesFile: true, Usage: usage}
}
