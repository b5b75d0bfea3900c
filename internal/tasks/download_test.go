package tasks

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

// The secrets of a webTrial's URLs.
const password, token = "zqPASSWORDqz", "xjTOKENjx"

// A webTrial is a trial whose inputs are on a server.
type webTrial struct {
	*trial
	server *testbed.Server
}

func newWebTrial(t *testing.T, command string, inputs map[string]string) webTrial {
	tr := newTrial(t, command, inputs)
	tr.Inputs = input.Request{List: tr.dir + "/list"}
	tr.Download = download.Options{Command: testbed.Curl(t), Retries: new(0)}
	return webTrial{tr, testbed.Serve(t, tr.dir+"/in")}
}

// list writes the list, in which @ stands for the server, and ? for a query with a token.
func (tr webTrial) list(lines ...string) {
	server := strings.Replace(tr.server.URL, "//", "//me:"+password+"@", 1) + "/"
	tr.write("list", strings.NewReplacer("@", server, "?", "?key="+token).Replace(strings.Join(lines, "\n")))
}

func (tr webTrial) expectRequests(want map[string]int) {
	tr.t.Helper()
	if got := tr.server.TakeRequests(); !maps.Equal(got, want) {
		tr.t.Fatalf("the requests were %v, want %v", got, want)
	}
}

// expectNoSecrets searches the log, and every name and byte in the output folder.
func (tr webTrial) expectNoSecrets() {
	tr.t.Helper()
	written := tr.log.String()
	tr.must(filepath.WalkDir(tr.Output, func(path string, e fs.DirEntry, err error) error {
		if written += path; err != nil || e.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		written += string(text)
		return err
	}))
	if strings.Contains(written, password) || strings.Contains(written, token) {
		tr.t.Fatalf("a secret is in:\n%s", written)
	}
}

func TestDownloadsAndLocalFilesGiveTheSameOutputs(t *testing.T) {
	for _, schedule := range []Schedule{Queue, Static} {
		tr := newWebTrial(t, "basename {in}; cat {in}", map[string]string{"a.fa": "A", "b.fa.gz": gzipped("B"), "c$(d).fa": "C", "local.fa": "L"})
		tr.Schedule = schedule
		tr.list("@a.fa?", "@b.fa.gz?\tbee", "@c$(d).fa", "in/local.fa")
		tr.run(exit.OK, "4 run")
		tr.expect(map[string]string{"a.out": "a.fa\nA", "bee.out": "b.fa\nB", "c$(d).out": "c__d_.fa\nC", "local.out": "local.fa\nL"})
		tr.expectRequests(map[string]int{"a.fa": 1, "b.fa.gz": 1, "c$(d).fa": 1})
		tr.expectNoSecrets()
		if got := tr.table()["a"]["input"]; got != tr.server.URL+"/a.fa" {
			t.Errorf("the input is %q", got)
		}
	}
}

func TestAFailedDownloadFailsItsTaskAlone(t *testing.T) {
	replies := map[string]testbed.Reply{"whole": testbed.Whole, "busy": testbed.Fail, "lost": testbed.NotFound, "cut": testbed.Cut, "half": testbed.CutUnseen, "page": testbed.ErrorPage}
	for _, tool := range []string{"curl", "rclone"} {
		t.Run(tool, func(t *testing.T) {
			tr := newWebTrial(t, "cat {in}", nil)
			entry := "@NAME.gz?"
			if tr.Download.Command += " -v"; tool == "rclone" {
				entry, tr.Download.Command = "web,user_agent="+token+":NAME.gz", tr.server.Rclone(t)
			}
			var lines []string
			outputs, requests := map[string]string{}, map[string]int{}
			for name, reply := range replies {
				tr.write("in/"+name+".gz", gzipped(name))
				tr.server.Script(name+".gz", reply)
				lines, outputs[name+".out"], requests[name+".gz"] = append(lines, strings.Replace(entry, "NAME", name, 1)), name, 1
			}
			tr.list(lines...)
			tr.run(exit.Failed, "1 run, 0 reused, 5 failed", "could not be downloaded")
			tr.expect(map[string]string{"whole.out": "whole"})
			tr.expectNoSecrets()

			for name := range requests {
				tr.server.Script(name, testbed.Whole)
			}
			tr.server.TakeRequests()
			tr.run(exit.OK, "5 run, 1 reused")
			tr.expect(outputs)
			delete(requests, "whole.gz")
			tr.expectRequests(requests)
		})
	}
}

func TestAStalledDownloadTimesOut(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", map[string]string{"a": "AA"})
	tr.Download.Timeout = 100 * time.Millisecond
	tr.server.Script("a", testbed.Stall)
	tr.list("@a?")
	tr.run(exit.Failed, "--download-timeout")
	tr.expect(nil)
}

func TestAMissingDownloadToolEndsTheJob(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", nil)
	tr.Download.Command = "no-such-tool {url} {out}"
	tr.list("@a?")
	tr.run(exit.Failed, "every host has the programs of --download")
	tr.expectNoSecrets()
}

func TestADownloadOverlapsATaskInTheOnlySlot(t *testing.T) {
	tr := newWebTrial(t, "", map[string]string{"a": "A", "b": "B", "c": "C"})
	tr.Runtime.Ranks, tr.Timeout, tr.Download.Timeout = 1, time.Minute, time.Minute
	// Task a cannot end before b has been downloaded, and that cannot begin before a has. No two may run at once.
	await := "cd " + tr.dir + "; await() { until test -e $1; do sleep 0.01; done; }; "
	tr.Download.Command = await + "case {url} in */b) await running-a; touch fetched-b; esac; " + tr.Download.Command
	tr.Command = await + "mkdir slot && touch running-{label} && await fetched-b && cat {in} && rmdir slot"
	tr.list("@a", "@b", "@c")
	tr.run(exit.OK)
	tr.expect(map[string]string{"a.out": "A", "b.out": "B", "c.out": "C"})
}

func TestADownloadIsKnownByItsLabelOrItsWholeURL(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", map[string]string{"a": "A", "b": "B", "c": "C"})
	tr.list("@a?1\tlabelled", "@b?1", "@c?1")
	tr.run(exit.OK, "3 run")
	tr.server.TakeRequests()

	tr.write("in/b", "new")
	tr.list("@a?2\tlabelled", "@b?2", "@c?1")
	tr.run(exit.OK, "1 run, 2 reused")
	tr.expectRequests(map[string]int{"b": 2}) // to see that it has changed, and for its task

	// A URL that differs only in its query is another input, and not the old one under a new label.
	tr.list("@a?3\tother")
	tr.run(exit.OK, "1 run")
	tr.expect(map[string]string{"labelled.out": "A", "other.out": "A", "b.out": "new", "c.out": "C"})
	tr.expectNoSecrets()

	tr.list("in/c")
	tr.run(exit.OK, "1 reused") // by its hash

	tr.list("@x/a?", "@y/a?")
	tr.run(exit.Refused, "label")
	tr.expectNoSecrets()
}

func TestAStoredLedgerKnowsItsDownloads(t *testing.T) {
	tr := newTrial(t, "cat {in}", nil)
	tr.must(os.CopyFS(tr.Output, os.DirFS("testdata/downloads")))
	tr.write("list", "web:a?key=1\nweb:b?key=2\tlabelled\n")
	tr.Inputs, tr.Download.Command = input.Request{List: tr.dir + "/list"}, "false {url} {out}"
	tr.run(exit.OK, "0 run, 2 reused")
}

func TestARetryMustDownloadTheSameContents(t *testing.T) {
	tr := newWebTrial(t, "", map[string]string{"same": "S", "other": "O"})
	tr.Command, tr.Retries = "! mkdir "+tr.dir+"/tried-{label} && cat {in}", 3
	tr.server.Script("other", testbed.Different)
	tr.list("@same?", "@other?")
	tr.run(exit.Failed, "two downloads had different contents")
	tr.expect(map[string]string{"same.out": "S"})
	tr.expectRequests(map[string]int{"same": 2, "other": 2})
}

func TestCopiesThatDownloadDifferentContentsFailTheirTask(t *testing.T) {
	d := withSecondCopy(t, 1)
	d.noteStart(0, startNotice{Hash: "one"})
	d.noteStart(1, startNotice{Hash: "another"})
	expectOrders(t, d, "0:end0 1:end0")
	d.receive(0, result{Hash: "one"})
	d.receive(1, result{Aborted: true})
	expectOrders(t, d, "0:shutdown 1:shutdown")
	if got := d.tasks[0]; got.Done != nil || !strings.Contains(got.failure, "different contents") {
		t.Errorf("got %+v", got)
	}
}

func TestDownloadsAreAssignedAheadOnceEverySlotHasATask(t *testing.T) {
	remote := task{file: input.File{Remote: input.Remote{URL: "web:a"}}}
	tasks := []task{{file: input.File{Size: 1}}, remote, remote, remote, {file: input.File{Size: 9}}}
	cluster := rank.Cluster{Hosts: [][]int{{0}, {1}}, Members: make([]rank.Member, 2)}
	d := newDispatcher(tasks, "", Options{Schedule: Queue, Speculate: true}, cluster, []int{1, 1})
	expectOrders(t, d, "0:4 1:1 0:2 1:3") // a download counts as the mean of the local files

	// The wait for a slot does not make a task overdue once it runs.
	d.setTime(10 * time.Second)
	d.receive(0, result{Task: 4, Seconds: 10})
	d.noteStart(0, startNotice{Task: 2, Waited: 10 * time.Second})
	d.receive(1, result{Task: 1, Seconds: 5})
	d.receive(1, result{Task: 3, Seconds: 5})
	expectOrders(t, d, "1:0")
	d.receive(1, result{Task: 0, Seconds: 1})
	expectOrders(t, d, "")
	d.setTime(20 * time.Second)
	expectOrders(t, d, "1:2")
}

func TestALabelWithANewAddressIsReported(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", map[string]string{"a": "A", "b": "B"})
	tr.list("@a?1\tx")
	tr.run(exit.OK, "1 run")
	tr.list("@a?2\tx")
	if tr.run(exit.OK, "1 reused"); strings.Contains(tr.log.String(), "warning") {
		t.Errorf("signing a URL again gave: %s", &tr.log)
	}
	tr.list("@b?3\tx")
	tr.run(exit.OK, "1 reused", `"x.out" was made from `+tr.server.URL+"/a, and not from "+tr.server.URL+"/b")
	tr.expectNoSecrets()

	tr.must(os.Remove(tr.Output + "/x.out"))
	tr.run(exit.OK, "1 run")
	tr.expect(map[string]string{"x.out": "B"})
}

func TestAHashSignInAnObjectsNameHidesNoExtension(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", map[string]string{"1#7.fq.gz": gzipped("A"), "1#8.fq.gz": gzipped("B")})
	tr.Download.Command = tr.server.Rclone(t)
	tr.list("web:1#7.fq.gz", "web:1#8.fq.gz")
	tr.run(exit.OK, "2 run")
	tr.expect(map[string]string{"1#7.fq.out": "A", "1#8.fq.out": "B"})
}

func TestAURLToPreloadIsRefusedAndNotShown(t *testing.T) {
	o := Options{Output: "out", Command: "true", Schedule: Queue, Preload: "https://host/db.tar?key=" + token}
	if err := o.Check(); exit.Status(err) != exit.Refused || strings.Contains(err.Error(), token) {
		t.Errorf("got %v", err)
	}
}

func TestSigningAURLAgainLosesNoOutputs(t *testing.T) {
	tr := newWebTrial(t, "cat {in}", map[string]string{"a": "A", "b": "B"})
	tr.list("@a?1", "@b?1")
	tr.run(exit.OK, "2 run")

	tr.server.Script("b", testbed.Fail)
	tr.list("@a?2", "@b?2\tb")
	tr.run(exit.Failed, "Nothing was removed")
	tr.expect(map[string]string{"a.out": "A", "b.out": "B"})
	tr.expectNoSecrets()

	tr.server.Script("b", testbed.Whole)
	tr.server.TakeRequests()
	tr.run(exit.OK, "0 run, 2 reused")
	tr.run(exit.OK, "0 run, 2 reused")
	tr.expectRequests(map[string]int{"a": 1, "b": 1})
}
