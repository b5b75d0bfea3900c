// Package placements repeats the experiment of Zhang, Tian, Kelly and Fidge
// (2016): one job under four ways of putting files on nodes.
//
// Like is compared with like. Exchange between ranks is off for all four,
// since it would bypass the read limit that stands in for the network.
package placements

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/results"
	"allpairs/bench/internal/timing"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/sys/exit"
	"allpairs/io/fasta"
	"allpairs/io/input"
	"allpairs/placement"
)

// Options describe the experiment.
type Options struct {
	Inputs    []string // FASTA files or folders; none has proteomes generated
	Counts    []int    // each job takes this many of the files, from the first
	Nodes     int
	ReadLimit int64    // bytes per second, for each node
	Launcher  []string // mpirun or srun, with its options; none for in-process ranks
}

// methods lists ours first. Three copies is Hadoop's default.
func (o Options) methods() []string {
	return []string{"design", "greedy", "everywhere", "hadoop:" + strconv.Itoa(min(3, o.Nodes))}
}

func (o Options) layout() job.Layout {
	return job.Layout{Nodes: o.Nodes, RanksPerNode: 1, Threads: 1}
}

// A trial is one placement of one number of files.
type trial struct {
	method   string
	job      job.Job
	plan     placement.Summary
	outcomes []job.Outcome
}

// Run carries out the experiment and saves its results.
func (o Options) Run(ctx context.Context, setup results.Setup) error {
	session, err := setup.Open("placement")
	if err != nil {
		return err
	}
	defer session.Close()
	launcher, err := job.Discover(ctx, o.Launcher, o.layout())
	if err != nil {
		return err
	}
	trials, err := o.trials(ctx, session)
	if err != nil {
		return err
	}

	runner := job.Runner{Program: setup.Program, Launcher: launcher, Dir: session.Work}
	for repeat := range setup.Repeats {
		for _, t := range trials {
			outcome, err := runner.Run(ctx, t.job, o.layout())
			if err != nil {
				return err
			}
			if err := session.Record(repeat, fmt.Sprintf("%d files, %s", outcome.Files, t.method), outcome); err != nil {
				return err
			}
			t.outcomes = append(t.outcomes, outcome)
		}
	}
	f := &findings{Nodes: o.Nodes, ReadLimit: o.ReadLimit, Launcher: launcher, Crowded: launcher.Crowded(o.layout())}
	for _, t := range trials {
		f.Rows = append(f.Rows, t.row(timing.Link(o.ReadLimit), launcher))
	}
	return session.Save(f)
}

func (o Options) trials(ctx context.Context, session *results.Session) ([]*trial, error) {
	files, err := o.files(ctx, session.Work)
	if err != nil {
		return nil, err
	}
	common := job.Job{Command: "run", Flags: []string{"--exchange", "off", "--read-limit", fmt.Sprint(o.ReadLimit, "B/s")}}
	var trials []*trial
	for _, count := range o.Counts {
		some, err := common.Only(files[:count], session.Work)
		if err != nil {
			return nil, err
		}
		for _, method := range o.methods() {
			t := &trial{method: method, job: some.With("--placement", method)}
			plan := []string{session.Program, "plan", "--json", "--no-estimate", "--nodes", strconv.Itoa(o.Nodes), "--placement", method}
			summary, err := job.Output(ctx, append(plan, "--list", some.Inputs.List)...)
			if err != nil {
				return nil, err
			}
			if err := json.Unmarshal([]byte(summary), &t.plan); err != nil {
				return nil, fmt.Errorf("reading the plan: %w", err)
			}
			trials = append(trials, t)
		}
	}
	return trials, nil
}

// files returns enough files for the largest job.
func (o Options) files(ctx context.Context, work string) ([]string, error) {
	inputs, need := o.Inputs, slices.Max(o.Counts)
	if len(inputs) == 0 {
		inputs = []string{filepath.Join(work, "proteomes")}
		if err := (evolve.Set{Count: need, Size: 1e6, Divergence: 0.06, Seed: 1}).Write(ctx, inputs[0]); err != nil {
			return nil, err
		}
	}
	files, err := job.Paths(input.Request{Paths: inputs, Extensions: fasta.Extensions()})
	if err == nil && len(files) < need {
		err = exit.Refuse(fmt.Errorf("the largest job takes %d files, and there are %d; give more, or lower --files", need, len(files)))
	}
	return files, err
}
