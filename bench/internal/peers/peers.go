// Package peers times whole runs on one core, beside other programs.
//
// Both sides of a row read the same plain files, get one thread, start with
// nothing cached but the inputs, and take turns.
package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"allpairs/bench/internal/results"
	"allpairs/internal/sys/exit"
)

// Options describe the experiment.
type Options struct {
	Data   string // holds shigella, bacteria, viruses and klebsiella, and may hold generated
	Mash   string // the peers' programs; "" leaves out their rows
	CVTree string
	Rows   []string // nil for all that can run
}

// longRun is the seconds above which a run is not repeated. Noise matters
// little to so long a time, and CVTree 3 takes minutes.
const longRun = 60

// Run carries out the experiment and saves its results.
func (o Options) Run(ctx context.Context, setup results.Setup) error {
	for _, peer := range []*string{&o.Mash, &o.CVTree} {
		if err := resolve(peer); err != nil {
			return exit.Refuse(err)
		}
	}
	rows, notes, err := o.chooseRows()
	if err != nil {
		return err
	}
	session, err := setup.Open("peers")
	if err != nil {
		return err
	}
	defer session.Close()
	all, err := o.prepare(ctx, session, rows)
	if err != nil {
		return err
	}
	for repeat := range setup.Repeats {
		for _, s := range all {
			if repeat > 0 && s.seconds[0] > longRun {
				continue
			}
			if err := o.run(ctx, session, s); err != nil {
				return err
			}
			session.Progress(repeat, fmt.Sprintf("%s: %s", s.describe(), s.program), s.seconds[repeat])
		}
	}
	f := analyse(rows, all, notes)
	if err := session.Save(f); err != nil {
		return err
	}
	return f.disagreement()
}

// resolve makes a program's path hold in any folder.
func resolve(program *string) error {
	if *program == "" {
		return nil
	}
	path, err := exec.LookPath(*program)
	if err != nil {
		return err
	}
	*program, err = filepath.Abs(path)
	return err
}

// sides are each run once a repeat, however many rows they are in.
type sides []*side

func (all sides) find(w workload, p program) *side {
	i := slices.IndexFunc(all, func(s *side) bool { return s.workload == w && s.program == p })
	if i < 0 {
		return nil
	}
	return all[i]
}

// prepare unpacks the data that the rows need, and returns their sides.
func (o Options) prepare(ctx context.Context, session *results.Session, rows []row) (all sides, err error) {
	files := map[workload][]string{}
	for _, r := range rows {
		if files[r.workload] == nil {
			dir, err := os.MkdirTemp(session.Work, "data-")
			if err != nil {
				return nil, err
			}
			if files[r.workload], err = r.workload.unpack(ctx, o.Data, dir); err != nil {
				return nil, err
			}
		}
		for _, p := range []program{r.subject, r.against} {
			if p != "" && all.find(r.workload, p) == nil {
				all = append(all, &side{workload: r.workload, program: p, files: files[r.workload]})
			}
		}
	}
	return all, nil
}
