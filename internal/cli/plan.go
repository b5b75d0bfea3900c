package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/cli/sizing"
	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/result/protect"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/input"
	"allpairs/placement"
)

func planCommand() *cli.Command {
	const files, cluster, output = "Input", "Cluster", "Output"
	return &cli.Command{
		Name:      "plan",
		Usage:     "show how a job would be spread over a cluster, and its memory, scratch and time",
		ArgsUsage: "(INPUT... | --files M) --nodes N [FLAGS OF RUN]",
		Description: `It needs no MPI, and writes no results. It prints a row for each number of nodes:

   files, bytes, pairs  the most that any node stores or compares; bytes are as on disk
   bound                no plan that keeps every pair local has fewer files on its fullest node
   saving               the fraction of the files that the fullest node does not store
   locality             the fraction of the pairs whose node stores both files
   copies               on how many nodes a file is, on average
   slices               with --slices: a node then holds only this part, 1/N, of each of its files

For one number of nodes it first lists each node's files, bytes and pairs.

Given inputs, it then tries the job's comparison on a small sample of them, and
estimates a fresh job with all its k and replicates. It never runs an --exec command,
and downloads nothing.

   memory, scratch      what the fullest node needs; allpairs slurm asks for this memory
   time                 the sum of prepare (with staging and the exchange), compare,
                        and output (the matrix, the tree and the report)

A note says when --slices would be faster.

Set --threads to a node's cores. The estimate goes to standard error, unless --network,
--pair-time, or a flag that only describes the job, such as -k or -o, is given.

Examples:
   allpairs plan --files 10000 --nodes 1,2,4,8,64
   allpairs plan proteomes/ -k 5,6 --bootstrap 100 --nodes 1,2,4,8 --threads 32
   allpairs plan proteomes/ --nodes 8 --json
   allpairs plan new/ --against references/ --nodes 4 --threads 32,32,16,16`,
		Flags: append(slices.Concat(inputFlags(), downloadFlags(), estimateFlags()),
			&cli.IntFlag{Name: "files", Category: files, DefaultText: "the inputs", Usage: "plan for `M` files of equal size"},
			againstFlag(),
			perRecordFlag(),
			&cli.IntFlag{Name: "references", Category: files, DefaultText: "none", Usage: "with --files, pair each with `R` other files only"},
			switchFlag("all-files", files, "take every file in a folder, not only FASTA files"),
			&cli.StringFlag{Name: "cost", Category: files, Value: "sum", Usage: "`MODEL` of a pair's time: the sum or product of its files' sizes, or constant"},

			&cli.StringFlag{Name: "nodes", Aliases: []string{"N"}, Category: cluster, Usage: "plan for `N` nodes, or for each of a list such as 1,2,4,8"},
			&cli.IntFlag{Name: "ranks-per-node", Category: cluster, Value: 1, Usage: "divide each node's pairs among `R` ranks"},
			&cli.StringFlag{Name: "threads", Aliases: []string{"j"}, Category: cluster, Value: "1", Usage: "`LIST` of the threads of a rank on each node, repeated as needed"},
			&cli.StringFlag{Name: "placement", Category: cluster, Value: "design", Usage: placementHelp},
			&cli.IntFlag{Name: "replicas", Category: cluster, Value: 1, Usage: "keep each file on at least `R` nodes"},
			slicesFlag(cluster),

			switchFlag("json", output, "print JSON: an object, or an array of them for a list of --nodes"),
			&cli.StringFlag{Name: "assignments", Category: output, TakesFile: true, Usage: "write node<TAB>i<TAB>j for each pair to `FILE`, counting from 0 in input order"},
		),
		Action: plan,
	}
}

// planOptions are the command line of plan, with its inputs listed.
type planOptions struct {
	request placement.Request // all but the hosts
	files   []input.File      // the queries, and then any references; nil with --files
	queries int
	onDisk  []int64 // the size of each of those
	job     plannedJob
	nodes   []int
	threads []int
	ranks   int // on each node
}

func plan(c *cli.Context) error {
	p, err := readPlanOptions(c)
	if err != nil {
		return exit.Refuse(err)
	}
	// A list is refused at once if either end of it is past a limit.
	for _, nodes := range []int{slices.Min(p.nodes), slices.Max(p.nodes)} {
		if err := p.on(nodes).Check(); err != nil {
			return exit.Refuse(err)
		}
	}
	var job *sizing.Job
	var notes []string
	if p.files != nil && !c.Bool("no-estimate") {
		job = sizing.NewJob(c.Context, p.job.options, p.job.kernels, p.files, p.queries, true)
		notes = assumptions(c, p, job)
		// The placement holds for files of any size, so this is no reason to refuse it.
		if _, err := sizing.Usable(p.job.kernels[0], p.files, c.Bool("skip-bad")); err != nil {
			fmt.Fprintln(c.App.ErrWriter, "warning: the job would be refused, because", err)
		}
	} else if asksForEstimate(c) {
		fmt.Fprintln(c.App.ErrWriter, "note: there is no estimate, which needs the inputs themselves in place of --files")
	}
	var rows []planRow
	for _, nodes := range p.nodes {
		r := p.on(nodes)
		made, err := sizing.Place(r, sizing.CountSlices(p.job.options, p.job.kernels[0], r))
		if err != nil {
			return exit.Refuse(err)
		}
		if c.IsSet("assignments") {
			write := func(w io.Writer) error { return writeAssignments(w, made.Placement, r) }
			if err := outfile.Write(c.String("assignments"), exit.Refused, write); err != nil {
				return err
			}
		}
		var e *estimate
		if job != nil {
			needs := job.Needs(made)
			e = &estimate{needs.Memory, needs.Scratch, job.Time(made, p.job.assumed), slices.Concat(notes, needs.Notes, job.AdviseSlices(made, p.job.assumed))}
		}
		row := planRow{Placement: r.Method.String(), Estimate: e}
		row.Summary, row.PerNode = made.Describe(p.onDisk) // planned by the sizes when unpacked, but staged as they are
		if c.IsSet("slices") {
			row.Slices = made.Teams.Slices
		}
		rows = append(rows, row)
	}
	if c.Bool("json") {
		return printPlanJSON(c.App.Writer, rows)
	}
	if err := printPlanTables(c.App.Writer, rows, p.onDisk != nil); err != nil || job == nil {
		return err
	}
	// A script that reads the plan's table must find nothing after it that it did not ask for.
	if asksForEstimate(c) {
		return printEstimates(c.App.Writer, rows, notes)
	}
	return printEstimates(c.App.ErrWriter, rows, notes)
}

// on returns the request for so many nodes.
func (p planOptions) on(nodes int) placement.Request {
	r := p.request
	for node := range nodes {
		r.Hosts = append(r.Hosts, slices.Repeat([]int{p.threads[node%len(p.threads)]}, p.ranks))
	}
	return r
}

func readPlanOptions(c *cli.Context) (p planOptions, err error) {
	if !c.IsSet("nodes") {
		return p, errors.New("say how many nodes to plan for, with --nodes N")
	}
	f := &flagReader{Context: c}
	p.nodes = f.numbers("nodes", 1, placement.MaxHosts)
	p.threads = f.numbers("threads", 1, maxThreads)
	p.ranks = f.bounded("ranks-per-node", placement.MaxHosts)
	p.request.Replicas = f.bounded("replicas", placement.MaxHosts)
	p.request.Method, err = placement.ParseMethod(c.String("placement"))
	f.check(err)
	costs, known := map[string]placement.Cost{"sum": placement.Sum, "product": placement.Product, "constant": placement.Constant}, false
	if p.request.Cost, known = costs[c.String("cost")]; !known {
		f.refuse("--cost is sum, product or constant, not %q", c.String("cost"))
	}
	p.job = readPlannedJob(f)
	if c.IsSet("files") {
		p.countFiles(f)
	} else {
		p.listFiles(f)
	}
	switch pairs := p.request.Work.Pairs(); {
	case f.err != nil:
		return p, f.err
	case pairs == 0:
		return p, errors.New("there are no pairs: a plan takes two files or more")
	case len(p.threads) > slices.Max(p.nodes):
		return p, fmt.Errorf("--threads lists %d nodes, but --nodes has at most %d", len(p.threads), slices.Max(p.nodes))
	case c.IsSet("assignments") && (len(p.nodes) > 1 || c.String("assignments") == ""):
		return p, errors.New("--assignments takes a file name, and one number of --nodes")
	case c.IsSet("assignments") && c.IsSet("slices"):
		return p, errors.New("--assignments gives each pair one node, so it cannot go with --slices")
	case c.IsSet("files") && strings.EqualFold(c.String("slices"), "auto"):
		return p, errors.New("--slices auto goes by the sizes of the inputs; name them, or give a number of slices")
	case c.IsSet("assignments") && pairs > maxAssignments:
		return p, fmt.Errorf("--assignments writes at most %d pairs, and there are %d", maxAssignments, pairs)
	}
	return p, nil
}

// countFiles takes the work from --files.
func (p *planOptions) countFiles(f *flagReader) {
	if f.NArg() > 0 || f.IsSet("list") || f.IsSet("against") {
		f.refuse("--files takes the place of inputs, --list and --against; for a rectangle, add --references R")
	}
	files, references := f.bounded("files", placement.MaxFiles), f.bounded("references", placement.MaxFiles)
	p.request.Work = placement.Triangle(files)
	if references > 0 {
		p.request.Work = placement.Rectangle(files, references)
	}
}

// listFiles takes the work from the inputs.
func (p *planOptions) listFiles(f *flagReader) {
	c, inputs := f.Context, f.inputs()
	if c.IsSet("references") {
		f.refuse("--references goes with --files; for inputs, use --against PATH")
	}
	if len(inputs.Paths) == 0 && inputs.List == "" {
		f.refuse("name files or folders to plan for, or give --files M")
	}
	if f.err != nil {
		return
	}
	inputs.Download = p.job.options.Download != ""
	f.check(p.add(c, inputs))
	p.queries = len(p.files)
	p.request.Work = placement.Triangle(p.queries)
	if c.IsSet("against") && f.err == nil {
		f.check(p.add(c, input.Request{Paths: c.StringSlice("against"), Only: inputs.Only, Omit: inputs.Omit}))
		p.request.Work = placement.Rectangle(p.queries, len(p.files)-p.queries)
	}
}

func (p *planOptions) add(c *cli.Context, r input.Request) error {
	if r.Exclude = p.job.options.Output; !c.Bool("all-files") {
		r.Extensions = engine.Adapt(p.job.kernels[0]).Extensions
	}
	if reader, ok := p.job.kernels[0].(catalog.SequenceReader); ok {
		r.OtherExtensions = reader.OtherExtensions()
	}
	found, err := badfiles.FindWith(catalog.Finder(c.Context, p.job.options.PerRecord), r, c.Bool("skip-bad"), "Add --skip-bad to plan without them, or --all-files to take files that are not FASTA", c.App.ErrWriter)
	if err != nil {
		return err
	}
	if note := sizing.AssumeSizes(found.Files); note != "" {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	p.files = append(p.files, found.Files...)
	paths := []string{r.List}
	for _, f := range found.Files {
		paths = append(paths, f.Path)
		p.request.Sizes, p.onDisk = append(p.request.Sizes, f.Weight()), append(p.onDisk, f.Size)
	}
	if c.String("assignments") == "" {
		return nil
	}
	return protect.Check(slices.Compact(paths), protect.Output{Path: c.String("assignments")})
}
