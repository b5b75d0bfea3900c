// Package scaling times one job on more and more nodes.
//
// Speed-up is work per second against the layout with the fewest cores, so one
// definition serves strong and weak scaling. A measured figure is only ever
// set against a measured one, and a projected one against a projected one.
package scaling

import (
	"context"
	"errors"
	"math"
	"slices"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/results"
	"allpairs/internal/sys/exit"
)

// Options describe the experiment.
type Options struct {
	Job      job.Job
	Launcher []string // mpirun or srun, with its options; none for in-process ranks
	Layouts  []job.Layout
	Price    float64 // of a node for an hour; 0 leaves cost out
	Weak     bool    // only the most nodes get all the files
}

// Run carries out the experiment and saves its results.
func (o Options) Run(ctx context.Context, setup results.Setup) error {
	if len(o.Layouts) == 0 {
		return exit.Refuse(errors.New("there is no layout to run"))
	}
	if !(o.Price >= 0) || math.IsInf(o.Price, 0) {
		return exit.Refuse(errors.New("the price must be a number above zero"))
	}
	name := "scaling"
	if o.Weak {
		name = "weak-scaling"
	}
	session, err := setup.Open(name)
	if err != nil {
		return err
	}
	defer session.Close()
	launcher, err := job.Discover(ctx, o.Launcher, o.Layouts...)
	if err != nil {
		return err
	}
	outcomes, err := o.measure(ctx, session, job.Runner{Program: setup.Program, Launcher: launcher, Dir: session.Work})
	if err != nil {
		return err
	}
	return session.Save(o.analyse(launcher, outcomes))
}

// measure returns the outcomes by layout and repeat. Layouts take turns, so
// that a drift in the machine's speed touches them all.
func (o Options) measure(ctx context.Context, session *results.Session, runner job.Runner) ([][]job.Outcome, error) {
	// The most nodes go first: they are the likeliest to fail, and for weak
	// scaling they tell which files the job takes.
	order := slices.Clone(o.Layouts)
	slices.SortStableFunc(order, func(a, b job.Layout) int { return b.Nodes - a.Nodes })
	outcomes := make([][]job.Outcome, len(o.Layouts))
	var whole job.Outcome
	for repeat := range session.Repeats {
		for _, layout := range order {
			j, err := o.Job, error(nil)
			if o.Weak && layout.Nodes < order[0].Nodes {
				if j, err = shrink(o.Job, whole, float64(layout.Nodes)/float64(order[0].Nodes), session.Work); err != nil {
					return nil, err
				}
			}
			outcome, err := runner.Run(ctx, j, layout)
			if err != nil {
				return nil, err
			}
			if err := session.Record(repeat, layout.String(), outcome); err != nil {
				return nil, err
			}
			if layout == order[0] {
				whole = outcome
			}
			i := slices.Index(o.Layouts, layout)
			outcomes[i] = append(outcomes[i], outcome)
		}
	}
	return outcomes, nil
}
