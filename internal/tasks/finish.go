package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
	"allpairs/spmd/comm"
)

// finish has rank 0 write tasks.tsv and run.json, and returns the job's error on
// every rank. stopCause is this rank's reason to end early, if it has one.
func finish(ctx context.Context, rt *rank.Runtime, o Options, cmd command, s mapState, d *dispatcher, stats Rank, stopCause error) error {
	stopCause = rt.Agree(stopCause)
	stats.Phases = rt.Clock.Timings()
	ranks, err := comm.Collect(rt, 0, stats)
	if err != nil {
		return cmp.Or(stopCause, err)
	}
	return rt.Supervise(context.WithoutCancel(ctx), func(context.Context) error {
		if !rt.IsRoot() {
			return nil
		}
		unsaved := errors.Join(s.ledger.file.Sync(), writeTable(s.dir, s.tasks), os.RemoveAll(s.dir.path(incomingDir)))
		r := newRecord(rt, o, s, d, ranks)
		done, total := r.TasksRun+r.TasksReused, english.Plural(r.Tasks, "task", "")
		switch stopped := exit.Status(stopCause) == exit.Stopped; {
		case stopCause != nil && !stopped:
			return stopCause
		case unsaved != nil:
			return unsaved
		case stopped && done+r.TasksFailed < r.Tasks:
			fmt.Fprintf(rt.Log, "%s of %s are done.\n", count(done), total)
			return stopCause
		}
		if err := record.WriteJSON(s.dir.path(record.FileName), r); err != nil {
			return err
		}
		fmt.Fprintf(rt.Info, "%s: %s run, %s reused, %s failed, in %.1f s on %s. The outputs are in %s\n",
			total, count(r.TasksRun), count(r.TasksReused), count(r.TasksFailed), r.WallSeconds, english.Plural(len(ranks), "rank", ""), o.Output)
		reportSecondCopies(rt.Info, r.SecondCopies)
		if r.TasksFailed > 0 {
			return fmt.Errorf("%s of %s failed; see %s. The same command will try only those again.%s%s",
				count(r.TasksFailed), total, filepath.Join(o.Output, tableFile), firstFailures(s.tasks), relativePathHint(cmd))
		}
		return nil
	})
}

func count(n int) string { return humanize.Comma(int64(n)) }

func writeTable(dir outputDir, tasks []task) error {
	table := []byte("label\tstatus\thost\trank\tattempts\tseconds\tinput\toutput\tmessage\n")
	for _, t := range tasks {
		status, attempt, output, message := "pending", "\t\t0\t", "", ""
		if t.Done != nil {
			status, output = "done", matrix.Cell(t.Name+stdoutSuffix)
		} else if t.failure != "" {
			status, message = "failed", matrix.Cell(t.failure)
		}
		if a := t.last; a.Attempts > 0 {
			attempt = fmt.Sprintf("%s\t%d\t%d\t%.3f", matrix.Cell(a.Host), a.Rank, a.Attempts, a.Seconds)
		}
		table = fmt.Appendf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", matrix.Cell(t.Label), status, attempt, matrix.Cell(t.file.Path), output, message)
	}
	return outfile.WriteBytes(dir.path(tableFile), table)
}

// firstFailures describes the first few failed tasks, each on a new line.
func firstFailures(tasks []task) string {
	const most = 5
	var lines []string
	for _, t := range tasks {
		if t.failure != "" && len(lines) < most {
			lines = append(lines, fmt.Sprintf("\n  %s on %s: %s", t.Label, t.last.Host, strings.ReplaceAll(t.failure, "\n", "\n    ")))
		}
	}
	return strings.Join(lines, "")
}

// relativePathHint returns advice if the command seems to name a file in the working folder.
func relativePathHint(cmd command) string {
	for _, word := range cmd.template.Words() {
		if _, err := os.Stat(word); err == nil && !filepath.IsAbs(word) && strings.Trim(word, "./") != "" {
			return fmt.Sprintf("\nEach task runs in an empty folder of its own. If you mean the %s that is here, write {cwd}/%s", word, strings.TrimPrefix(word, "./"))
		}
	}
	return ""
}
