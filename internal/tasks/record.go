package tasks

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/version"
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
	Speculate      bool     `json:"speculate,omitempty"`

	// Tasks is the sum of the next three.
	Tasks       int `json:"tasks"`
	TasksRun    int `json:"tasks_run"` // with success, by this job
	TasksReused int `json:"tasks_reused"`
	TasksFailed int `json:"tasks_failed"`

	SecondCopies []*SecondCopy `json:"second_copies,omitempty"` // in the order in which they started

	Skipped []record.Skipped `json:"skipped"`
	Ranks   []Rank           `json:"ranks"`
}

// Rank is what one rank did.
type Rank struct {
	Host        string  `json:"host"`
	Threads     int     `json:"threads"`
	Slots       int     `json:"slots"`        // how many tasks it runs at once
	Tasks       int     `json:"tasks"`        // whose outputs it made
	BusySeconds float64 `json:"busy_seconds"` // summed over all attempts, without their downloads
	BytesRead   int64   `json:"bytes_read"`   // inputs, and the preloaded data once unpacked

	// Phases are plan, stage for the preloaded data and downloads, and compare for the tasks.
	Phases map[record.Phase]record.Timing `json:"phases"`
}

// ReadRecord returns the record in the output folder of a map job.
func ReadRecord(dir string) (*Record, error) {
	path := filepath.Join(dir, record.FileName)
	r, err := record.ReadJSON[Record](path)
	if err == nil && r.Schedule == "" {
		return nil, fmt.Errorf("%s is not the record of a map job", path)
	}
	return r, err
}

func newRecord(rt *rank.Runtime, o Options, s mapState, d *dispatcher, ranks []Rank) *Record {
	r := &Record{
		Version: version.Number, Command: download.HideCommand(os.Args), Started: rt.Clock.Started().Format(time.RFC3339), WallSeconds: rt.Clock.Seconds(),
		Settings: o.settings(), Transport: rt.Transport, Schedule: o.Schedule, ThreadsPerTask: o.ThreadsPerTask,
		Tasks: len(s.tasks), TasksReused: s.reused, Skipped: []record.Skipped{}, Ranks: ranks,
		Speculate: o.Speculate, SecondCopies: d.secondCopies,
	}
	for _, p := range s.skipped {
		r.Skipped = append(r.Skipped, record.Skipped(p))
	}
	for rank, n := range d.succeeded {
		r.Ranks[rank].Tasks = n
		r.TasksRun += n
	}
	for _, t := range s.tasks {
		if t.failure != "" {
			r.TasksFailed++
		}
	}
	return r
}
