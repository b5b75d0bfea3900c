// Package results holds what the experiments share: their setting, and the
// table, JSON and charts that each leaves.
//
// An experiment's files all start with its name, so one folder can hold several.
package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"allpairs/bench/internal/chart"
	"allpairs/bench/internal/job"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
)

// Setup is what every experiment needs.
type Setup struct {
	Program   string // the allpairs to measure
	Dir       string // for the results and the jobs' outputs; every node must see it
	Overwrite bool   // replace this experiment's earlier results
	Repeats   int

	Out io.Writer // for the tables
	Log io.Writer // for progress
}

// A Session is an experiment under way.
type Session struct {
	Setup
	Work    string // a folder that Close removes
	Machine Machine

	name     string
	matrices map[int]firstMatrix // by the number of inputs
}

type firstMatrix struct{ digest, source string }

// Open begins an experiment. It finds out now, and not hours later, whether the
// results can be saved.
func (s Setup) Open(name string) (*Session, error) {
	if s.Repeats < 1 {
		return nil, exit.Refuse(errors.New("there must be at least one repeat"))
	}
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, err
	}
	for _, earlier := range []string{name + ".json", name + ".txt"} {
		if _, err := os.Lstat(filepath.Join(dir, earlier)); err == nil && !s.Overwrite {
			return nil, exit.Refuse(fmt.Errorf("%s already holds %s; name another folder, or add --overwrite", s.Dir, earlier))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, exit.Refuse(err)
	}
	work, err := os.MkdirTemp(dir, ".running-")
	if err != nil {
		return nil, exit.Refuse(err)
	}
	return &Session{Setup: s, Work: work, Machine: thisMachine(), name: name, matrices: map[int]firstMatrix{}}, nil
}

// Close removes the work folder.
func (s *Session) Close() { os.RemoveAll(s.Work) }

// Progress tells of one finished run.
func (s *Session) Progress(repeat int, what string, seconds float64) {
	fmt.Fprintf(s.Log, "repeat %d of %d: %s: %s s\n", repeat+1, s.Repeats, what, Seconds(seconds))
}

// Record reports a finished job, and checks that its matrix is the same as that
// of the first job with as many inputs.
func (s *Session) Record(repeat int, what string, o job.Outcome) error {
	first := cmp.Or(s.matrices[o.Files], firstMatrix{o.Digest, what})
	if s.matrices[o.Files] = first; o.Digest != first.digest {
		return fmt.Errorf("the matrix from %s differs from that of an earlier run, from %s", what, first.source)
	}
	s.Progress(repeat, what, o.WallSeconds)
	return nil
}

// Findings are an experiment's results. Their exported fields are its JSON.
type Findings interface {
	Tables() []Table
	Charts() map[string]chart.Chart // by the suffix of the file's name
}

// formatVersion changes when a field of the JSON changes its meaning.
const formatVersion = 1

// Save prints the tables, and writes them beside the JSON and the charts.
func (s *Session) Save(f Findings) error {
	var tables bytes.Buffer
	fmt.Fprintln(&tables, s.Machine)
	for _, table := range f.Tables() {
		table.write(&tables)
	}
	_, printErr := s.Out.Write(tables.Bytes())
	if err := s.write(".txt", tables.Bytes()); err != nil {
		return err
	}
	document, err := json.MarshalIndent(struct {
		Format  int      `json:"format"`
		Machine Machine  `json:"machine"`
		Repeats int      `json:"repeats"`
		Results Findings `json:"results"`
	}{formatVersion, s.Machine, s.Repeats, f}, "", " ")
	if err != nil {
		return err
	}
	if err := s.write(".json", append(document, '\n')); err != nil {
		return err
	}
	for suffix, c := range f.Charts() {
		var svg bytes.Buffer
		if err := c.WriteSVG(&svg); err != nil {
			return err
		}
		if err := s.write("-"+suffix+".svg", svg.Bytes()); err != nil {
			return err
		}
	}
	fmt.Fprintf(s.Log, "wrote %s.txt, %s.json and %[2]s-*.svg\n", filepath.Join(s.Dir, s.name), s.name)
	return printErr
}

func (s *Session) write(suffix string, content []byte) error {
	return outfile.WriteBytes(filepath.Join(s.Dir, s.name+suffix), content)
}
