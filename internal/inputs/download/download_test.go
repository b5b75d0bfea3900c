package download

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"allpairs/internal/inputs/change"
	"allpairs/internal/sys/remote"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

func remoteFile(url string) input.File {
	return input.File{Path: remote.Safe(url), Remote: input.Remote{URL: url, Identity: url}}
}

// serveTwo serves a.faa.gz, whose path it returns, and b.faa.
func serveTwo(t *testing.T) (s *testbed.Server, packed string) {
	dir := testbed.Proteomes(t, 2, 2000)
	text, err := os.ReadFile(dir + "/s1.faa")
	var stored bytes.Buffer
	w := gzip.NewWriter(&stored)
	w.Write(text)
	if err := errors.Join(err, w.Close(), os.WriteFile(dir+"/a.faa.gz", stored.Bytes(), 0o666), os.Rename(dir+"/s2.faa", dir+"/b.faa")); err != nil {
		t.Fatal(err)
	}
	return testbed.Serve(t, dir), dir + "/a.faa.gz"
}

// withoutWaits returns a downloader that only notes its waits between attempts.
func withoutWaits(t *testing.T, o Options, hostDir string) (*Downloader, *[]time.Duration) {
	d, err := newDownloader(o, hostDir)
	if err != nil {
		t.Fatal(err)
	}
	waits := new([]time.Duration)
	d.sleep = func(_ context.Context, wait time.Duration) error {
		*waits = append(*waits, wait)
		return nil
	}
	return d, waits
}

func TestBadRepliesAreRetriedAfterGrowingWaits(t *testing.T) {
	s, packed := serveTwo(t)
	info, _ := os.Stat(packed)
	want, _ := change.Hash(t.Context(), input.File{Path: packed, Size: info.Size(), ModTime: info.ModTime().UnixNano()}, "", nil)
	for _, c := range []struct{ command, url string }{
		{testbed.Curl(t), s.URL + "/a.faa.gz"},
		{strings.Replace(testbed.Curl(t), "-o {out}", ">> {out}", 1), s.URL + "/a.faa.gz"}, // would append to a partial file
		{s.Rclone(t), "web:a.faa.gz"},
	} {
		s.Script("a.faa.gz", testbed.Fail, testbed.Cut, testbed.CutUnseen, testbed.Empty, testbed.ErrorPage, testbed.Whole)
		d, waits := withoutWaits(t, Options{Command: c.command, Retries: new(5)}, t.TempDir())
		dir := t.TempDir()
		got, err := d.Fetch(t.Context(), remoteFile(c.url), dir, "")
		if err != nil || got != (Copy{dir + "/a.faa.gz", want, info.Size()}) || s.TakeRequests()["a.faa.gz"] != 6 {
			t.Fatalf("%s: %+v, %v", c.command, got, err)
		}
		for i, wait := range *waits {
			if least := time.Second << i; wait < least || wait >= 2*least {
				t.Errorf("the waits are %v", *waits)
			}
		}
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("%s left %v", c.command, left)
		}
	}
}

func TestWhatDoesNotCountAsADownload(t *testing.T) {
	for command, want := range map[string]string{
		": {url} {out}":                          "wrote no file",
		": {url}; mkdir {out}":                   "copyto",
		": {url}; echo | gzip > {out}; exit 3":   "exit status 3",
		"(echo {url}; false) | gzip > {out}":     "exit status 1",
		"(echo {url} | gzip; echo junk) > {out}": "the gzip data is",
	} {
		d, _ := withoutWaits(t, Options{Command: command, Retries: new(1)}, t.TempDir())
		_, err := d.Fetch(t.Context(), remoteFile("store:a.gz"), t.TempDir(), "")
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Attempts != 2 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", command, want, err)
		}
	}
}

func TestALabelAfterACommaIsExplained(t *testing.T) {
	d, _ := withoutWaits(t, Options{Command: "false {url} {out}", Retries: new(0)}, t.TempDir())
	for url, want := range map[string]bool{"store:a.faa,first": true, "store:a,b.faa": false} {
		if _, err := d.Fetch(t.Context(), remoteFile(url), t.TempDir(), ""); strings.Contains(fmt.Sprint(err), "put a tab") != want {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestATimeOutEndsTheCommandsChildren(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	var pid int
	// On a busy machine, the time may run out before the child has started.
	for timeout := 100 * time.Millisecond; pid == 0; timeout *= 2 {
		d, _ := withoutWaits(t, Options{Command: ": {url} {out}; sleep 999 & echo $! > " + pidFile + "; wait", Timeout: timeout, Retries: new(0)}, t.TempDir())
		if _, err := d.Fetch(t.Context(), remoteFile("store:a"), t.TempDir(), ""); !strings.Contains(fmt.Sprint(err), "timed out") {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(pidFile)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	}
	testbed.Await(t, "the child's end", func() bool { return testbed.Exited(pid) })
}

func TestAURLIsNeverShellSyntax(t *testing.T) {
	t.Chdir(t.TempDir())
	const url = "store:a b/$(touch x)`touch x`';touch x;\" * \\/-n $HOME.faa"
	for _, hole := range []string{`{url}`, `"{url}"`, `'{url}'`} {
		d, _ := withoutWaits(t, Options{Command: "printf %s " + hole + " > {out}"}, t.TempDir())
		c, err := d.Fetch(t.Context(), remoteFile(url), t.TempDir(), "")
		got, _ := os.ReadFile(c.Path)
		if made, _ := os.ReadDir("."); err != nil || string(got) != url || len(made) > 0 || filepath.Base(c.Path) != "_-n__HOME.faa" {
			t.Errorf("%s: got %q in %s, made %v, and %v", hole, got, c.Path, made, err)
		}
	}
}

func TestTheRanksOfAHostShareItsLimit(t *testing.T) {
	const limit = 3
	for _, ranks := range []int{1, 5} {
		// A download makes a folder that no other may have, and waits until all such folders have been in use at once.
		t.Chdir(t.TempDir())
		command := `for i in 1 2 3 over; do mkdir $i && break; done; [ $i != over ] || exit 1
			until [ -e full ]; do if [ -d 1 -a -d 2 -a -d 3 ]; then touch full; fi; sleep 0.02; done
			sleep 0.05; rmdir $i; echo {url} > {out}`
		hostDir := t.TempDir()
		var running sync.WaitGroup
		for range ranks {
			d, _ := withoutWaits(t, Options{Command: command, PerNode: limit, Retries: new(0)}, hostDir)
			for range 10 / ranks {
				running.Go(func() {
					if _, err := d.Fetch(t.Context(), remoteFile("store:a"), t.TempDir(), ""); err != nil {
						t.Errorf("on %d ranks: %v", ranks, err)
					}
				})
			}
		}
		running.Wait()
	}
}

func TestAFileIsBlamedOnlyIfOthersCanBeDownloaded(t *testing.T) {
	s, _ := serveTwo(t)
	missing, good := remoteFile(s.URL+"/missing.faa"), remoteFile(s.URL+"/b.faa")
	d, _ := withoutWaits(t, Options{Command: testbed.Curl(t), Retries: new(0)}, t.TempDir())
	store := Store{d, slices.Values([]input.File{missing, good})}
	if r, err := store.Take(t.Context(), missing, ""); err != nil || r.Failure == nil || !r.Reached {
		t.Errorf("with the server up: %+v, %v", r, err)
	}
	s.Script("b.faa", testbed.Fail) // an earlier success is no proof
	if r, err := store.Take(t.Context(), missing, ""); err != nil || r.Failure == nil || r.Reached {
		t.Errorf("with the server down: %+v, %v", r, err)
	}
}

func TestAHostKeepsOneCopyForItsRanks(t *testing.T) {
	s, _ := serveTwo(t)
	f, hostDir := remoteFile(s.URL+"/b.faa"), t.TempDir()
	var store Store
	var running sync.WaitGroup
	for range 4 {
		store.Downloader, _ = withoutWaits(t, Options{Command: testbed.Curl(t)}, hostDir)
		rank := store
		running.Go(func() {
			if r, err := rank.Keep(t.Context(), f, ""); err != nil || r.Size == 0 {
				t.Errorf("%+v, %v", r, err)
			}
		})
	}
	running.Wait()
	r, err := store.Take(t.Context(), f, "")
	if _, absent := os.Stat(r.Path); err != nil || absent != nil || store.Has(f) || s.Requests("b.faa") != 1 {
		t.Errorf("%+v, %v, %v, after %d requests", r, err, absent, s.Requests("b.faa"))
	}
}

func TestHideCommand(t *testing.T) {
	got := HideCommand([]string{"run", "--download", "curl TOKEN", "-download=curl TOKEN", "--download-retries", "2"})
	if want := "run --download (not recorded) -download=(not recorded) --download-retries 2"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAWebPageDoesNotCountAsData(t *testing.T) {
	const denied = `<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>`
	for _, c := range []struct {
		name, write string
		counts      bool
	}{
		{"a.faa", `printf '\r\n<!DOCTYPE html>'`, false},
		{"a.FASTQ", "echo '" + denied + "'", false},
		{"a.tsv.gz", "echo '<html>' | gzip", false},
		{"a.faa", "echo '>a <html>'", true},
		{"a.html", "echo '<html>'", true},
		{"a.xml.gz", "echo '" + denied + "' | gzip", true},
		{"page", "echo '<html>'", true},
	} {
		d, _ := withoutWaits(t, Options{Command: ": {url}; " + c.write + " > {out}", Retries: new(1)}, t.TempDir())
		_, err := d.Fetch(t.Context(), remoteFile("store:"+c.name), t.TempDir(), "")
		if c.counts && err != nil || !c.counts && !strings.Contains(fmt.Sprint(err), "2 attempts: the reply was HTML or XML") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAClosedPipeIsNotAFullDisk(t *testing.T) {
	const curl = ": {url} {out}; (echo 'curl: (23) Failure writing output to destination' >&2; exit 23)"
	for command, full := range map[string]bool{curl: true, curl + " | false": false} {
		d, _ := withoutWaits(t, Options{Command: command, Retries: new(0)}, t.TempDir())
		_, err := d.Fetch(t.Context(), remoteFile("store:a"), t.TempDir(), "")
		if _, ofFile := errors.AsType[*Failure](err); ofFile == full || strings.Contains(fmt.Sprint(err), "scratch is full") != full {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestAURLAsAnArgumentIsRefusedAndNotShown(t *testing.T) {
	for _, url := range []string{"https://me:12/SECRET@host/a", "https://host/a?SECRET", ":s3,key=a/SECRET:b/a"} {
		if err := CheckArguments("a:b.faa", url); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
