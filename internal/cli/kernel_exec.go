package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"allpairs/internal/kernel/command"
	"allpairs/spmd"
)

func execFlags() []cli.Flag {
	const category = "Any program"
	return append([]cli.Flag{
		&cli.StringFlag{Name: "exec", Category: category, Usage: "compare files {a} and {b} with this bash `COMMAND`, which prints the value, or nothing for NA; {tmp} is an empty folder"},
		&cli.IntFlag{Name: "field", Category: category, DefaultText: "the whole output", Usage: "take the value from column `N` of the output, counted from 1; tabs separate columns, or else spaces"},
		switchFlag("ordered", category, "run both directions of each pair; {a} is the row and {b} the column"),
		&cli.StringFlag{Name: "prepare", Category: category, Usage: "first run this `COMMAND` on each file {in}; what it writes at {out} becomes {a} or {b}"},
		switchFlag("distance", category, "the values are distances, so make a tree"),
		&cli.StringFlag{Name: "diagonal", Category: category, DefaultText: "NA, or 0 with --distance", Usage: "the `VALUE` of a file against itself, which is never run"},
	}, attemptFlags(category)...)
}

func execKernels(f *flagReader) []spmd.Kernel {
	o := command.Options{
		Compare:  f.String("exec"),
		Prepare:  f.String("prepare"),
		Field:    f.Int("field"),
		Ordered:  f.Bool("ordered"),
		Distance: f.Bool("distance"),
	}
	if f.IsSet("field") && o.Field < 1 {
		f.refuse("--field: columns are counted from 1")
	}
	if o.Diagonal = parsed(f, "diagonal", parseDiagonal); f.String("diagonal") == "" && !o.Distance {
		o.Diagonal = math.NaN()
	}
	o.Timeout, o.Retries = f.attemptLimits()
	kernel, err := command.New(o)
	f.check(err)
	return []spmd.Kernel{kernel}
}

func parseDiagonal(text string) (float64, error) {
	if strings.EqualFold(text, "NA") {
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is neither a finite number nor NA", text)
	}
	return value, nil
}

// attemptFlags are those of both run and map.
func attemptFlags(category string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "timeout", Category: category, Usage: "kill a command, and all it started, after this `TIME`: 90, 90s, 15m or 2h"},
		&cli.IntFlag{Name: "retries", Category: category, Usage: "try a failed command `N` more times"},
	}
}

func (f *flagReader) attemptLimits() (timeout time.Duration, retries int) {
	if retries = f.Int("retries"); retries < 0 {
		f.refuse("--retries cannot be negative")
	}
	return parsed(f, "timeout", parseTimeout), retries
}
