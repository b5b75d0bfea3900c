package peers

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/results"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/isa"
	"allpairs/io/input"
	"allpairs/io/matrix"
)

// A side is one program on one workload, and what its runs gave.
type side struct {
	workload workload
	program  program
	files    []string // side by side in one folder

	seconds []float64
	values  []float64   // the matrix for each k in turn, except from mash
	record  *record.Run // of the last k, from allpairs
}

func (s *side) describe() string {
	return fmt.Sprintf("%d %s, k=%s", len(s.files), s.workload.name, s.workload.k)
}

func (s *side) ks() []string { return strings.Split(s.workload.k, ",") }

func (s *side) dir() string { return filepath.Dir(s.files[0]) }

// run adds one run's time to the side.
func (o Options) run(ctx context.Context, session *results.Session, s *side) error {
	dir, err := os.MkdirTemp(session.Work, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s.values = nil
	var seconds float64
	switch s.program {
	case mash:
		seconds, err = TimeMash(ctx, o.Mash, s.files, dir)
	case cvtree:
		seconds, err = s.runCVTree(ctx, o.CVTree, dir)
	default:
		seconds, err = s.runOurs(ctx, session.Program, dir)
	}
	s.seconds = append(s.seconds, seconds)
	return err
}

// TimeMash returns the seconds that mash takes over all pairs of some
// proteomes, on one thread. It leaves its matrix in dir.
func TimeMash(ctx context.Context, program string, files []string, dir string) (float64, error) {
	out, err := os.Create(filepath.Join(dir, "mash.phylip"))
	if err != nil {
		return 0, err
	}
	defer out.Close()
	cmd := job.Command(ctx, append([]string{program, "triangle", "-a", "-k", "9", "-p", "1"}, files...)...)
	cmd.Stdout = out
	return job.Time(ctx, cmd)
}

// runCVTree works in an empty folder, because CVTree 3 would reuse its vectors.
func (s *side) runCVTree(ctx context.Context, program, dir string) (float64, error) {
	var list strings.Builder
	for _, file := range s.files {
		fmt.Fprintln(&list, filepath.Base(file))
	}
	if err := os.WriteFile(filepath.Join(dir, "list"), []byte(list.String()), 0o666); err != nil {
		return 0, err
	}
	// It puts each k in place of the $.
	cmd := job.Command(ctx, program, "-q", "-i", "list", "-G", s.dir(), "-g", s.workload.extension()[1:],
		"-k", strings.Join(s.ks(), " "), "-d", "k$.txt")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "OMP_NUM_THREADS=1")
	seconds, err := job.Time(ctx, cmd)
	if err != nil {
		return 0, err
	}
	for _, k := range s.ks() {
		if err := s.readMatrix(filepath.Join(dir, "k"+k+".txt")); err != nil {
			return 0, err
		}
	}
	return seconds, nil
}

func (s *side) runOurs(ctx context.Context, program, dir string) (float64, error) {
	layout := job.Layout{Nodes: 1, RanksPerNode: 1, Threads: 1}
	runner := job.Runner{Program: program, Launcher: job.Local(), Dir: dir}
	j := job.Job{Command: "run", Flags: []string{"-k", s.workload.k}, Inputs: input.Request{Paths: []string{s.dir()}}}
	switch s.program {
	case compatible:
		j = j.With("--compat", "cvtree3")
	case sampled:
		j = j.With("--sample", "16")
	case twoThreads:
		layout.Threads = 2
	case onAVX2:
		runner.Env = []string{isa.Variable + "=" + isa.AVX2.String()}
	case portable:
		runner.Env = []string{isa.Variable + "=" + isa.Portable.String()}
	}
	// Without this, reading and garbage collection could borrow an idle core.
	runner.Env = append(runner.Env, "GOMAXPROCS="+strconv.Itoa(layout.Threads))
	usage, err := runner.Inspect(ctx, j, layout, func(out string) (err error) {
		for _, k := range s.ks() {
			dir := out
			if len(s.ks()) > 1 {
				dir = filepath.Join(out, "k"+k)
			}
			if s.record, err = record.Read(dir); err != nil {
				return err
			}
			if err := s.readMatrix(dir); err != nil {
				return err
			}
		}
		return nil
	})
	return usage.Elapsed, err
}

// readMatrix appends a matrix to the side's values. Both programs keep the
// order of the inputs.
func (s *side) readMatrix(path string) error {
	r, err := matrix.Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	if len(r.Layout.Rows) != len(s.files) {
		return fmt.Errorf("%s gave %d rows for %d files", s.program, len(r.Layout.Rows), len(s.files))
	}
	for {
		row, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		s.values = append(s.values, row...)
	}
}
