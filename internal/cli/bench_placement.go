package cli

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"allpairs/bench"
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
   locality        the share of pairs whose node stores both files
   pairs           on the busiest node
   MB read         from shared storage; fetched is what was read while comparing
   T_...           as in bench scaling
   against design  T_total over that of our own placement

Examples:
   allpairs bench placement -o results
   allpairs bench placement proteomes/ -o results --files 200,400 --launcher 'srun --mpi=pmix'`,
		Flags: experimentFlags(
			&cli.StringFlag{Name: "files", Value: "93,109,124", Usage: "the `COUNTS` of files"},
			&cli.IntFlag{Name: "nodes", Value: 8, Usage: "run on `N` nodes"},
			&cli.StringFlag{Name: "read-limit", Value: "1Gbit/s", Usage: "each node reads shared storage at no more than `RATE`"},
			benchLauncherFlag(),
		),
		Action: experimentAction(benchPlacement),
	}
}

func benchPlacement(c *cli.Context) (p bench.Placement, err error) {
	const mostFiles = 100_000
	p.Inputs = c.Args().Slice()
	var bad [4]error
	p.Counts, bad[0] = benchCounts(c, "files", 2, mostFiles)
	p.Nodes, bad[1] = boundedFlag(c, "nodes", maxBenchNodes)
	p.ReadLimit, bad[2] = rateFlag(c, "read-limit")
	p.Launcher, bad[3] = benchLauncher(c)
	if err = cmp.Or(bad[:]...); err == nil && p.ReadLimit == 0 {
		err = errors.New("--read-limit needs a rate, such as 1Gbit/s")
	}
	return p, err
}
