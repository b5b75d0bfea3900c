package tasks

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/inputs/change"
	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

const copyCommand = "test -s {in} && cat {in} && cp {in} {out}/f"

// finished returns a job of three tasks that has been run once.
func finished(t *testing.T) *trial {
	tr := newTrial(t, copyCommand, map[string]string{"a": "A", "b": "B", "c": "C"})
	tr.run(exit.OK, "3 run")
	return tr
}

func outputsOf(contents map[string]string) map[string]string {
	outputs := map[string]string{}
	for label, text := range contents {
		outputs[label+".out"], outputs[label+"/f"] = text, text
	}
	return outputs
}

func threeOutputs() map[string]string {
	return outputsOf(map[string]string{"a": "A", "b": "B", "c": "C"})
}

func changeTime(info os.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }

func TestOnlyNewAndChangedInputsRun(t *testing.T) {
	tr := finished(t)
	info, err := os.Stat(tr.dir + "/in/a")
	tr.must(err)
	// Only the ctime shows this change, and the file system's clock is coarse.
	before := changeTime(info)
	testbed.Await(t, "the ctime moves", func() bool {
		tr.write("in/a", "Z")
		tr.must(os.Chtimes(tr.dir+"/in/a", info.ModTime(), info.ModTime()))
		now, err := os.Stat(tr.dir + "/in/a")
		return err == nil && changeTime(now) != before
	})
	tr.write("in/b", "B")
	tr.write("in/d", "D")
	tr.Runtime.Ranks = 3
	tr.run(exit.OK, "2 run, 2 reused")
	tr.expect(outputsOf(map[string]string{"a": "Z", "b": "B", "c": "C", "d": "D"}))

	// An old output must not pass for that of a changed input that fails.
	tr.write("in/d", "")
	tr.run(exit.Failed, "0 run, 3 reused, 1 failed")
	tr.expect(outputsOf(map[string]string{"a": "Z", "b": "B", "c": "C"}))
}

func TestAnInputWithAFreshCoarseTimeIsHashedNextTime(t *testing.T) {
	listed := time.Unix(1e9, 0)
	for age, want := range map[time.Duration]bool{time.Second: true, time.Minute: false} {
		file := input.File{Path: "/a", Label: "a", ChangeTime: listed.Add(-age).UnixNano()}
		saved := newTasks([]input.File{file}, listed, nil, false)[0].stamp
		if got := change.Stamp(saved).NeedsHash(change.StampOf(file)); got != want {
			t.Errorf("changed %v before the listing: NeedsHash is %v", age, got)
		}
	}
}

func TestAnInputThatCannotBeHashedIsRefused(t *testing.T) {
	gone := task{entry: entry{Done: &completion{}}, file: input.File{Path: t.TempDir() + "/gone"}}
	err := rank.Run(t.Context(), rank.Options{Scratch: t.TempDir()}, func(ctx context.Context, rt *rank.Runtime) error {
		_, _, err := findUnchanged(ctx, rt, []task{gone})
		return err
	})
	if exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), `gone": it cannot be read`) {
		t.Errorf("got %v", err)
	}
}

func TestInputsLeftOutKeepTheirOutputs(t *testing.T) {
	tr := finished(t)
	all := tr.Inputs
	tr.Inputs = input.Request{Paths: []string{tr.dir + "/in/b"}}
	tr.run(exit.OK, "0 run, 1 reused")
	tr.expect(threeOutputs())
	tr.Inputs = all
	tr.run(exit.OK, "0 run, 3 reused")
}

func TestLostOutputsAreMadeAgain(t *testing.T) {
	tr := finished(t)
	tr.must(os.Remove(tr.Output + "/a.out"))
	tr.must(os.Remove(tr.Output + "/b/f"))
	tr.write("out/c.out", "")
	tr.run(exit.OK, "3 run, 0 reused")
	tr.expect(threeOutputs())
}

func TestChangedPreloadRunsAgain(t *testing.T) {
	tr := newTrial(t, "cat {preload}/f", map[string]string{"a": ""})
	tr.Preload = tr.dir + "/db"
	for _, step := range [][2]string{{"1", "1 run"}, {"1", "1 reused"}, {"2", "1 run"}} {
		tr.write("db/f", step[0])
		tr.run(exit.OK, step[1])
		tr.expect(map[string]string{"a.out": step[0]})
	}
	tr.Preload, tr.Overwrite = tr.dir+"/mistyped", true
	tr.run(exit.Refused)
	tr.expect(map[string]string{"a.out": "2"})
}

func TestOverwriteRemovesOnlyOurOwn(t *testing.T) {
	tr := finished(t)
	tr.write("out/notes.out", "mine")
	tr.write("out/d/f", "mine")
	tr.Command, tr.Inputs.Paths = "printf new", []string{tr.dir + "/in/a"}
	tr.run(exit.Refused, "printf new", "--overwrite")
	tr.Overwrite = true
	tr.run(exit.OK, "1 run")
	tr.expect(map[string]string{"a.out": "new", "notes.out": "mine", "d/f": "mine"})
}

func TestOverwriteSparesOnlyARequeuedJobsOwnWork(t *testing.T) {
	tr := finished(t)
	tr.Overwrite = true
	for _, step := range [][3]string{{"7", "0", "3 run"}, {"7", "1", "3 reused"}, {"8", "1", "3 run"}, {"8", "2", "3 reused"}} {
		t.Setenv("SLURM_JOB_ID", step[0])
		t.Setenv("SLURM_RESTART_COUNT", step[1])
		tr.run(exit.OK, step[2])
	}
}

func TestAdviceOnOverwrite(t *testing.T) {
	const advice = "resume without --overwrite"
	tr := finished(t)
	tr.Overwrite = true

	// Until the old outputs are gone, the advice would have them reused.
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := Run(ctx, tr.Options); exit.Status(err) != exit.Stopped || strings.Contains(err.Error(), advice) {
		t.Errorf("stopped at the start: got %v", err)
	}
	tr.write("in/c", "")
	tr.run(exit.Failed, "2 run", advice)
}

func TestEarlierOutputsAreRefusedAsInputs(t *testing.T) {
	tr := finished(t)
	tr.Overwrite = true
	for _, name := range []string{"a.out", "a/f"} {
		tr.Inputs.Paths = []string{filepath.Join(tr.Output, name)}
		tr.run(exit.Refused, "both an input and an earlier output")
		tr.expect(threeOutputs())
	}
}

func TestAnInputWhoseLabelGrowsHasOneOutput(t *testing.T) {
	tr := newTrial(t, "cat {in}", map[string]string{"x/p": "X"})
	tr.run(exit.OK)
	tr.expect(map[string]string{"p.out": "X"})
	tr.write("in/y/p", "Y")
	tr.run(exit.OK)
	tr.expect(map[string]string{"x/p.out": "X", "y/p.out": "Y"})
}

func TestADamagedLedgerCostsOnlyWhatItLost(t *testing.T) {
	// Nothing shows whose the outputs of a lost label are, so they are renamed.
	lost := map[string][]string{"1 run, 2 reused, 0": {"b"}, "3 run, 0 reused": {"a", "b", "c"}, "3 run, 0 reused, 0": {"a", "b", "c"}}
	for want, damage := range map[string]func(ledger string) string{
		"1 run, 2 reused": func(l string) string { return l[:len(l)-20] },
		"1 run, 2 reused, 0": func(l string) string {
			return strings.ReplaceAll(l, `"label":"b"`, `"label":"a"`)
		},
		"0 run, 3 reused":    func(l string) string { return "\x00\x00" + l },
		"3 run, 0 reused":    func(l string) string { return l[:strings.Index(l, "\n")+1] },
		"3 run, 0 reused, 0": func(string) string { return "" },
	} {
		tr := finished(t)
		text, err := os.ReadFile(filepath.Join(tr.Output, ledgerFile))
		tr.must(err)
		tr.write("out/"+ledgerFile, damage(string(text)))
		tr.run(exit.OK, want)
		outputs := threeOutputs()
		for _, label := range lost[want] {
			outputs[label+".out.earlier"], outputs[label+".earlier/f"] = outputs[label+".out"], outputs[label+"/f"]
		}
		tr.expect(outputs)
	}
}

func TestWithoutItsLedgerAFolderLosesNothing(t *testing.T) {
	tr := finished(t)
	tr.must(os.RemoveAll(tr.Output + "/" + stateDir))
	tr.write("in/d", "D")
	tr.write("out/d.out", "mine")
	tr.write("out/d/f", "mine")
	want := outputsOf(map[string]string{"a": "A", "b": "B", "c": "C", "d": "mine"})
	for _, tr.Overwrite = range []bool{false, true} {
		tr.run(exit.Refused, "ledger is missing", "copy .tasks")
		tr.expect(want)
	}
}

func TestAScriptFromAnotherFolderIsRefused(t *testing.T) {
	tr := newTrial(t, `sh "{cwd}/count.sh" {in}`, map[string]string{"a": "A"})
	tr.write("one/count.sh", "echo 1")
	tr.write("two/count.sh", "echo 2")
	t.Chdir(tr.dir + "/one")
	tr.run(exit.OK)
	t.Chdir(tr.dir + "/two")
	tr.write("in/b", "B")
	tr.run(exit.Refused, "the count.sh in "+tr.dir+"/one")
	tr.expect(map[string]string{"a.out": "1\n"})
}

func TestALaterLedgerIsRefused(t *testing.T) {
	tr := finished(t)
	tr.write("out/"+ledgerFile, string(appendLine(nil, header{Version: ledgerVersion + 1})))
	tr.run(exit.Refused, "later release")
	tr.expect(threeOutputs())
}

// The fixture is a folder as release 1.0 left it, with the task c failed. Never regenerate it.
func TestVersion1FolderResumes(t *testing.T) {
	tr := newTrial(t, copyCommand, map[string]string{"a": "A", "b": "B", "c": "C"})
	tr.must(os.CopyFS(tr.Output, os.DirFS("testdata/version1")))
	tr.write("db/f", "db")
	tr.Preload = tr.dir + "/db"
	tr.run(exit.OK, "1 run, 2 reused")
	tr.expect(threeOutputs())
}
