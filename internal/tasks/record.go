package tasks

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
)

// Record is the run.json of a map job. Its field names are a promise, and those
// that record.Run has too mean the same there.
type Record struct {
	Version     string            `json:"version"`
	Command     []string          `json:"command"`
	Started     string            `json:"started"`
	WallSeconds float64           `json:"wall_seconds"`
	Settings    map[string]string `json:"settings"`
	Transport   string            `json:"transport"`

	Schedule       Schedule `json:"schedule"`
	ThreadsPerTask int      `json:"threads_per_task"`

	// Tasks is the sum of the next three.
	Tasks       int `json:"tasks"`
	TasksRun    int `json:"tasks_run"` // with success, by this job
	TasksReused int `json:"tasks_reused"`
	TasksFailed int `json:"tasks_failed"`

	Skipped []record.Skipped `json:"skipped"`
	Ranks   []Rank           `json:"ranks"`
}

// Rank is what one rank did.
type Rank struct {
	Host        string  `json:"host"`
	Threads     int     `json:"threads"`
	Slots       int     `json:"slots"`        // how many tasks it runs at once
	Tasks       int     `json:"tasks"`        // that succeeded
	BusySeconds float64 `json:"busy_seconds"` // summed over all attempts
	BytesRead   int64   `json:"bytes_read"`   // inputs, and the preloaded data once unpacked

	// Phases are plan, stage for the preloaded data, and compare for the tasks.
	Phases map[record.Phase]record.Timing `json:"phases"`
}

// ReadRecord returns the record in the output folder of a map job.
func ReadRecord(dir string) (*Record, error) {
	path := filepath.Join(dir, record.FileName)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Record
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.Schedule == "" {
		return nil, fmt.Errorf("%s is not the record of a map job", path)
	}
	return &r, nil
}

// A clock times one rank's phases.
type clock struct {
	began   time.Time
	sharing int // the ranks in this process, which split its processor time
	phases  map[record.Phase]record.Timing
}

func newClock(w *rank.Runtime) *clock {
	c := &clock{began: time.Now(), sharing: w.Size(), phases: map[record.Phase]record.Timing{}}
	if w.Launched {
		c.sharing = 1
	}
	return c
}

func (c *clock) seconds() float64 { return time.Since(c.began).Seconds() }

func (c *clock) start(phase record.Phase) (stop func()) {
	from, cpu := c.seconds(), processCPU()
	if _, begun := c.phases[phase]; !begun {
		c.phases[phase] = record.Timing{Start: from}
	}
	return func() {
		c.addCPU(phase, (processCPU()-cpu)/time.Duration(c.sharing))
		t := c.phases[phase]
		t.End = c.seconds()
		t.Wall += t.End - from
		c.phases[phase] = t
	}
}

func (c *clock) addCPU(phase record.Phase, cpu time.Duration) {
	t := c.phases[phase]
	t.CPU += cpu.Seconds()
	c.phases[phase] = t
}

func processCPU() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
