package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/result/record"
	"allpairs/internal/tasks"
	"allpairs/io/input"
)

// A Job is a command line of allpairs, without its output folder or layout.
type Job struct {
	Command string // "run" or "map"
	Flags   []string
	Inputs  input.Request // its paths and list; the command chooses the extensions
}

// Words returns the job as it is typed, with some more flags.
func (j Job) Words(flags ...string) []string {
	words := slices.Concat([]string{j.Command}, flags, j.Flags)
	if j.Inputs.List != "" {
		words = append(words, "--list", j.Inputs.List)
	}
	if j.Inputs.ListDir != "" {
		words = append(words, "--list-dir", j.Inputs.ListDir)
	}
	if slices.ContainsFunc(j.Inputs.Paths, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	return append(words, j.Inputs.Paths...)
}

// With returns the job with more flags.
func (j Job) With(flags ...string) Job {
	j.Flags = slices.Concat(j.Flags, flags)
	return j
}

// Only returns the job for just these files, which it lists in a file in dir.
func (j Job) Only(paths []string, dir string) (Job, error) {
	list, err := os.CreateTemp(dir, "list-")
	if err != nil {
		return j, err
	}
	j.Inputs = input.Request{List: list.Name()}
	_, err = list.WriteString(strings.Join(paths, "\n") + "\n")
	return j, errors.Join(err, list.Close())
}

// A Runner runs jobs, one at a time.
type Runner struct {
	Program  string // allpairs
	Launcher Launcher
	Dir      string   // for output folders; every node must see it
	Env      []string // beyond the caller's own
}

// Usage is a job's seconds as seen from outside, with the start-up of the
// launcher and MPI.
type Usage struct {
	Elapsed float64
	CPU     float64 // of the processes that descend from ours: not those of srun or of other machines
}

// An Outcome is the result of a finished job.
type Outcome struct {
	*record.Run
	Usage
	Digest string // of the matrix, in every format written
	Files  int
	Work   int64 // pairs, or tasks
}

// Run runs a job that writes one record: it must have a single kernel.
func (r Runner) Run(ctx context.Context, j Job, layout Layout) (o Outcome, err error) {
	o.Usage, err = r.Inspect(ctx, j, layout, func(dir string) (err error) {
		if o.Run, err = record.Read(dir); err != nil {
			return err
		}
		if err := checkLayout(o.Run, layout); err != nil {
			return err
		}
		if j.Command == "map" {
			done, err := tasks.ReadRecord(dir)
			if err == nil {
				o.Files, o.Work = done.TasksRun, int64(done.TasksRun)
			}
			return err
		}
		o.Files, o.Work = len(o.Inputs), o.PairsComputed
		o.Digest, err = digest(dir, o.Outputs)
		return err
	})
	return o, err
}

// Inspect runs any job, calls look with its output folder, and returns what it used.
func (r Runner) Inspect(ctx context.Context, j Job, layout Layout, look func(dir string) error) (Usage, error) {
	dir, err := os.MkdirTemp(r.Dir, "out-")
	if err != nil {
		return Usage{}, err
	}
	defer os.RemoveAll(dir)
	words := j.Words(append(r.Launcher.flags(layout), "--output", dir)...)
	cmd := Command(ctx, slices.Concat(r.Launcher.start(layout), []string{r.Program}, words)...)
	cmd.Env = append(os.Environ(), r.Env...)
	var seconds float64
	if run := func() { seconds, err = Time(ctx, cmd) }; r.Launcher.Crowded(layout) {
		inLongTurns(run)
	} else {
		run()
	}
	if err != nil {
		return Usage{}, err
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return Usage{seconds, cpu.Seconds()}, look(dir)
}

// checkLayout guards against a launcher's options or defaults undoing ours.
func checkLayout(run *record.Run, want Layout) error {
	hosts := map[string]bool{}
	for _, rank := range run.Ranks {
		hosts[rank.Host] = true
	}
	if len(run.Ranks) != want.Ranks() || len(hosts) != want.Nodes {
		return fmt.Errorf("the job was to run on %v, but had %d ranks on %d hosts; check the launcher's options", want, len(run.Ranks), len(hosts))
	}
	return nil
}

func digest(dir string, outputs []string) (string, error) {
	hash, found := xxh3.New(), false
	for _, name := range outputs {
		if !strings.HasPrefix(name, "matrix.") && name != "pairs.tsv" {
			continue
		}
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		_, err = io.Copy(hash, file)
		file.Close()
		if err != nil {
			return "", err
		}
		found = true
	}
	if !found {
		return "", fmt.Errorf("the job's record lists no matrix, only %q", outputs)
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}
