package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/bench"
)

// maxBenchNodes is the most nodes that an experiment may ask for.
const maxBenchNodes = 4096

func benchScalingCommand() *cli.Command {
	return &cli.Command{
		Name:      "scaling",
		Usage:     "time a job on more and more nodes",
		ArgsUsage: "-- run|map ARGUMENT...",
		Description: `Runs the job after -- on each layout, and checks that all give the same matrix.
On one machine each rank stands for a node, and the figures for real nodes are
projected from CPU times.

Columns:
   per node           ranks on each node x threads of each rank
   T_comparison       the time that the last rank to finish spent comparing
   T_distribution     its other time until then: planning, reading, preparing, exchanging
   T_output           the time after that: the matrix, the tree and the report
   T_total            their sum, without MPI's start-up; range is over the repeats
   speed-up           pairs (or tasks) per second, against the layout with the fewest cores
   efficiency         the speed-up, over the growth in cores
   per pair per core  T_total x cores / pairs
   cost, billed       nodes x price x hours: exact, and with the hours rounded up

Examples:
   allpairs bench scaling -o results --nodes 1,2,4,8 --launcher mpirun -- run proteomes/
   allpairs bench scaling -o results --weak --launcher 'srun --mpi=pmix' -- run proteomes/ -k 5
   allpairs bench scaling -o results --nodes 1 --per-node 1x8,2x4,8x1 -- map reads/ --exec 'gzip -c {in}'`,
		Flags: experimentFlags(
			&cli.StringFlag{Name: "nodes", Value: "1,2,4,8", Usage: "the `COUNTS` of nodes"},
			&cli.StringFlag{Name: "per-node", Value: "1x1", Usage: "`RANKSxTHREADS` on each node; list several to sweep them"},
			benchLauncherFlag(),
			&cli.BoolFlag{Name: "weak", DisableDefaultText: true, Usage: "keep the work of a node the same: only the most nodes get all the files"},
			&cli.Float64Flag{Name: "price", DefaultText: "no cost", Usage: "the `PRICE` of a node for an hour"},
		),
		Action: experimentAction(benchScaling),
	}
}

func benchScaling(c *cli.Context) (s bench.Scaling, err error) {
	s.Price = c.Float64("price")
	if s.Layouts, err = benchLayouts(c); err != nil {
		return s, err
	}
	if s.Launcher, err = benchLauncher(c); err != nil {
		return s, err
	}
	if s.Job, err = benchJob(c.App, c.Args().Slice()); err != nil {
		return s, err
	}
	s.Weak = c.Bool("weak")
	return s, nil
}

func benchLayouts(c *cli.Context) ([]bench.Layout, error) {
	counts, err := benchCounts(c, "nodes", 1, maxBenchNodes)
	if err != nil {
		return nil, err
	}
	var layouts []bench.Layout
	for word := range strings.SplitSeq(c.String("per-node"), ",") {
		before, after, _ := strings.Cut(strings.ToLower(strings.TrimSpace(word)), "x")
		ranks, badRanks := strconv.Atoi(before)
		threads, badThreads := strconv.Atoi(after)
		if badRanks != nil || badThreads != nil || min(ranks, threads) < 1 || max(ranks, threads) > maxThreads {
			return nil, fmt.Errorf("--per-node takes ranks and threads, like 1x8 or 1x8,2x4, not %q", word)
		}
		for _, nodes := range counts {
			if layout := (bench.Layout{Nodes: nodes, RanksPerNode: ranks, Threads: threads}); !slices.Contains(layouts, layout) {
				layouts = append(layouts, layout)
			}
		}
	}
	return layouts, nil
}

// benchJob sorts the words of a job into its inputs and its other flags.
func benchJob(app *cli.App, words []string) (j bench.Job, err error) {
	if len(words) == 0 || words[0] != "run" && words[0] != "map" {
		return j, errors.New("give the job after --, as in: allpairs bench scaling -o results -- run proteomes/")
	}
	if words, err = flagsFirst(app, append([]string{app.Name}, words...)); err != nil {
		return j, err
	}
	j.Command, words = words[1], words[2:]
	for len(words) > 0 && words[0] != "--" {
		name, value, _ := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		flag := words[:1]
		if takesValue(app.Command(j.Command), strings.TrimLeft(words[0], "-")) {
			flag, value = words[:2], words[1]
		}
		words = words[len(flag):]
		switch {
		case slices.Contains([]string{"o", "output", "ranks", "j", "threads", "separate-hosts", "h", "help"}, name):
			return j, fmt.Errorf("leave %s out of the job: bench gives each run its folder, ranks and threads", flag[0])
		case name == "k" && strings.Contains(value, ","):
			return j, errors.New("give the job one word length, and run bench once for each")
		case name == "list" && isStream(value):
			return j, errors.New("the job runs many times, so --list needs a file")
		case name == "list":
			j.Inputs.List = value
		case name == "list-dir":
			j.Inputs.ListDir = value
		default:
			j.Flags = append(j.Flags, flag...)
		}
	}
	j.Inputs.Paths = words[1:]
	return j, nil
}
