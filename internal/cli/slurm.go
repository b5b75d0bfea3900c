package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/cli/sizing"
	"allpairs/internal/sys/exit"
	"allpairs/placement"
	"allpairs/slurm"
)

func slurmCommand() *cli.Command {
	return &cli.Command{
		Name:      "slurm",
		Usage:     "write or submit a Slurm job that runs until it is complete",
		ArgsUsage: "-- run|map|index|query ARGUMENT...",
		Description: `Prints an sbatch script for the job after --. It runs one rank on each node, in
the current folder. Near its time limit the job checkpoints and requeues itself.
Memory and scratch space are estimated from a sample of the inputs, as by allpairs plan.

Examples:
   allpairs slurm --nodes 8 --time 4h -- run proteomes/ -o out > job.sh
   allpairs slurm --nodes 4 --module openmpi --submit -- map reads/ -o counts --exec 'wc -l < {in}'`,
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "nodes", Aliases: []string{"N"}, Value: 1, Usage: "ask for `N` nodes"},
			&cli.StringFlag{Name: "time", Aliases: []string{"t"}, DefaultText: "the partition's",
				Usage: "the `LIMIT` of each attempt, at least 2 minutes, such as 90m, 4:00:00 or 2-00:00:00"},
			&cli.StringFlag{Name: "partition", Aliases: []string{"p"}, Usage: "the partition's `NAME`"},
			&cli.StringFlag{Name: "account", Aliases: []string{"A"}, Usage: "the `NAME` of the account to charge"},
			&cli.StringSliceFlag{Name: "module", KeepSpace: true, Usage: "load the module `NAME` first; may be repeated"},
			&cli.StringFlag{Name: "mpi", Value: "pmix", Usage: "srun's `PLUGIN`: pmix for Open MPI, pmi2 for MPICH and Intel MPI, cray_shasta for Cray's. " +
				"The default gives way to pmi2 if srun --mpi=list lacks it, and one node uses none"},
			&cli.IntFlag{Name: "cpus", DefaultText: "the job's --threads, or whole nodes", Usage: "ask for `N` CPUs on each node"},
			&cli.StringFlag{Name: "mem", DefaultText: "estimated", Usage: "ask for `SIZE` of memory on each node, in MiB if it has no unit; the inputs then need not exist yet"},
			&cli.StringFlag{Name: "job-name", Aliases: []string{"J"}, Value: "allpairs", Usage: "the job's `NAME`"},
			&cli.IntFlag{Name: "requeues", Value: 10, Usage: "requeue the job at most `N` times"},
			&cli.StringSliceFlag{Name: "sbatch", KeepSpace: true, Usage: "add an #SBATCH line with `OPTION`, such as --qos=long, which overrides ours; may be repeated"},
			switchFlag("submit", "", "give the script to sbatch, instead of printing it"),
		},
		Action: func(c *cli.Context) error {
			script, err := slurmScript(c)
			if err != nil {
				return exit.Refuse(err)
			}
			if c.Bool("submit") {
				return submit(c, script)
			}
			_, err = io.WriteString(c.App.Writer, script)
			return err
		},
	}
}

func slurmScript(c *cli.Context) (string, error) {
	b, err := slurmBatch(c)
	if err != nil {
		return "", err
	}
	job, err := readJobResources(c)
	if err != nil {
		return "", err
	}
	if b.Memory > 0 && job.memory > b.Memory {
		return "", errors.New("the job's --memory is more than --mem, so Slurm could kill it; leave out one of them")
	}
	b.CPUs = cmp.Or(b.CPUs, job.threads)
	needs, err := job.estimate(sizing.Nodes{Count: b.Nodes, CPUs: b.CPUs, Partition: b.Partition, Options: b.Options})
	if err != nil && b.Memory == 0 {
		return "", err
	} else if err != nil { // an earlier job may be about to make the inputs
		fmt.Fprintln(c.App.ErrWriter, "warning:", err)
	}
	for _, note := range needs.Notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	b.Memory, b.Scratch = cmp.Or(b.Memory, needs.Memory), needs.Scratch
	return b.Script()
}

func slurmBatch(c *cli.Context) (b slurm.Batch, err error) {
	f := &flagReader{Context: c}
	b = slurm.Batch{
		Name: c.String("job-name"), Partition: c.String("partition"), Account: c.String("account"), Time: c.String("time"),
		Options: c.StringSlice("sbatch"), Plugin: c.String("mpi"), Requeues: c.Int("requeues"),
		Modules: splitList(strings.Join(c.StringSlice("module"), ",")),
	}
	if b.Requeues < 0 {
		f.refuse("--requeues cannot be negative")
	}
	b.Nodes = f.bounded("nodes", placement.MaxHosts)
	if b.Plugin == "" || b.Plugin == "none" && b.Nodes > 1 {
		f.refuse("the ranks need an MPI plugin; srun --mpi=list shows what --mpi can be")
	}
	b.CPUs, b.Memory = f.bounded("cpus", maxThreads), parsed(f, "mem", parseSlurmMemory)
	if f.err != nil {
		return b, f.err
	}
	if b.Nodes > 1 {
		if b.Plugin, err = choosePlugin(c); err != nil {
			return b, err
		}
	}
	if b.Dir, err = os.Getwd(); err != nil {
		return b, err
	}
	program, err := os.Executable()
	if strings.Contains(program, "/go-build") {
		fmt.Fprintln(c.App.ErrWriter, "warning: the script names the temporary copy that go run made; install allpairs where the nodes can read it")
	}
	b.Command = append([]string{program}, c.Args().Slice()...)
	return b, err
}

// parseSlurmMemory reads a bare number as mebibytes, as sbatch --mem does.
func parseSlurmMemory(text string) (int64, error) {
	if strings.Trim(text, "0123456789") == "" {
		text += "M"
	}
	return parseSize(text)
}

// jobResources are what the script needs to know of the command after --.
type jobResources struct {
	threads  int
	memory   int64
	estimate func(sizing.Nodes) (sizing.Needs, error)
}

// readJobResources parses the job as its ranks will, so that a mistake shows now, and
// not after hours in the queue.
func readJobResources(c *cli.Context) (job jobResources, err error) {
	words := c.Args().Slice()
	if len(words) == 0 || !slices.Contains([]string{"run", "map", "index", "query"}, words[0]) {
		return job, errors.New("give the job after --, as in: allpairs slurm --nodes 8 -- run proteomes/ -o out")
	}
	app := NewApp()
	app.Writer, app.ErrWriter = io.Discard, c.App.ErrWriter
	app.Command(words[0]).Action = func(c *cli.Context) error {
		f := &flagReader{Context: c}
		r := f.rankOptions()
		job.threads, job.memory = r.Threads, r.Memory
		switch {
		case f.err != nil:
			return f.err
		case r.Ranks != 0:
			return errors.New("leave --ranks out of the job, and give slurm --nodes")
		case isStream(c.String("list")):
			return errors.New("the job runs later, so --list needs a file")
		case words[0] == "index":
			indexJob(f)
			job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Unpaired(r.Memory, n), nil }
			return f.err
		case words[0] == "query":
			queryJob(f)
			job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Unpaired(r.Memory, n), nil }
			return f.err
		case words[0] == "map":
			o, err := mapRequest(c)
			job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Map(o, n) }
			return err
		}
		o, kernels, err := runRequest(c)
		if err != nil {
			return err
		}
		job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Run(c.Context, o, kernels, n) }
		return o.Check(kernels...)
	}
	if err = dispatch(c.Context, app, append([]string{app.Name}, words...)); err == nil && job.estimate == nil {
		err = fmt.Errorf("for help with the job, see allpairs %s --help", words[0])
	}
	return job, err
}

func isStream(path string) bool {
	return path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
}

func submit(c *cli.Context, script string) error {
	sbatch := exec.CommandContext(c.Context, "sbatch")
	sbatch.Stdin, sbatch.Stdout, sbatch.Stderr = strings.NewReader(script), c.App.Writer, c.App.ErrWriter
	switch err := sbatch.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return exit.Refuse(errors.New("there is no sbatch here; leave out --submit, and take the script to a login node"))
	case err != nil:
		return fmt.Errorf("sbatch did not take the job (%w); leave out --submit to see the script", err)
	}
	return nil
}
