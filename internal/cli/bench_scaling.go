package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/bench"
	"allpairs/placement"
)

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
			&cli.StringFlag{Name: "nodes", Value: "1,2,4,8", Usage: "run on each of these `COUNTS` of nodes"},
			&cli.StringFlag{Name: "per-node", Value: "1x1", Usage: "`RANKSxTHREADS` on each node; list several to sweep them"},
			benchLauncherFlag(),
			switchFlag("weak", "", "weak scaling: keep the work per node constant, by giving fewer nodes fewer files"),
			&cli.Float64Flag{Name: "price", DefaultText: "no cost", Usage: "the `PRICE` of a node for an hour, for the cost columns"},
		),
		Action: experimentAction(benchScaling),
	}
}

func benchScaling(f *flagReader) bench.Scaling {
	layouts, err := parseLayouts(f.String("per-node"), f.counts("nodes", 1, placement.MaxHosts))
	f.check(err)
	launcher := f.launcher()
	job, err := benchJob(f.App, f.Args().Slice())
	f.check(err)
	return bench.Scaling{Job: job, Launcher: launcher, Layouts: layouts, Price: f.Float64("price"), Weak: f.Bool("weak")}
}

// parseLayouts pairs each RANKSxTHREADS of a list with each count of nodes.
func parseLayouts(perNode string, counts []int) (layouts []bench.Layout, err error) {
	for field := range strings.SplitSeq(perNode, ",") {
		before, after, _ := strings.Cut(strings.ToLower(strings.TrimSpace(field)), "x")
		ranks, badRanks := strconv.Atoi(before)
		threads, badThreads := strconv.Atoi(after)
		if badRanks != nil || badThreads != nil || min(ranks, threads) < 1 || max(ranks, threads) > maxThreads {
			return nil, fmt.Errorf("--per-node takes ranks and threads, like 1x8 or 1x8,2x4, not %q", field)
		}
		for _, nodes := range counts {
			if layout := (bench.Layout{Nodes: nodes, RanksPerNode: ranks, Threads: threads}); !slices.Contains(layouts, layout) {
				layouts = append(layouts, layout)
			}
		}
	}
	return layouts, nil
}

// benchJob sorts the arguments of a job into its inputs and its other flags.
func benchJob(app *cli.App, args []string) (j bench.Job, err error) {
	if len(args) == 0 || args[0] != "run" && args[0] != "map" {
		return j, errors.New("give the job after --, as in: allpairs bench scaling -o results -- run proteomes/")
	}
	if args, err = flagsFirst(app, append([]string{app.Name}, args...)); err != nil {
		return j, err
	}
	j.Command, args = args[1], args[2:]
	for len(args) > 0 && args[0] != "--" {
		name, value, _ := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		flag := args[:1]
		if takesValue(app.Command(j.Command), strings.TrimLeft(args[0], "-")) {
			flag, value = args[:2], args[1]
		}
		args = args[len(flag):]
		switch {
		case slices.Contains([]string{"o", "output", "ranks", "j", "threads", "separate-hosts", "h", "help"}, name):
			return j, fmt.Errorf("leave %s out of the job: bench gives each run its folder, ranks and threads", flag[0])
		case name == "k" && strings.Contains(value, ","):
			return j, errors.New("give the job one k-mer length, and run bench once for each")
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
	j.Inputs.Paths = args[1:]
	return j, nil
}
