package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/shell"

	"allpairs/bench"
	"allpairs/internal/sys/exit"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:  "bench",
		Usage: "make test data, and measure a machine or a cluster",
		Description: `Example:
   allpairs bench generate -o data --count 256
   allpairs bench scaling -o results --nodes 1,2,4,8 -- run data`,
		Subcommands: []*cli.Command{benchGenerateCommand(), benchScalingCommand(), benchPlacementCommand(), benchPeersCommand(), benchAccuracyCommand()},
	}
}

// benchAction checks for the output folder that every bench command needs, and
// lets the command clean up when it is interrupted.
func benchAction(do func(ctx context.Context, c *cli.Context) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.String("output") == "" {
			return exit.Refuse(fmt.Errorf("name a folder with -o; see %s --help", c.Command.HelpName))
		}
		ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return do(ctx, c)
	}
}

type experiment interface {
	Run(context.Context, bench.Setup) error
}

// resultFlags are the flags that all experiments have.
func resultFlags() []cli.Flag {
	return []cli.Flag{
		outputFlag("", "write the table, JSON and charts to `DIR`, which every node must see"),
		switchFlag("overwrite", "", "replace this experiment's earlier results"),
	}
}

// experimentFlags adds to a timed experiment's own flags those that all of them have.
func experimentFlags(own ...cli.Flag) []cli.Flag {
	repeats := &cli.IntFlag{Name: "repeats", Value: 3, Usage: "run everything `N` times, and report the median and the range"}
	return slices.Concat(resultFlags(), []cli.Flag{repeats}, own)
}

// experimentAction runs the experiment that a command line describes, on this binary.
func experimentAction[E experiment](describe func(*flagReader) E) cli.ActionFunc {
	return benchAction(func(ctx context.Context, c *cli.Context) error {
		f := &flagReader{Context: c}
		e := describe(f)
		if f.err != nil {
			return f.err
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		return e.Run(ctx, bench.Setup{Program: program, Dir: c.String("output"), Overwrite: c.Bool("overwrite"),
			Repeats: c.Int("repeats"), Out: c.App.Writer, Log: c.App.ErrWriter})
	})
}

func benchLauncherFlag() cli.Flag {
	return &cli.StringFlag{Name: "launcher", DefaultText: "ranks in one process",
		Usage: "start the ranks with `COMMAND`: mpirun or srun, with any options but the counts"}
}

func (f *flagReader) launcher() []string {
	return parsed(f, "launcher", func(command string) ([]string, error) { return shell.Fields(command, nil) })
}

// counts is like numbers, but gives each number once, in rising order.
func (f *flagReader) counts(name string, least, most int) []int {
	return slices.Compact(slices.Sorted(slices.Values(f.numbers(name, least, most))))
}
