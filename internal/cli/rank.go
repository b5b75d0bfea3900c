package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/spmd/mpi"
)

// The limits catch a slip of the keyboard before it fills the machine.
const (
	maxInProcessRanks = 1024
	maxThreads        = 4096
)

// rankFlags are the flags of every command that runs on ranks.
func rankFlags() []cli.Flag {
	const category = "Ranks and machines"
	return []cli.Flag{
		&cli.IntFlag{Name: "ranks", Category: category, DefaultText: "1",
			Usage: "without mpirun or srun, run `N` ranks in this process"},
		&cli.IntFlag{Name: "threads", Aliases: []string{"j"}, Category: category, DefaultText: "its share of the CPUs",
			Usage: "`N` threads for each rank"},
		&cli.StringFlag{Name: "memory", Category: category, DefaultText: "from Slurm, the cgroup or the machine",
			Usage: "`SIZE` of memory for each rank, such as 512M or 4G"},
		&cli.StringFlag{Name: "scratch", Category: category, DefaultText: "$SLURM_TMPDIR, $LOCAL_SCRATCH, $TMPDIR or /tmp",
			Usage: "node-local `DIR` for working files"},
		&cli.StringFlag{Name: "mpi-library", Category: category, DefaultText: "$ALLPAIRS_MPI_LIBRARY, or the launcher's usual one",
			Usage: "`FILE` of the MPI library to load under a launcher"},
		&cli.BoolFlag{Name: "separate-hosts", Category: category, DisableDefaultText: true,
			Usage: "treat each rank as its own host, to imitate a cluster on one machine"},
	}
}

func rankOptions(c *cli.Context) (rank.Options, error) {
	o := rank.Options{
		Scratch:       c.String("scratch"),
		Library:       c.String("mpi-library"),
		SeparateHosts: c.Bool("separate-hosts"),
		Log:           c.App.ErrWriter,
	}
	var err error
	if o.Ranks, err = boundedFlag(c, "ranks", maxInProcessRanks); err != nil {
		return o, err
	}
	if o.Threads, err = boundedFlag(c, "threads", maxThreads); err != nil {
		return o, err
	}
	o.Memory, err = sizeFlag(c, "memory")
	return o, err
}

// declineJob has the ranks of a launched job report a bad command line as one.
func declineJob(ctx context.Context, app *cli.App, args []string, err error) error {
	if _, launched := mpi.Detect(); !launched {
		return err
	}
	if command := app.Command(args[1]); command != nil && !takesValue(command, "mpi-library") {
		return err // each process runs this command for itself
	}
	o := rank.Options{Log: app.ErrWriter}
	for i, arg := range args { // the parser may have given up before this flag
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if name == "--mpi-library" || name == "-mpi-library" {
			o.Library = value
		}
	}
	return rank.Decline(ctx, o, err)
}

// boundedFlag returns a flag's value from 1 to most, or its default if it was not given.
func boundedFlag(c *cli.Context, name string, most int) (int, error) {
	n := c.Int(name)
	if c.IsSet(name) && (n < 1 || n > most) {
		return 0, exit.Refuse(fmt.Errorf("--%s must be from 1 to %d, not %d", name, most, n))
	}
	return n, nil
}
