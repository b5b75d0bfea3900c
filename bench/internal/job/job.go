package job

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/record"
)

// A Job is a command line of allpairs, without its output folder or layout.
type Job struct {
	Command string   `json:"command"` // "run" or "map"
	Flags   []string `json:"flags"`
	Inputs  []string `json:"inputs"` // files and folders, and the flags that name lists of them
}

// With returns the job with more flags.
func (j Job) With(flags ...string) Job {
	j.Flags = slices.Concat(j.Flags, flags)
	return j
}

// Only returns the job for just these files, which it lists in a file in dir.
func (j Job) Only(files []record.Input, dir string) (Job, error) {
	list, err := os.CreateTemp(dir, "list-")
	if err != nil {
		return j, err
	}
	defer list.Close()
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.Path + "\n")
	}
	if _, err := list.WriteString(lines.String()); err != nil {
		return j, err
	}
	j.Inputs = []string{"--list", list.Name()}
	return j, list.Close()
}

// A Runner runs jobs, one at a time.
type Runner struct {
	Program  string // allpairs
	Launcher Launcher
	Dir      string   // for output folders; every node must see it
	Env      []string // beyond the caller's own
}

// An Outcome is what is left of a finished job.
type Outcome struct {
	*record.Run
	Elapsed float64 // by our clock, with the start-up of the launcher and MPI
	Digest  string  // of the matrix, in every format written
}

// Run runs a job that writes one record: it must have a single kernel.
func (r Runner) Run(ctx context.Context, j Job, layout Layout) (o Outcome, err error) {
	o.Elapsed, err = r.Inspect(ctx, j, layout, func(dir string) (err error) {
		if o.Run, err = record.Read(dir); err != nil {
			return err
		}
		if err := checkLayout(o.Run, layout); err != nil {
			return err
		}
		if j.Command == "run" {
			o.Digest, err = digest(dir, o.Outputs)
		}
		return err
	})
	return o, err
}

// Inspect runs any job, shows look its output folder, and returns its seconds.
func (r Runner) Inspect(ctx context.Context, j Job, layout Layout, look func(dir string) error) (float64, error) {
	dir, err := os.MkdirTemp(r.Dir, "out-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	cmd := Command(ctx, slices.Concat(r.Launcher.start(layout), []string{r.Program, j.Command, "--output", dir},
		r.Launcher.flags(layout), j.Flags, j.Inputs)...)
	cmd.Env = append(os.Environ(), r.Env...)
	seconds, err := Time(ctx, cmd)
	if err != nil {
		return 0, err
	}
	return seconds, look(dir)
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

// PeakMemory is the most resident bytes that any rank's process had.
func (o Outcome) PeakMemory() (peak int64) {
	for _, rank := range o.Ranks {
		peak = max(peak, rank.PeakMemory)
	}
	return peak
}

// Matrices checks that jobs on the same inputs give the same matrix.
type Matrices map[int]struct{ digest, source string }

// Check compares an outcome with the first one that had as many inputs.
func (m Matrices) Check(o Outcome, source string) error {
	first, seen := m[len(o.Inputs)]
	if !seen {
		first.digest, first.source = o.Digest, source
		m[len(o.Inputs)] = first
	}
	if o.Digest != first.digest {
		return fmt.Errorf("the matrix from %s differs from that of an earlier run, from %s", source, first.source)
	}
	return nil
}
