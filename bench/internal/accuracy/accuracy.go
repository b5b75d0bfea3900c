// Package accuracy scores the trees of allpairs, and of Mash, against published trees.
//
// Every tree is by neighbour joining, so the scores differ only through the
// distances. Nothing is timed, so each job runs once, on all cores.
package accuracy

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"allpairs/bench/internal/results"
	"allpairs/internal/sys/exit"
)

// Options describe the experiment.
type Options struct {
	Data  string   // holds prokaryotes, fish and shigella, and the published trees in trees
	EColi string   // the folder of the 414 proteomes; "" leaves out their row
	Mash  string   // the program; "" leaves out its column
	Rows  []string // nil for all that have data
}

// Run carries out the experiment and saves its results.
func (o Options) Run(ctx context.Context, setup results.Setup) error {
	if o.Mash != "" {
		if _, err := exec.LookPath(o.Mash); err != nil {
			return exit.Refuse(err)
		}
	}
	rows, notes, err := o.chooseRows()
	if err != nil {
		return exit.Refuse(err)
	}
	setup.Repeats = 1
	session, err := setup.Open("accuracy")
	if err != nil {
		return err
	}
	defer session.Close()
	f := &findings{Notes: notes}
	for _, r := range rows {
		s, err := o.scoreRow(ctx, session, r)
		if err != nil {
			return fmt.Errorf("row %s: %w", r.name, err)
		}
		f.Rows = append(f.Rows, s)
	}
	return session.Save(f)
}

func (o Options) scoreRow(ctx context.Context, session *results.Session, r row) (s rowScores, err error) {
	dir, err := os.MkdirTemp(session.Work, "row-")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(dir)
	g, err := o.open(ctx, r, dir)
	if err != nil {
		return s, err
	}
	s = rowScores{Row: r.name, Data: r.holds, Files: len(g.files), Flags: r.flags}
	fmt.Fprintf(session.Log, "scoring %s\n", s.describe())
	if s.Default, err = g.scoreOurs(ctx, session.Program); err != nil {
		return s, err
	}
	if s.Recommended, err = g.scoreOurs(ctx, session.Program, r.flags...); err != nil || o.Mash == "" {
		return s, err
	}
	mash, err := g.scoreMash(ctx, session.Program, o.Mash, r.mashFlags)
	s.Mash = &mash
	return s, err
}
