package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/cli/sizing"
	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/slurm"
)

const maxSlurmNodes = 4096

func slurmCommand() *cli.Command {
	return &cli.Command{
		Name:      "slurm",
		Usage:     "write or submit a Slurm job that runs until it is complete",
		ArgsUsage: "-- run|map ARGUMENT...",
		Description: `Prints an sbatch script for the job after --. It runs one rank on each node, in
the present folder. Near its time limit the job saves its work and queues again.
Memory and scratch space are estimated from the names and sizes of the inputs.

Examples:
   allpairs slurm --nodes 8 --time 4h -- run proteomes/ -o out > job.sh
   allpairs slurm --nodes 4 --module openmpi --submit -- map reads/ -o counts --exec 'wc -l < {in}'`,
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "nodes", Aliases: []string{"N"}, Value: 1, Usage: "ask for `N` nodes"},
			&cli.StringFlag{Name: "time", Aliases: []string{"t"}, DefaultText: "the partition's",
				Usage: "the `LIMIT` of each attempt, such as 90m, 4:00:00 or 2-00:00:00"},
			&cli.StringFlag{Name: "partition", Aliases: []string{"p"}, Usage: "the partition's `NAME`"},
			&cli.StringFlag{Name: "account", Aliases: []string{"A"}, Usage: "the `NAME` of the account to charge"},
			&cli.StringSliceFlag{Name: "module", KeepSpace: true, Usage: "load the module `NAME` first; may be repeated"},
			&cli.StringFlag{Name: "mpi", Value: "pmix", Usage: "srun's `PLUGIN`: pmix for Open MPI, pmi2 for MPICH and Intel MPI"},
			&cli.IntFlag{Name: "cpus", DefaultText: "the job's --threads, or whole nodes", Usage: "ask for `N` CPUs on each node"},
			&cli.StringFlag{Name: "mem", DefaultText: "estimated", Usage: "ask for `SIZE` of memory on each node"},
			&cli.StringFlag{Name: "job-name", Aliases: []string{"J"}, Value: "allpairs", Usage: "the job's `NAME`"},
			&cli.IntFlag{Name: "requeues", Value: 10, Usage: "queue again at most `N` times"},
			&cli.StringSliceFlag{Name: "sbatch", KeepSpace: true, Usage: "add an #SBATCH line with `OPTION`, such as --qos=long; may be repeated"},
			&cli.BoolFlag{Name: "submit", DisableDefaultText: true, Usage: "give the script to sbatch, instead of printing it"},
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
	job, err := readSlurmJob(c)
	if err != nil {
		return "", err
	}
	if b.Memory > 0 && job.memory > b.Memory {
		return "", errors.New("the job's --memory is more than --mem, so Slurm could kill it; leave out one of them")
	}
	b.CPUs = cmp.Or(b.CPUs, job.threads)
	needs, err := job.estimate(sizing.Nodes{Count: b.Nodes, CPUs: b.CPUs})
	if err != nil && b.Memory == 0 {
		return "", err
	} else if err != nil { // an earlier job may be about to make the inputs
		fmt.Fprintln(c.App.ErrWriter, "warning:", err)
	}
	for _, note := range needs.Notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	b.Memory, b.Scratch = cmp.Or(b.Memory, rank.MemoryFor(cmp.Or(job.memory, needs.Memory))), needs.Scratch
	return b.Script()
}

func slurmBatch(c *cli.Context) (b slurm.Batch, err error) {
	b = slurm.Batch{
		Name: c.String("job-name"), Partition: c.String("partition"), Account: c.String("account"), Time: c.String("time"),
		Options: c.StringSlice("sbatch"), Plugin: c.String("mpi"), Requeues: c.Int("requeues"),
	}
	for _, names := range c.StringSlice("module") {
		b.Modules = append(b.Modules, strings.FieldsFunc(names, func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	if b.Requeues < 0 {
		return b, errors.New("--requeues cannot be negative")
	}
	if b.Nodes, err = boundedFlag(c, "nodes", maxSlurmNodes); err != nil {
		return b, err
	}
	if b.Plugin == "" || b.Plugin == "none" && b.Nodes > 1 {
		return b, errors.New("the ranks need an MPI plugin; srun --mpi=list shows what --mpi can be")
	}
	if b.CPUs, err = boundedFlag(c, "cpus", maxThreads); err != nil {
		return b, err
	}
	if b.Memory, err = slurmMemory(c); err != nil {
		return b, err
	}
	if b.Dir, err = os.Getwd(); err != nil {
		return b, err
	}
	program, err := os.Executable()
	if strings.Contains(program, "/go-build") {
		fmt.Fprintln(c.App.ErrWriter, "warning: the script names the passing copy that go run made; install allpairs where the nodes can read it")
	}
	b.Command = append([]string{program}, c.Args().Slice()...)
	return b, err
}

// slurmMemory reads --mem, where a bare number is mebibytes, as it is to sbatch.
func slurmMemory(c *cli.Context) (int64, error) {
	if text := c.String("mem"); text != "" && strings.Trim(text, "0123456789") == "" {
		c.Set("mem", text+"M")
	}
	return sizeFlag(c, "mem")
}

// A slurmJob is what the script needs to know of the command after --.
type slurmJob struct {
	threads  int
	memory   int64
	estimate func(sizing.Nodes) (sizing.Needs, error)
}

// readSlurmJob parses the job as its ranks will, so that a slip shows now, and
// not after hours in the queue.
func readSlurmJob(c *cli.Context) (job slurmJob, err error) {
	words := c.Args().Slice()
	if len(words) == 0 || words[0] != "run" && words[0] != "map" {
		return job, errors.New("give the job after --, as in: allpairs slurm --nodes 8 -- run proteomes/ -o out")
	}
	app := NewApp()
	app.Writer, app.ErrWriter = io.Discard, c.App.ErrWriter
	app.Command(words[0]).Action = func(c *cli.Context) error {
		w, err := rankOptions(c)
		job.threads, job.memory = w.Threads, w.Memory
		switch {
		case err != nil:
			return err
		case w.Ranks != 0:
			return errors.New("leave --ranks out of the job, and give slurm --nodes")
		case isStream(c.String("list")):
			return errors.New("the job runs later, so --list needs a file")
		case words[0] == "map":
			o, err := mapRequest(c)
			job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Map(o, n) }
			return err
		}
		o, kernels, err := runRequest(c)
		if err != nil {
			return err
		}
		job.estimate = func(n sizing.Nodes) (sizing.Needs, error) { return sizing.Run(o, kernels, n) }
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
