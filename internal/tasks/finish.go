package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/google/renameio/v2"

	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/version"
	"allpairs/io/matrix"
	"allpairs/spmd/comm"
)

// finish writes the table and the record, and returns the job's verdict.
// trouble is the agreed reason for which it ended early, if it did.
func (j *job) finish(ctx context.Context, trouble error) error {
	rank := j.w.Rank()
	member := j.w.Members[rank]
	j.tally.Host, j.tally.Threads, j.tally.Slots, j.tally.Phases = member.Host, member.Threads, j.slots[rank], j.clock.phases
	ranks, err := comm.Collect(j.w, 0, j.tally)
	if err != nil {
		return cmp.Or(trouble, err)
	}
	return j.w.Supervise(context.WithoutCancel(ctx), func(context.Context) error {
		if rank != 0 {
			return nil
		}
		return j.conclude(j.record(ranks), trouble)
	})
}

func (j *job) conclude(r *Record, trouble error) error {
	unsaved := errors.Join(j.book.ledger.file.Sync(), j.writeTable(), os.RemoveAll(j.path(incomingDir)))
	done := r.TasksRun + r.TasksReused
	switch stopped := exit.Status(trouble) == exit.Stopped; {
	case trouble != nil && !stopped:
		return trouble
	case unsaved != nil:
		return unsaved
	case stopped && done+r.TasksFailed < r.Tasks:
		fmt.Fprintf(j.w.Log, "%s of %s are done.\n", count(done), english.Plural(r.Tasks, "task", ""))
		return trouble
	}

	r.WallSeconds = j.clock.seconds()
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(j.path(record.FileName), append(text, '\n'), 0o666); err != nil {
		return err
	}
	if !j.Quiet {
		fmt.Fprintf(j.w.Log, "%s: %s run, %s reused, %s failed, in %.1f s on %s. The outputs are in %s\n",
			english.Plural(r.Tasks, "task", ""), count(r.TasksRun), count(r.TasksReused), count(r.TasksFailed),
			r.WallSeconds, english.Plural(len(r.Ranks), "rank", ""), j.Output)
	}
	if r.TasksFailed > 0 {
		return j.failures(r)
	}
	return nil
}

func count(n int) string { return humanize.Comma(int64(n)) }

func (j *job) record(ranks []Rank) *Record {
	r := &Record{
		Version: version.Number, Command: os.Args, Started: j.clock.began.Format(time.RFC3339),
		Settings: j.settings(), Transport: j.w.Transport, Schedule: j.Schedule, ThreadsPerTask: j.ThreadsPerTask,
		Tasks: len(j.book.tasks), TasksReused: j.book.reused,
		Skipped: append([]record.Skipped{}, j.book.skipped...), Ranks: ranks,
	}
	for _, rank := range ranks {
		r.TasksRun += rank.Tasks
	}
	for _, t := range j.book.tasks {
		if t.failure != "" {
			r.TasksFailed++
		}
	}
	return r
}

func (j *job) writeTable() error {
	table := []byte("label\tstatus\thost\trank\tattempts\tseconds\tinput\toutput\tmessage\n")
	for _, t := range j.book.tasks {
		status, output, effort := "pending", "", "\t\t0\t"
		if t.Done != nil {
			status, output = "done", matrix.Cell(t.Name+stdoutSuffix)
		} else if t.failure != "" {
			status = "failed"
		}
		if e := t.effort; e.Attempts > 0 {
			effort = fmt.Sprintf("%s\t%d\t%d\t%.3f", matrix.Cell(e.Host), e.Rank, e.Attempts, e.Seconds)
		}
		message := ""
		if t.failure != "" {
			message = matrix.Cell(t.failure)
		}
		table = fmt.Appendf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", matrix.Cell(t.Label), status, effort, matrix.Cell(t.file.Path), output, message)
	}
	return renameio.WriteFile(j.path(tableFile), table, 0o666)
}

// failures describes the first few failed tasks.
func (j *job) failures(r *Record) error {
	const most = 5
	var text strings.Builder
	fmt.Fprintf(&text, "%s of %s failed; see %s. The same command will try only those again.",
		count(r.TasksFailed), english.Plural(r.Tasks, "task", ""), filepath.Join(j.Output, tableFile))
	shown := 0
	for _, t := range j.book.tasks {
		if t.failure != "" && shown < most {
			fmt.Fprintf(&text, "\n  %s on %s: %s", t.Label, t.effort.Host, strings.ReplaceAll(t.failure, "\n", "\n    "))
			shown++
		}
	}
	for _, word := range j.template.Words() {
		if _, err := os.Stat(word); err == nil && !filepath.IsAbs(word) && strings.Trim(word, "./") != "" {
			fmt.Fprintf(&text, "\nEach task runs in an empty folder of its own. If you mean the %s that is here, write {cwd}/%s", word, strings.TrimPrefix(word, "./"))
			break
		}
	}
	return errors.New(text.String())
}
