package tasks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
)

// TasksAhead is how many tasks a rank holds beyond its slots, so that their inputs
// download while others run. More would fill scratch, and leave a slow rank with
// tasks that an idle one could have had.
func (o Options) TasksAhead(slots int) int { return min(slots, o.Download.AtOnce()) }

// A startNotice tells rank 0 that a task has its input and a slot. Only a job with downloads sends any.
type startNotice struct {
	Task   int
	Hash   string        // of a download
	Waited time.Duration // for the slot
}

// fetch downloads an input to dir, and notes it in r. A download that fails fails its own task, and no other.
func (e executor) fetch(ctx context.Context, a assignment, dir string, r *result) (path string, err error) {
	defer e.rt.Clock.Track(record.Stage)()
	c, err := e.downloads.Fetch(ctx, a.File, dir, a.Hash)
	if failure, failed := errors.AsType[*download.Failure](err); failed {
		r.Differs = failure.Changed
		return "", &shell.Failure{Cause: badfiles.ShowPath(a.File.Path) + ": " + failure.Error()}
	}
	r.Hash, r.Size = c.Hash, c.Size
	return c.Path, err
}

// noteStart compares what a rank has downloaded with the task's other copies.
func (d *dispatcher) noteStart(rank int, n startNotice) {
	t, a := &d.tasks[n.Task], d.active[n.Task]
	if a.second == nil || rank == a.second.FirstRank {
		// A task that waits long for a slot may get a second copy. Once it runs, the wait no longer counts.
		a.started += n.Waited
	}
	if t.hash == "" {
		t.hash = n.Hash
	} else if n.Hash != t.hash && !a.decided {
		d.failDiffering(rank, n.Task, 0)
	}
}

// failDiffering fails a task whose input was downloaded twice, with different
// contents. Nothing shows which was right, so no copy and no retry may count.
func (d *dispatcher) failDiffering(rank, task int, seconds float64) {
	t := &d.tasks[task]
	t.last = d.nextAttempt(rank, task, seconds)
	t.failure = badfiles.ShowPath(t.file.Path) + ": two downloads had different contents; see that the server always gives the same file"
	d.decide(task)
}

// A movedURL is a finished task whose label the list now gives to another address.
type movedURL struct{ name, from, to string }

// warnOfMoved is the only sign that a list has given old labels to new files.
func warnOfMoved(log io.Writer, moved []movedURL) {
	if len(moved) == 0 {
		return
	}
	m := moved[0]
	fmt.Fprintf(log, "warning: the list has a new URL for %s, whose outputs are kept: %q was made from %s, and not from %s\n"+
		"If a URL names another file, remove its task's %s file and run again\n",
		english.Plural(len(moved), "label", ""), m.name+stdoutSuffix, badfiles.ShowPath(m.from), badfiles.ShowPath(m.to), stdoutSuffix)
}
