package cli

import (
	"github.com/urfave/cli/v2"

	"allpairs/bench"
	"allpairs/placement"
)

func benchPlacementCommand() *cli.Command {
	return &cli.Command{
		Name:      "placement",
		Usage:     "time one job under each of the four placements",
		ArgsUsage: "[INPUT...]",
		Description: `Repeats the experiment of Zhang, Tian, Kelly and Fidge (2016), on the first
files of INPUT, or on generated proteomes. Each node has one rank of one thread,
a cap on its reads, and no exchange with the others.

Columns:
   files stored    on the fullest node, before comparing begins
   storage saving  1 - files stored / files
   locality        the fraction of pairs whose node stores both files
   pairs           on the busiest node
   MB read         from shared storage; fetched is what was read while comparing
   T_...           as in bench scaling
   against design  T_total over that of our own placement

Examples:
   allpairs bench placement -o results
   allpairs bench placement proteomes/ -o results --files 200,400 --launcher 'srun --mpi=pmix'`,
		Flags: experimentFlags(
			&cli.StringFlag{Name: "files", Value: "93,109,124", Usage: "run a job for each of these `COUNTS` of files"},
			&cli.IntFlag{Name: "nodes", Value: 8, Usage: "run on `N` nodes"},
			&cli.StringFlag{Name: "read-limit", Value: "1Gbit/s", Usage: "each node reads shared storage at no more than `RATE`"},
			benchLauncherFlag(),
		),
		Action: experimentAction(benchPlacement),
	}
}

func benchPlacement(f *flagReader) bench.Placement {
	const mostFiles = 100_000
	p := bench.Placement{
		Inputs:    f.Args().Slice(),
		Counts:    f.counts("files", 2, mostFiles),
		Nodes:     f.bounded("nodes", placement.MaxHosts),
		ReadLimit: parsed(f, "read-limit", parseRate),
		Launcher:  f.launcher(),
	}
	if p.ReadLimit == 0 {
		f.refuse("--read-limit needs a rate, such as 1Gbit/s")
	}
	return p
}
