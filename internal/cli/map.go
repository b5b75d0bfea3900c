package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/tasks"
)

func mapCommand() *cli.Command {
	const category = "Tasks"
	return &cli.Command{
		Name:      "map",
		Usage:     "run a program once for each file",
		ArgsUsage: "INPUT...",
		Description: `Runs COMMAND in bash for each file, in an empty scratch folder. If it succeeds,
its standard output becomes DIR/LABEL.out, and what it wrote under {out} becomes
DIR/LABEL/. Running the same command again does only what is missing.

COMMAND may use:
   {in}       a local, unpacked copy of the file
   {out}      an empty folder for results
   {preload}  the node's copy of --preload
   {label}    the file's label, with _ for special characters
   {threads}  --threads-per-task
   {tmp}      the task's scratch folder
   {cwd}      the folder in which allpairs was started

DIR/tasks.tsv has a line for each task:
   label, input  which file
   status        done, failed, or pending if the job was stopped first
   attempts      how often it was tried, in the run that last tried it
   host, rank    where the last attempt ran
   seconds       how long that took, with copying in and out
   output        its standard output's path in DIR
   message       why it failed, with the end of its standard error

With --speculate, a task is overdue after 1.5 times the usual time of finished
tasks of its size, or at once on a host whose tasks have taken twice the usual
time. Its second copy runs on another host, a fast one if possible, or on another
rank if there is only one host. The two are one attempt, which fails only if both
do, and each has its own --timeout. With --schedule static, tasks that have not
started stay with their rank.

Examples:
   allpairs map reads/ -o counts --exec 'grep -c "^>" {in}'
   srun allpairs map queries/ -o hits --preload db/ --exec 'blastp -query {in} -db {preload}/nr -outfmt 6'
   srun allpairs map --list urls.txt --download 'rclone copyto {url} {out}' -o lines --exec 'wc -l < {in}'`,
		Flags: slices.Concat([]cli.Flag{
			outputFlag("Output", "write the results in `DIR`"),
			switchFlag("overwrite", "Output", "remove the results of earlier runs instead of resuming"),
			switchFlag("quiet", "Output", "print only warnings and errors"),
			&cli.StringFlag{Name: "exec", Category: category, Usage: "the shell `COMMAND` to run"},
			&cli.StringFlag{Name: "preload", Category: category, TakesFile: true, Usage: "copy or unpack the file, folder, tar or zip at `PATH` once on each node"},
			&cli.StringFlag{Name: "schedule", Category: category, Value: string(tasks.Queue), Usage: "`HOW` to share the tasks: queue (a free rank takes the largest file left) or static (by size, beforehand)"},
			switchFlag("speculate", category, "give a rank that has no task left a second copy of an overdue one; the first to succeed counts"),
			&cli.IntFlag{Name: "threads-per-task", Category: category, Value: 1, Usage: "a node runs one task for every `N` of its threads"},
		}, attemptFlags(category), inputFlags(), downloadFlags(), rankFlags()),
		Action: func(c *cli.Context) error {
			o, err := mapRequest(c)
			if err != nil {
				return err
			}
			return tasks.Run(c.Context, o)
		},
	}
}

// mapRequest reads and checks the command line of map, and touches no file.
func mapRequest(c *cli.Context) (tasks.Options, error) {
	f := &flagReader{Context: c}
	o := tasks.Options{
		Inputs:         f.inputs(),
		Download:       f.downloads(),
		Runtime:        f.rankOptions(),
		ThreadsPerTask: f.bounded("threads-per-task", maxThreads),
		Output:         c.String("output"),
		Command:        c.String("exec"),
		Preload:        c.String("preload"),
		Schedule:       tasks.Schedule(c.String("schedule")),
		Speculate:      c.Bool("speculate"),
		SkipBad:        c.Bool("skip-bad"),
		Overwrite:      c.Bool("overwrite"),
		Quiet:          c.Bool("quiet"),
	}
	o.Timeout, o.Retries = f.attemptLimits()
	return o, cmp.Or(f.err, o.Check())
}
