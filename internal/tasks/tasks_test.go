package tasks

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

// A trial is a job on files of the test's own, in dir/in, with outputs in dir/out.
type trial struct {
	Options
	t   *testing.T
	dir string
	log bytes.Buffer
}

func newTrial(t *testing.T, command string, inputs map[string]string) *trial {
	dir := t.TempDir()
	tr := &trial{t: t, dir: dir}
	tr.Options = Options{
		Inputs: input.Request{Paths: []string{dir + "/in"}}, Output: dir + "/out", Command: command,
		Schedule: Queue, ThreadsPerTask: 1,
		Runtime: rank.Options{Ranks: 2, Threads: 1, Scratch: dir + "/scratch", Log: &tr.log},
	}
	for name, text := range inputs {
		tr.write("in/"+name, text)
	}
	return tr
}

func (tr *trial) must(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

func (tr *trial) write(name, text string) {
	tr.t.Helper()
	path := filepath.Join(tr.dir, name)
	tr.must(os.MkdirAll(filepath.Dir(path), 0o777))
	tr.must(os.WriteFile(path, []byte(text), 0o666))
}

// run runs the job, which must end with the status, and print each of the texts.
func (tr *trial) run(status int, texts ...string) {
	tr.t.Helper()
	tr.log.Reset()
	if err := Run(tr.t.Context(), tr.Options); exit.Status(exit.Report(&tr.log, err)) != status {
		tr.t.Fatalf("got %v, want status %d\n%s", err, status, &tr.log)
	}
	for _, text := range texts {
		if !strings.Contains(tr.log.String(), text) {
			tr.t.Fatalf("%q is not in:\n%s", text, &tr.log)
		}
	}
	if left, _ := os.ReadDir(tr.Runtime.Scratch); len(left) > 0 {
		tr.t.Fatalf("scratch still has %v", left)
	}
}

// expect compares all the files in the output folder, but for the job's own.
func (tr *trial) expect(want map[string]string) {
	tr.t.Helper()
	got := map[string]string{}
	tr.must(fs.WalkDir(os.DirFS(tr.Output), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(tr.Output, name))
		got[name] = string(text)
		return err
	}))
	for _, own := range []string{".lock", "settings.json", "run.json", tableFile, ledgerFile} {
		delete(got, own)
	}
	if !maps.Equal(got, want) {
		tr.t.Fatalf("the outputs are %q, want %q", got, want)
	}
}

// table returns the cells of tasks.tsv by label and column.
func (tr *trial) table() map[string]map[string]string {
	tr.t.Helper()
	text, err := os.ReadFile(filepath.Join(tr.Output, tableFile))
	tr.must(err)
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = '\t'
	rows, err := r.ReadAll()
	tr.must(err)
	table := map[string]map[string]string{}
	for _, row := range rows[1:] {
		table[row[0]] = map[string]string{}
		for i, column := range rows[0] {
			table[row[0]][column] = row[i]
		}
	}
	return table
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(text))
	w.Close()
	return b.String()
}

func TestOutputs(t *testing.T) {
	for _, schedule := range []Schedule{Queue, Static} {
		tr := newTrial(t, `test -z "$(ls -A)" && touch litter && sh -c 'cat {in}' && mkdir {out}/d && mv {in} {out}/d/in && printf s > {out}.txt`,
			map[string]string{"a.fa": "A", "-it's $(b).fa.gz": gzipped("B"), "x/p.faa": "X", "y/p.faa": "", "reads.bam": gzipped("R")})
		tr.Schedule = schedule
		tr.run(exit.OK, "5 tasks: 5 run, 0 reused, 0 failed")
		tr.expect(map[string]string{
			"a.out": "A", "a/d/in": "A", "a/a.txt": "s",
			"-it's $(b).out": "B", "-it's $(b)/d/in": "B", "-it's $(b)/_-it_s___b_.txt": "s",
			"x/p.out": "X", "x/p/d/in": "X", "x/p/x_p.txt": "s",
			"y/p.out": "", "y/p/d/in": "", "y/p/y_p.txt": "s",
			"reads.bam.out": gzipped("R"), "reads.bam/d/in": gzipped("R"), "reads.bam/reads.bam.txt": "s",
		})
		if _, err := os.Stat(tr.dir + "/in/a.fa"); err != nil {
			t.Errorf("the command was given the original: %v", err)
		}
		r, err := ReadRecord(tr.Output)
		if err != nil || r.TasksRun != 5 || r.Ranks[0].Tasks == 0 || r.Ranks[1].Tasks == 0 || r.Ranks[1].BusySeconds <= 0 || r.WallSeconds <= 0 {
			t.Errorf("got %+v, %v", r, err)
		}
	}
}

func TestTheRecordHasOnlyThePhasesThatOccurred(t *testing.T) {
	tr := newTrial(t, "cat {in}", map[string]string{"a": "A"})
	check := func(bytesRead int64, want ...record.Phase) {
		t.Helper()
		tr.run(exit.OK)
		r, err := ReadRecord(tr.Output)
		tr.must(err)
		for i, rank := range r.Ranks {
			if got := slices.Sorted(maps.Keys(rank.Phases)); !slices.Equal(got, want) {
				t.Errorf("rank %d has the phases %v, want %v", i, got, want)
			}
		}
		if got := r.Ranks[0].BytesRead + r.Ranks[1].BytesRead; got != bytesRead {
			t.Errorf("%d bytes were read, want %d", got, bytesRead)
		}
	}
	check(1, record.Compare, record.Plan)
	tr.write("db", "four")
	tr.Preload, tr.Overwrite = tr.dir+"/db", true
	check(5, record.Compare, record.Plan, record.Stage)
}

func TestQuiet(t *testing.T) {
	tr := newTrial(t, "cat {in}", map[string]string{"a": "A"})
	tr.Quiet = true
	if tr.run(exit.OK); tr.log.Len() > 0 {
		t.Errorf("it printed %s", &tr.log)
	}
}

func TestScratchOnAnotherFileSystem(t *testing.T) {
	tr := newTrial(t, "cat {in}; cd {out}; mkdir d; cp {in} d/f; chmod +x d/f; ln -s d/f link; mkfifo pipe", map[string]string{"a.fa": "A"})
	scratch, err := os.MkdirTemp("/dev/shm", "allpairs-test")
	if err != nil {
		testbed.Lacks(t, "/dev/shm")
	}
	defer os.RemoveAll(scratch)
	if err := os.Link(tr.dir+"/in/a.fa", scratch+"/a"); err == nil || err.(*os.LinkError).Err != syscall.EXDEV {
		testbed.Lacks(t, "a temporary folder on another file system than /dev/shm")
	}
	tr.Runtime.Scratch = scratch
	tr.run(exit.OK)
	tr.expect(map[string]string{"a.out": "A", "a/d/f": "A", "a/link": "A"})
	if info, err := os.Stat(tr.Output + "/a/d/f"); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("got %v, %v", info, err)
	}
	tr.run(exit.OK, "0 run, 1 reused")
}

func TestLabelsThatCannotBePaths(t *testing.T) {
	tr := newTrial(t, "cat {in}; cp {in} {out}/f", nil)
	labels, list := []string{"../up", "/root", ".tasks", "run.json", "a", "a/f", "a.out", strings.Repeat("x", 300)}, ""
	for i, label := range labels {
		name := "in/" + string(rune('a'+i))
		tr.write(name, label)
		list += filepath.Join(tr.dir, name) + "\t" + label + "\n"
	}
	tr.write("list", list)
	tr.Inputs = input.Request{List: tr.dir + "/list"}
	tr.run(exit.OK)
	want := map[string]string{}
	for _, label := range labels {
		output := tr.table()[label]["output"]
		want[output], want[strings.TrimSuffix(output, ".out")+"/f"] = label, label
	}
	if len(want) != 2*len(labels) {
		t.Fatalf("labels share outputs: %q", want)
	}
	tr.expect(want)
	tr.run(exit.OK, "0 run, 8 reused")
}

func TestFailuresLeaveNoOutputAndAreRetriedElsewhere(t *testing.T) {
	tr := newTrial(t, "echo part; echo part > {out}/f; . {in}", map[string]string{
		"good.fa": "", "bad.fa": "echo oops >&2; exit 3", "cut.fa.gz": gzipped("true")[:15],
	})
	tr.Retries, tr.Runtime.SeparateHosts = 1, true
	// Each rank has a scratch folder of its own, so this succeeds only on a second one.
	tr.write("in/moves.fa", `mine=$(dirname "$(dirname "$PWD")"); seen=`+tr.dir+`/seen; test -e $seen || echo "$mine" > $seen; test "$(cat $seen)" != "$mine"`)
	tr.run(exit.Failed, "2 of 4 tasks failed", "exit status 3; stderr: oops", "truncated")
	tr.expect(map[string]string{"good.out": "part\n", "good/f": "part\n", "moves.out": "part\n", "moves/f": "part\n"})
	for label, want := range map[string]string{"good": "done 1", "moves": "done 2", "bad": "failed 2", "cut": "failed 2"} {
		if row := tr.table()[label]; row["status"]+" "+row["attempts"] != want || row["host"] == "" || row["seconds"] == "" {
			t.Errorf("%s: got %v, want %s", label, row, want)
		}
	}
	tr.run(exit.Failed, "0 run, 2 reused, 2 failed")
	tr.write("in/bad.fa", "")
	tr.write("in/cut.fa.gz", gzipped(""))
	tr.run(exit.OK, "2 run, 2 reused, 0 failed")
}

func TestTimeout(t *testing.T) {
	tr := newTrial(t, "echo part; sleep 600", map[string]string{"a": ""})
	tr.Timeout, tr.Retries, tr.Runtime.Ranks = 100*time.Millisecond, 2, 1
	tr.run(exit.Failed, "timed out after 100ms")
	tr.expect(nil)
	if got := tr.table()["a"]["attempts"]; got != "3" {
		t.Errorf("it had %s attempts", got)
	}
}

func TestPreloadIsCopiedOncePerHost(t *testing.T) {
	for separate, want := range map[bool]int{false: 1, true: 2} {
		tr := newTrial(t, "test $(cat {preload}/f) = db && echo {preload}", map[string]string{"a": "", "b": ""})
		tr.write("db/f", "db")
		tr.Preload, tr.Runtime.SeparateHosts = tr.dir+"/db", separate
		tr.run(exit.OK)
		copies := map[string]bool{}
		for _, name := range []string{"a.out", "b.out"} {
			text, _ := os.ReadFile(filepath.Join(tr.Output, name))
			copies[string(text)] = strings.HasPrefix(string(text), tr.Runtime.Scratch)
		}
		for path, local := range copies {
			if len(copies) != want || !local {
				t.Errorf("separate hosts %v: %d copies, one at %s", separate, len(copies), path)
			}
		}
	}
}

func TestOnePreloadedFileGoesByEitherName(t *testing.T) {
	for _, command := range []string{"sh -c 'cat {preload}'", `cat "{preload}"/'my model'`} {
		tr := newTrial(t, command, map[string]string{"a": ""})
		tr.write("my model.gz", gzipped("M"))
		tr.Preload = tr.dir + "/my model.gz"
		tr.run(exit.OK)
		tr.expect(map[string]string{"a.out": "M"})
	}
}

func TestThreadsPerTask(t *testing.T) {
	t.Setenv("OMP_NUM_THREADS", "")
	os.Unsetenv("OMP_NUM_THREADS")
	tr := newTrial(t, "", map[string]string{"a": "", "b": "", "c": ""})
	tr.Command = "cd " + tr.dir + " && mkdir busy && sleep 0.05 && rmdir busy && printf {threads},$OMP_NUM_THREADS"
	tr.ThreadsPerTask = 2
	tr.run(exit.OK)
	tr.expect(map[string]string{"a.out": "2,2", "b.out": "2,2", "c.out": "2,2"})
}

func TestRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*trial){
		"--preload PATH":    func(tr *trial) { tr.Command = "ls {preload}" },
		"{a} means nothing": func(tr *trial) { tr.Command = "cat {a}" },
		"queue or static":   func(tr *trial) { tr.Schedule = "fair" },
		"no such file":      func(tr *trial) { tr.Preload = tr.dir + "/none" },
		"--skip-bad":        func(tr *trial) { tr.Inputs.Paths = append(tr.Inputs.Paths, tr.dir+"/none") },
		"in the way":        func(tr *trial) { tr.Overwrite = true; tr.write("out/a/mine", "") },
		"allpairs run": func(tr *trial) {
			tr.write("out/settings.json", `{"allpairs_folder": 1, "settings": {"kernel": "cvtree"}}`)
		},
	} {
		tr := newTrial(t, "touch {out}/f", map[string]string{"a": ""})
		spoil(tr)
		tr.run(exit.Refused, want)
	}
}

func TestSkipBad(t *testing.T) {
	tr := newTrial(t, "cat {in}", map[string]string{"a": "A"})
	tr.Inputs.Paths, tr.SkipBad = append(tr.Inputs.Paths, tr.dir+"/none"), true
	tr.run(exit.OK, "continuing, though 1 input")
	if r, err := ReadRecord(tr.Output); err != nil || r.TasksRun != 1 || len(r.Skipped) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestARelativePathGetsAHint(t *testing.T) {
	tr := newTrial(t, "sh ./script {in}", map[string]string{"a": "A"})
	tr.write("script", `cat "$1"`)
	t.Chdir(tr.dir)
	tr.run(exit.Failed, "write {cwd}/script")
	tr.Command, tr.Overwrite = "sh {cwd}/script {in}", true
	tr.run(exit.OK)
	tr.expect(map[string]string{"a.out": "A"})
}
