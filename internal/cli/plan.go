package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/fasta"
	"allpairs/io/input"
	"allpairs/placement"
)

const maxPlanThreads = 4096

func planCommand() *cli.Command {
	const files, cluster, output = "Input", "Cluster", "Output"
	return &cli.Command{
		Name:      "plan",
		Usage:     "show how a job would be spread over a cluster, without running it",
		ArgsUsage: "(INPUT... | --files M) --nodes N",
		Description: `It needs no MPI and reads no file contents. It prints a row for each number of nodes:

   files, bytes, pairs  the most that any node stores or compares; bytes are as on disk
   bound                no plan that keeps every pair local has fewer files on its fullest node
   saving               the part of all the files that the fullest node does without
   locality             the part of the pairs whose node stores both files
   copies               on how many nodes a file is, on average

For one number of nodes it first lists each node's files, bytes and pairs.

Examples:
   allpairs plan --files 10000 --nodes 1,2,4,8,64
   allpairs plan proteomes/ --nodes 8 --json
   allpairs plan new/ --against references/ --nodes 4 --threads 32,32,16,16`,
		Flags: append(inputFlags(),
			&cli.IntFlag{Name: "files", Category: files, DefaultText: "the inputs", Usage: "plan for `M` files of equal size"},
			&cli.StringSliceFlag{Name: "against", Category: files, TakesFile: true, KeepSpace: true,
				Usage: "pair each input with the files of `PATH` only; may be repeated"},
			&cli.IntFlag{Name: "references", Category: files, DefaultText: "none", Usage: "with --files, pair each with `R` other files only"},
			switchFlag("all-files", files, "take every file in a folder, not only FASTA files"),
			switchFlag("skip-bad", files, "go on without paths that cannot be used"),
			&cli.StringFlag{Name: "cost", Category: files, Value: "sum", Usage: "`MODEL` of a pair's time: the sum or product of its files' sizes, or constant"},

			&cli.StringFlag{Name: "nodes", Aliases: []string{"N"}, Category: cluster, Usage: "plan for `N` nodes, or for each of a list such as 1,2,4,8"},
			&cli.IntFlag{Name: "ranks-per-node", Category: cluster, Value: 1, Usage: "divide each node's pairs among `R` ranks"},
			&cli.StringFlag{Name: "threads", Category: cluster, Value: "1", Usage: "`LIST` of the threads of a rank on each node, repeated as needed"},
			&cli.StringFlag{Name: "placement", Category: cluster, Value: "design", Usage: "`METHOD`: design, or a baseline: greedy, everywhere or hadoop:R"},
			&cli.IntFlag{Name: "replicas", Category: cluster, Value: 1, Usage: "keep each file on at least `R` nodes"},

			switchFlag("json", output, "print JSON: an object, or an array of them for a list of --nodes"),
			&cli.StringFlag{Name: "assignments", Category: output, TakesFile: true, Usage: "write node<TAB>i<TAB>j for each pair to `FILE`, counting from 0 in input order"},
		),
		Action: plan,
	}
}

// A planning is the command line of plan, with its inputs listed.
type planning struct {
	request placement.Request // all but the hosts
	onDisk  []int64           // the size of each file; nil with --files
	nodes   []int
	threads []int
	ranks   int // on each node
}

func plan(c *cli.Context) error {
	p, err := readPlanning(c)
	if err != nil {
		return exit.Refuse(err)
	}
	// A list is refused at once if either end of it is past a limit.
	for _, nodes := range []int{slices.Min(p.nodes), slices.Max(p.nodes)} {
		if err := p.on(nodes).Check(); err != nil {
			return exit.Refuse(err)
		}
	}
	var rows []planRow
	for _, nodes := range p.nodes {
		r := p.on(nodes)
		made, err := placement.New(r)
		if err != nil {
			return exit.Refuse(err)
		}
		if c.IsSet("assignments") {
			if err := writeAssignments(c.String("assignments"), made, r); err != nil {
				return err
			}
		}
		r.Sizes = p.onDisk // planned by the sizes when unpacked, but staged as they are
		rows = append(rows, planRow{r.Method.String(), made.Summary(r), made.Loads(r)})
	}
	if c.Bool("json") {
		return printPlanJSON(c.App.Writer, rows)
	}
	return printPlanTables(c.App.Writer, rows, p.onDisk != nil)
}

// on returns the request for so many nodes.
func (p planning) on(nodes int) placement.Request {
	r := p.request
	for node := range nodes {
		r.Hosts = append(r.Hosts, slices.Repeat([]int{p.threads[node%len(p.threads)]}, p.ranks))
	}
	return r
}

func readPlanning(c *cli.Context) (p planning, err error) {
	if !c.IsSet("nodes") {
		return p, errors.New("say how many nodes to plan for, with --nodes N")
	}
	var bad [6]error
	p.nodes, bad[0] = numbersFlag(c, "nodes", 1, placement.MaxHosts)
	p.threads, bad[1] = numbersFlag(c, "threads", 1, maxPlanThreads)
	p.ranks, bad[2] = boundedFlag(c, "ranks-per-node", placement.MaxHosts)
	p.request.Replicas, bad[3] = boundedFlag(c, "replicas", placement.MaxHosts)
	p.request.Method, bad[4] = placement.ParseMethod(c.String("placement"))
	p.request.Cost, bad[5] = parseCost(c.String("cost"))
	if err := cmp.Or(bad[:]...); err != nil {
		return p, err
	}
	if c.IsSet("files") {
		err = p.count(c)
	} else {
		err = p.list(c)
	}
	switch pairs := p.request.Work.Pairs(); {
	case err != nil:
		return p, err
	case pairs == 0:
		return p, errors.New("there are no pairs: a plan takes two files or more")
	case len(p.threads) > slices.Max(p.nodes):
		return p, fmt.Errorf("--threads lists %d nodes, but --nodes has at most %d", len(p.threads), slices.Max(p.nodes))
	case c.IsSet("assignments") && (len(p.nodes) > 1 || c.String("assignments") == ""):
		return p, errors.New("--assignments takes a file name, and one number of --nodes")
	case c.IsSet("assignments") && pairs > maxAssignments:
		return p, fmt.Errorf("--assignments writes at most %d pairs, and there are %d", maxAssignments, pairs)
	}
	return p, nil
}

func parseCost(name string) (placement.Cost, error) {
	cost, ok := map[string]placement.Cost{"sum": placement.Sum, "product": placement.Product, "constant": placement.Constant}[name]
	if !ok {
		return 0, fmt.Errorf("--cost is sum, product or constant, not %q", name)
	}
	return cost, nil
}

// numbersFlag returns the numbers of a flag such as --nodes 1,2,4, as they were given.
func numbersFlag(c *cli.Context, name string, least, most int) (numbers []int, err error) {
	for word := range strings.SplitSeq(c.String(name), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < least || n > most {
			return nil, fmt.Errorf("--%s takes numbers from %d to %d with commas between them, not %q", name, least, most, c.String(name))
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// count takes the work from --files.
func (p *planning) count(c *cli.Context) error {
	if c.NArg() > 0 || c.IsSet("list") || c.IsSet("against") {
		return errors.New("--files takes the place of inputs, --list and --against; for a rectangle, add --references R")
	}
	files, badFiles := boundedFlag(c, "files", placement.MaxFiles)
	references, badReferences := boundedFlag(c, "references", placement.MaxFiles)
	p.request.Work = placement.Triangle(files)
	if references > 0 {
		p.request.Work = placement.Rectangle(files, references)
	}
	return cmp.Or(badFiles, badReferences)
}

// list takes the work from the inputs.
func (p *planning) list(c *cli.Context) error {
	inputs, err := inputRequest(c)
	switch {
	case err != nil:
		return err
	case c.IsSet("references"):
		return errors.New("--references goes with --files; for inputs, use --against PATH")
	case len(inputs.Paths) == 0 && inputs.List == "":
		return errors.New("name files or folders to plan for, or give --files M")
	}
	if err := p.add(c, inputs); err != nil {
		return err
	}
	queries := len(p.onDisk)
	p.request.Work = placement.Triangle(queries)
	if c.IsSet("against") {
		err = p.add(c, input.Request{Paths: c.StringSlice("against")})
		p.request.Work = placement.Rectangle(queries, len(p.onDisk)-queries)
	}
	return err
}

func (p *planning) add(c *cli.Context, r input.Request) error {
	if !c.Bool("all-files") {
		r.Extensions = fasta.Extensions()
	}
	found, err := input.Find(r)
	if err != nil {
		return err
	}
	if len(found.Problems) > 0 {
		bad := badfiles.Describe(found.Problems)
		if !c.Bool("skip-bad") {
			return fmt.Errorf("%s\nAdd --skip-bad to plan without them, or --all-files to take files that are not FASTA", bad)
		}
		found.Warnings = append(found.Warnings, "going on, though "+bad)
	}
	for _, warning := range found.Warnings {
		fmt.Fprintln(c.App.ErrWriter, "warning:", warning)
	}
	paths := []string{r.List}
	for _, f := range found.Files {
		paths = append(paths, f.Path)
		p.request.Sizes, p.onDisk = append(p.request.Sizes, f.Weight()), append(p.onDisk, f.Size)
	}
	return outfile.Spare(c.String("assignments"), paths...)
}
