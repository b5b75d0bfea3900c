package cli

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"allpairs/internal/cli/sizing"
	"allpairs/spmd"
)

// estimateFlags are the flags that only the estimate reads: its own, and those
// of run that the plan does not have.
func estimateFlags() []cli.Flag {
	const category = "Estimate"
	flags := []cli.Flag{
		&cli.StringFlag{Name: "network", Category: category, Value: "10Gbit/s", Usage: "the `RATE` of each node's link to the others and to shared storage"},
		&cli.StringFlag{Name: "pair-time", Category: category, DefaultText: "unknown", Usage: "the `TIME` of one run of --exec, such as 0.2s or 5m"},
		switchFlag("no-estimate", category, "print only the plan, and read no file's contents"),
	}
	planned := []string{"against", "placement", "replicas", "slices", "threads", "ranks", "separate-hosts"}
	return append(flags, slices.DeleteFunc(slices.Concat(runFlags(), kernelFlags(), figureFlags(), rankFlags()),
		func(f cli.Flag) bool { return slices.Contains(planned, f.Names()[0]) })...)
}

// asksForEstimate reports whether the command line has any of estimateFlags.
func asksForEstimate(c *cli.Context) bool {
	return !c.Bool("no-estimate") && slices.ContainsFunc(estimateFlags(), func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) })
}

// A plannedJob is the job that plan's command line describes.
type plannedJob struct {
	options spmd.Options
	kernels []spmd.Kernel
	assumed sizing.Assumptions
}

// readPlannedJob reads the flags as run would.
func readPlannedJob(f *flagReader) (job plannedJob) {
	// The plan's --threads is a list, and is hidden from run by a flag of that name that is not set.
	hidden := flag.NewFlagSet("run", flag.ContinueOnError)
	hidden.Int("threads", 0, "")
	f.check(hidden.Parse(append([]string{"--"}, f.Args().Slice()...)))
	var err error
	job.options, job.kernels, err = runRequest(cli.NewContext(f.App, hidden, f.Context))
	if f.check(err); err == nil {
		checked := job.options
		checked.Output = cmp.Or(checked.Output, "out") // a plan needs none
		f.check(checked.Check(job.kernels...))
	}
	job.assumed = sizing.Assumptions{Network: parsed(f, "network", parseRate), PairTime: parsed(f, "pair-time", parseTimeout)}
	switch {
	case f.String("network") == "":
		f.refuse("--network needs a rate, such as 25Gbit/s")
	case f.IsSet("pair-time") && !f.IsSet("exec"):
		f.refuse("--pair-time goes with --exec; other kernels are timed on a sample of the inputs")
	}
	return job
}

// An estimate is what a job needs on one number of nodes.
type estimate struct {
	Memory  int64         `json:"memory_bytes"`
	Scratch int64         `json:"scratch_bytes"`
	Seconds *sizing.Times `json:"seconds"` // null if unknown
	Notes   []string      `json:"notes"`
}

// assumptions says what an estimate rests on.
func assumptions(c *cli.Context, p planOptions, job *sizing.Job) []string {
	cores := fmt.Sprintf("%s for each rank (--threads)", english.Plural(p.threads[0], "core", ""))
	if len(p.threads) > 1 {
		cores = "a core for each of the --threads"
	}
	notes := []string{fmt.Sprintf("this is an estimate, for a fresh job with %s and links of %s (--network)", cores, c.String("network"))}
	switch {
	case job.RunsCommand() && p.job.assumed.PairTime == 0:
		notes = append(notes, "the command was not run, so its memory is a guess and its time is unknown; give --pair-time")
	case job.RunsCommand():
		notes = append(notes, "the command was not run, so its memory is a guess; the time leaves out any --prepare")
	case job.Sampled() > 0:
		notes = append(notes, fmt.Sprintf("%d of the files were tried on this machine, and the nodes' cores are taken to be as fast", job.Sampled()))
	}
	if o := p.job.options; o.Nearest == 0 && (o.MaxDistance != nil || o.MinSimilarity != nil) {
		notes = append(notes, "nothing tells how many pairs will be within the limit, so the time to write them is left out")
	}
	return append(notes, job.Notes...)
}

func printEstimates(w io.Writer, rows []planRow, general []string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nnodes\tmemory\tscratch\ttime\tprepare\tcompare\toutput\t")
	notes := slices.Clone(general)
	for _, r := range rows {
		e, times := r.Estimate, "unknown\t-\t-\t-"
		if t := e.Seconds; t != nil {
			times = fmt.Sprintf("%s\t%s\t%s\t%s", roughly(t.Total), roughly(t.Prepare), roughly(t.Compare), roughly(t.Output))
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t\n", r.Nodes, humanize.IBytes(uint64(e.Memory)), humanize.IBytes(uint64(e.Scratch)), times)
		for _, note := range e.Notes[len(general):] {
			notes = append(notes, fmt.Sprintf("on %s, %s", english.Plural(r.Nodes, "node", ""), note))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	text := "\n"
	for _, note := range notes {
		text += "note: " + note + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// roughly writes a time with no more digits than an estimate deserves.
func roughly(seconds float64) string {
	amount, unit := seconds, "s"
	if hour := time.Hour.Seconds(); seconds >= 1.5*hour {
		amount, unit = seconds/hour, "h"
	} else if seconds >= 90 {
		amount, unit = seconds/60, "min"
	}
	if amount < 9.95 {
		return fmt.Sprintf("%.1f %s", amount, unit)
	}
	return fmt.Sprintf("%.0f %s", amount, unit)
}
