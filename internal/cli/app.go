// Package cli turns command lines into calls. Each command has its own file,
// and holds no algorithm.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/version"
)

// Run carries out a command line. Results go to stdout, all else to stderr.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	app := NewApp()
	app.Writer, app.ErrWriter = stdout, stderr
	err := dispatch(ctx, app, args)
	if exit.Status(err) == exit.Refused && !exit.Reported(err) {
		return refuseOnce(ctx, app, args, err)
	}
	return err
}

func dispatch(ctx context.Context, app *cli.App, args []string) error {
	args, err := flagsFirst(app, args)
	if err != nil {
		return exit.Refuse(err)
	}
	return app.RunContext(ctx, args)
}

// NewApp describes the commands and their flags.
func NewApp() *cli.App {
	app := &cli.App{
		Name:    "allpairs",
		Usage:   "compare every pair of a set of files, on one machine or a cluster",
		Version: version.Number,
		Description: `Examples:
   allpairs run proteomes/ -o out
   mpirun -n 8 allpairs run proteomes/ -k 6 -o out`,
		Commands: []*cli.Command{
			runCommand(), mapCommand(), planCommand(), indexCommand(), queryCommand(),
			treeCommand(), exportCommand(), reportCommand(), clusterCommand(), taxonomyCommand(),
			translateCommand(), slurmCommand(), doctorCommand(), benchCommand(),
		},
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // only main exits
		DisableSliceFlagSeparator: true,                         // a path may hold a comma
	}
	configure(app.Commands)
	return app
}

func configure(commands []*cli.Command) {
	for _, c := range commands {
		c.HideHelpCommand = true                // or a file named "help" would skip the run
		c.Flags = append(c.Flags, cli.HelpFlag) // or help that has categories would not list it
		c.OnUsageError = usageError
		if c.Action == nil {
			c.Action = unknownCommand
		}
		configure(c.Subcommands)
	}
}

func unknownCommand(c *cli.Context) error {
	if c.NArg() == 0 {
		return cli.ShowSubcommandHelp(c)
	}
	return usageError(c, fmt.Errorf("there is no command %q", c.Args().First()), false)
}

func usageError(c *cli.Context, err error, _ bool) error {
	return exit.Refuse(fmt.Errorf("%w; see %s --help", err, c.Command.HelpName))
}
