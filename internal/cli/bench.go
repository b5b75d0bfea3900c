package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"allpairs/internal/exit"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:  "bench",
		Usage: "make test data, and measure a machine or a cluster",
		Description: `Example:
   allpairs bench generate -o data --count 256`,
		Subcommands: []*cli.Command{benchGenerateCommand()},
	}
}

// benchAction checks for the output folder that every bench command needs, and
// lets the command clean up when it is interrupted.
func benchAction(do func(ctx context.Context, c *cli.Context, dir string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.String("output") == "" {
			return exit.Refuse(fmt.Errorf("name a folder with -o; see %s --help", c.Command.HelpName))
		}
		ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return do(ctx, c, c.String("output"))
	}
}
