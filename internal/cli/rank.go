package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/rank"
	"allpairs/spmd/mpi"
)

// The limits catch a typing mistake before it fills the machine.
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
		&cli.StringFlag{Name: "memory", Category: category, DefaultText: "75% of its share of what Slurm, the cgroup or the machine allows",
			Usage: "each rank's memory budget: a `SIZE` such as 512M or 4G, in powers of 1024"},
		&cli.StringFlag{Name: "scratch", Category: category, DefaultText: "$SLURM_TMPDIR, $LOCAL_SCRATCH, /lscratch/$SLURM_JOB_ID, $TMPDIR, /tmp or /var/tmp, with disks before tmpfs",
			Usage: "node-local `DIR` for working files"},
		&cli.StringFlag{Name: "mpi-library", Category: category, DefaultText: "$ALLPAIRS_MPI_LIBRARY, or the launcher's usual one",
			Usage: "`FILE` of the MPI library to load under a launcher; none makes each process work alone"},
		switchFlag("separate-hosts", category, "treat each rank as its own host, to imitate a cluster on one machine"),
	}
}

func (f *flagReader) rankOptions() rank.Options {
	return rank.Options{
		Ranks:         f.bounded("ranks", maxInProcessRanks),
		Threads:       f.bounded("threads", maxThreads),
		Memory:        parsed(f, "memory", parseSize),
		Scratch:       f.String("scratch"),
		Library:       f.String("mpi-library"),
		SeparateHosts: f.Bool("separate-hosts"),
		Log:           f.App.ErrWriter,
	}
}

// refuseOnce has a launched job report a bad command line once, not once per rank.
func refuseOnce(ctx context.Context, app *cli.App, args []string, err error) error {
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
