package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"allpairs/internal/test/testbed"
)

// A webJob compares the proteomes of a server. Each URL has a password, a query and a fragment.
type webJob struct {
	*testing.T
	*testbed.Server
	files, list, out string
	hosts            int // under Open MPI, or 0 for a lone rank
}

// The secrets of a webJob all hold this, so that a part of one is found too.
const urlSecret = "Zq7x"

func newWebJob(t *testing.T, files, hosts int) webJob {
	dir := testbed.Proteomes(t, files, 3000)
	j := webJob{t, testbed.Serve(t, dir), dir, filepath.Join(t.TempDir(), "urls.txt"), filepath.Join(t.TempDir(), "out"), hosts}
	j.listFirst(files, "1", false)
	return j
}

func aloneAndOnHosts(t *testing.T, files int, test func(j webJob)) {
	for name, hosts := range map[string]int{"alone": 0, "hosts": 3} {
		t.Run(name, func(t *testing.T) { test(newWebJob(t, files, hosts)) })
	}
}

func (j webJob) listFirst(files int, signature string, labelled bool) {
	var list strings.Builder
	for i := 1; i <= files; i++ {
		fmt.Fprintf(&list, "http://me:pw%%2F%s@%s/s%d.faa?sig=%s%%2B%[1]s#%[1]s", urlSecret, strings.TrimPrefix(j.URL, "http://"), i, signature)
		if labelled {
			fmt.Fprintf(&list, "\ts%d", i)
		}
		list.WriteString("\n")
	}
	writeText(j.T, j.list, list.String())
}

func (j webJob) command(args ...string) *exec.Cmd {
	args = append([]string{"run", "--list", j.list, "-o", j.out}, args...)
	if !slices.Contains(args, "--download") {
		args = append(args, "--download", testbed.Curl(j))
	}
	if j.hosts == 0 {
		return testbed.Allpairs(j, args...)
	}
	return testbed.MPIRun(j, testbed.OpenMPI, j.hosts, testbed.Binary(j), append(args, "--separate-hosts")...)
}

// run checks the job's status and message, and that no secret is in anything that it wrote.
func (j webJob) run(status int, text string, args ...string) {
	j.Helper()
	r := testbed.Run(j, j.command(args...))
	if r.Status != status || !strings.Contains(r.Stderr, text) {
		j.Fatalf("%q: want status %d and %q, got %d:\n%s", args, status, text, r.Status, r.Stderr)
	}
	written := map[string]string{"the messages": r.Stdout + r.Stderr}
	if _, err := os.Stat(j.out); err == nil {
		maps.Copy(written, folderContents(j.T, j.out))
	}
	for name, contents := range written {
		if strings.Contains(name+contents, urlSecret) {
			j.Errorf("%q: a secret is in %s:\n%.2000s", args, name, contents)
		}
	}
}

// wantRequests checks the most requests for any file since it was last called.
func (j webJob) wantRequests(most int) {
	j.Helper()
	requests := j.TakeRequests()
	if slices.Max(append(slices.Collect(maps.Values(requests)), 0)) != most {
		j.Errorf("want at most %d requests for a file, and that many for one; got %v", most, requests)
	}
}

func (j webJob) wantLocalMatrix(args ...string) {
	j.Helper()
	if readText(j, j.out, "matrix.tsv") != readText(j, runInto(j.T, j.TempDir(), append(args, j.files)...), "matrix.tsv") {
		j.Error("the matrix is not that of the local files")
	}
}

func TestDownloadsGiveTheLocalMatrixAndResume(t *testing.T) {
	aloneAndOnHosts(t, 6, func(j webJob) {
		j.listFirst(5, "1", true)
		j.Script("s2.faa", testbed.Cut, testbed.Whole)
		j.run(0, "10 pairs computed")
		j.wantRequests(2)

		j.listFirst(5, "signed-again", true)
		j.run(0, "0 pairs computed and 10 reused")
		j.wantRequests(0)

		j.listFirst(6, "1", true)
		j.run(0, "5 pairs computed and 10 reused")
		j.wantLocalMatrix()
	})
}

func TestDownloadsReachTheirLimitOnOneRank(t *testing.T) {
	j := newWebJob(t, 9, 0)
	j.HoldUntil(5)
	j.run(0, "", "--downloads-per-node", "5", "--threads", "1")
	if _, peak := j.Open(); peak != 5 {
		t.Errorf("%d downloads ran at once", peak)
	}
}

func TestDownloadsAreRecordedWithTheirSizesAndNoCommand(t *testing.T) {
	j := newWebJob(t, 2, 0)
	for range 2 { // the second run has the sizes from the journal
		j.run(0, "", "--download", testbed.Curl(t)+" -H 'Authorization: Bearer "+urlSecret+"'")
		if in := readRecord(t, j.out).Inputs[0]; in.Path != j.URL+"/s1.faa" || in.Bytes != int64(len(readText(t, j.files, "s1.faa"))) {
			t.Errorf("run.json has %+v", in)
		}
	}
}

func TestDownloadsOnlyWhatTheMissingPairsNeed(t *testing.T) {
	j := newWebJob(t, 4, 0)
	references := testbed.Proteomes(t, 2, 2000)
	j.listFirst(3, "1", false)
	j.run(0, "6 pairs computed", "--against", references)
	j.TakeRequests()
	j.listFirst(4, "1", false)
	j.run(0, "2 pairs computed", "--against", references)
	if got := j.TakeRequests(); !maps.Equal(got, map[string]int{"s4.faa": 1}) {
		t.Errorf("requests: %v", got)
	}
	j.listFirst(4, "2", false) // with no labels, these are other inputs
	j.run(0, "8 pairs computed", "--against", references)
}

func TestDownloadsAreNotRepeated(t *testing.T) {
	aloneAndOnHosts(t, 5, func(j webJob) {
		j.run(0, "-k auto chose", "-k", "auto", "--sample", "2")
		before := *readRecord(j.T, j.out).Estimate
		j.TakeRequests()
		j.run(0, "typical error", "-k", "auto", "--sample", "2", "--similarity")
		j.wantRequests(0)
		if before.TypicalError *= 2; *readRecord(j.T, j.out).Estimate != before || before.Pairs == 0 {
			j.Errorf("the error of the similarities is %+v, want %+v", readRecord(j.T, j.out).Estimate, before)
		}
	})
	j := newWebJob(t, 5, 0)
	for _, args := range [][]string{{"-k", "3,4", "--bootstrap", "2"}, {"-k", "auto"}} {
		j.run(0, "", append(args, "--ranks", "3", "--overwrite")...)
		j.wantRequests(1)
	}
	j.hosts = 2
	j.run(0, "", "-k", "3,4", "--bootstrap", "2", "--exchange", "off", "--overwrite")
	j.wantRequests(2)
}

func TestDownloadsStandInForLostJournals(t *testing.T) {
	j := newWebJob(t, 3, 0)
	j.run(0, "")
	os.RemoveAll(filepath.Join(j.out, "journal"))
	j.listFirst(2, "1", false)
	j.run(2, "no journal holds")
	j.TakeRequests()
	j.listFirst(3, "1", false)
	j.run(0, "3 pairs computed")
	j.wantRequests(1)
}

func TestDownloadThatHasChangedIsNeverMixedIn(t *testing.T) {
	aloneAndOnHosts(t, 4, func(j webJob) {
		j.listFirst(3, "1", true)
		j.run(0, "")
		writeText(j.T, j.files+"/s2.faa", readText(j, j.files, "s2.faa")+">new\nMKVLAAGIWW\n")
		j.listFirst(4, "1", true)
		j.run(2, "(s2) does not hold what it did", "--download-retries", "0", "--skip-bad")
		j.run(0, "6 pairs computed", "--overwrite")
		j.wantLocalMatrix()
	})
	j := newWebJob(t, 4, 3)
	for i := range 4 {
		j.Script(fmt.Sprintf("s%d.faa", i+1), testbed.Different)
	}
	j.run(2, "always gives the same file", "--exchange", "off")
}

func TestDownloadFailuresAreTheFilesOrTheHosts(t *testing.T) {
	aloneAndOnHosts(t, 4, func(j webJob) {
		once := []string{"--download-retries", "0", "--skip-bad"}
		j.run(1, "no-such-tool: command not found", "--download", "no-such-tool {url} {out}", "--skip-bad")

		// This tool quotes its URL whole, decoded, and in part.
		j.run(1, "not skipped", append(once, "--download", `u={url}; echo "$u ${u//%2F//} ${u##*%2B}" {out} >&2; false`)...)

		j.Script("s3.faa", testbed.NotFound)
		j.run(2, "--skip-bad", once[:2]...)
		j.run(0, "/s3.faa: it could not be downloaded in 1 attempt: exit status 22", once...)
		if run := readRecord(j.T, j.out); len(run.Inputs) != 3 || len(run.Skipped) != 1 {
			j.Errorf("inputs %v, skipped %v", run.Inputs, run.Skipped)
		}
		j.Script("s3.faa", testbed.Whole)
		j.run(0, "3 pairs computed and 3 reused", once...)
	})
}

func TestDownloadThatStallsOverlapsTheWorkAndStopsOnASignal(t *testing.T) {
	j := newWebJob(t, 4, 0)
	scratch := t.TempDir()
	j.Script("s4.faa", testbed.Stall)
	job := j.command("--ranks", "2", "--scratch", scratch, "--exec", "cat {a} {b} | wc -c")
	job.Env = append(job.Environ(), "ALLPAIRS_CHECKPOINT=20ms")
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	testbed.Await(t, "a saved pair during the stall", func() bool { return j.Requests("s4.faa") == 1 && savedPairs(t, j.out) > 0 })
	job.Process.Signal(syscall.SIGTERM)
	if job.Wait(); job.ProcessState.ExitCode() != 75 || filesIn(t, scratch) != nil {
		t.Errorf("%v, and scratch holds %v", job.ProcessState, filesIn(t, scratch))
	}
	testbed.Await(t, "curl's end", func() bool { open, _ := j.Open(); return open == 0 })
	j.Script("s4.faa", testbed.Whole)
	j.run(0, "", "--exec", "cat {a} {b} | wc -c")
	j.wantLocalMatrix("--exec", "cat {a} {b} | wc -c")
}

func TestDownloadsWithRcloneAndLocalFiles(t *testing.T) {
	j := newWebJob(t, 3, 2)
	writeText(t, j.files+"/s1.faa.gz", gzipText(readText(t, j.files, "s1.faa")))
	writeText(t, j.list, "web:s1.faa.gz\n"+j.files+"/s2.faa\nweb:s3.faa\n")
	j.Script("s1.faa.gz", testbed.CutUnseen, testbed.Whole)
	j.run(0, "", "--download", j.Rclone(t))
	os.Remove(j.files + "/s1.faa.gz")
	j.wantLocalMatrix()
}

func TestDownloadsInAStoredJournalAreKnownAgain(t *testing.T) {
	j := newWebJob(t, 2, 0)
	if err := os.CopyFS(j.out, os.DirFS("testdata/downloads")); err != nil {
		t.Fatal(err)
	}
	writeText(t, j.list, "store:s1.faa?sig=new\tfirst\nstore:s2.faa?sig=1\nstore:s3.faa\n")
	j.run(0, "0 pairs computed and 3 reused", "-k", "3", "--download", "false {url} {out}")
}

func TestDownloadsThatFillScratch(t *testing.T) {
	j := newWebJob(t, 3, 0)
	writeText(t, j.files+"/s3.faa", strings.Repeat(readText(t, j.files, "s3.faa"), 1000))
	r := onSmallDisk(t, `"$0" run --list "$1" -o "$2" --download "$3" --scratch "$DISK" --skip-bad || echo "status $?" >&2`, j.list, j.out, testbed.Curl(t))
	if !strings.Contains(r.Stderr, "--scratch") || !strings.Contains(r.Stderr, "status 1") {
		t.Errorf("got:\n%s", r.Stderr)
	}
}

func TestDownloadsInPlanAndSlurmAndRefusals(t *testing.T) {
	j := newWebJob(t, 4, 0)
	url, _, _ := strings.Cut(readText(t, j.list), "\n")
	job := []string{"--list", j.list, "--download", testbed.Curl(t), "-o", j.out}
	for _, c := range []struct {
		status int
		text   string
		args   []string
	}{
		{0, "taken to be 5.0 MB", append([]string{"plan", "--nodes", "2", "-k", "auto"}, job...)},
		{0, "the mean of the local files", append([]string{"plan", "--nodes", "2", writeText(t, t.TempDir()+"/local.faa", readText(t, j.files, "s1.faa"))}, job...)},
		{0, "taken to be 5.0 MB", append([]string{"slurm", "--cpus", "2", "--", "run"}, job...)},
		{2, "--download", []string{"run", "--list", j.list, "-o", j.out}},
		{2, "--download", []string{"plan", "--list", j.list, "--nodes", "2"}},
		{2, "--list", []string{"slurm", "--mem", "1G", "--", "run", url, "-o", j.out}},
		{2, "--list", append([]string{"run", "--against", url}, job...)},
		{2, "--list", append([]string{"run", "store,key=" + urlSecret + ":a.faa"}, job...)},
		{2, "--per-record", append([]string{"run", "--per-record"}, job...)},
		{2, "{out}", []string{"run", "--list", j.list, "-o", j.out, "--download", "curl {url}"}},
		{2, "need --download", []string{"run", j.files, "-o", j.out, "--download-retries", "1"}},
	} {
		if r := wantMessage(t, c.status, c.text, c.args...); strings.Contains(r.Stdout+r.Stderr, urlSecret) {
			t.Errorf("%q shows a secret:\n%s%s", c.args, r.Stdout, r.Stderr)
		}
	}
	j.wantRequests(0)
}

func TestDownloadLabelGivenToAnotherURLIsWarnedOf(t *testing.T) {
	j := newWebJob(t, 3, 0)
	j.listFirst(2, "1", true)
	j.run(0, "")
	writeText(t, j.list, strings.Replace(readText(t, j.list), "/s2.faa", "/s3.faa", 1))
	j.run(0, `"s2" was made from `+j.URL+"/s2.faa, and not from "+j.URL+"/s3.faa")
}
