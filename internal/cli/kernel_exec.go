package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"allpairs/internal/kernel/command"
	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

func execFlags() []cli.Flag {
	const category = "Any program"
	return append([]cli.Flag{
		&cli.StringFlag{Name: "exec", Category: category, Usage: "compare files {a} and {b} with this shell `COMMAND`, which prints the value, or nothing for NA"},
		&cli.IntFlag{Name: "field", Category: category, DefaultText: "the whole output", Usage: "take the value from column `N` of the output, counted from 1"},
		switchFlag("ordered", category, "run both directions of each pair; {a} is the row and {b} the column"),
		&cli.StringFlag{Name: "prepare", Category: category, Usage: "first run this `COMMAND` on each file {in}; what it writes at {out} becomes {a} or {b}"},
		switchFlag("distance", category, "the values are distances, so make a tree"),
		&cli.StringFlag{Name: "diagonal", Category: category, DefaultText: "NA, or 0 with --distance", Usage: "the `VALUE` of a file against itself"},
	}, attemptFlags(category)...)
}

func execKernels(c *cli.Context) ([]spmd.Kernel, error) {
	o := command.Options{
		Compare:  c.String("exec"),
		Prepare:  c.String("prepare"),
		Field:    c.Int("field"),
		Ordered:  c.Bool("ordered"),
		Distance: c.Bool("distance"),
	}
	if c.IsSet("field") && o.Field < 1 {
		return nil, exit.Refuse(errors.New("--field: columns are counted from 1"))
	}
	var err error
	if o.Diagonal, err = diagonalFlag(c); err != nil {
		return nil, err
	}
	if o.Timeout, o.Retries, err = attemptLimits(c); err != nil {
		return nil, err
	}
	k, err := command.New(o)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	return []spmd.Kernel{k}, nil
}

func diagonalFlag(c *cli.Context) (float64, error) {
	text := c.String("diagonal")
	switch {
	case text == "" && c.Bool("distance"):
		return 0, nil
	case text == "" || strings.EqualFold(text, "NA"):
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, exit.Refuse(fmt.Errorf("--diagonal: %q is neither a finite number nor NA", text))
	}
	return value, nil
}

// attemptFlags are those of both run and map.
func attemptFlags(category string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "timeout", Category: category, Usage: "end a command, and all it started, after this `TIME`: 90, 90s, 15m or 2h"},
		&cli.IntFlag{Name: "retries", Category: category, Usage: "try a failed command `N` more times"},
	}
}

func attemptLimits(c *cli.Context) (timeout time.Duration, retries int, err error) {
	if retries = c.Int("retries"); retries < 0 {
		return 0, 0, exit.Refuse(errors.New("--retries cannot be negative"))
	}
	text := c.String("timeout")
	if text == "" {
		return 0, retries, nil
	}
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	if timeout, err = time.ParseDuration(text); err != nil || timeout < 0 {
		return 0, 0, exit.Refuse(fmt.Errorf("--timeout: %q is not a time; write it like 90s, 15m or 2h", c.String("timeout")))
	}
	return timeout, retries, nil
}
