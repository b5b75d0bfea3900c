// Package download fetches inputs to scratch with a command of the user's, such as
// curl or rclone, which holds any credentials.
//
// With input.Request.Download set, a list may hold URLs and remote names. Such a
// File IsRemote. Its Path and Label are safe to show and to save, and a later run
// knows it by Remote.Identity, as it has no size or times. Remote.URL may go to
// other ranks, and nowhere else. No error from this package holds a secret.
//
//	request.Download = options.Enabled()
//	found, err := input.Find(request)
//	d, err := download.New(rt, options)   // on every rank
//	c, err := d.Fetch(ctx, file, dir, "") // on any goroutine; c.Path is in dir
//
// Fetch has made all its attempts when it returns a *Failure. The file or the
// network may be to blame for that, and Reaches tells which. Any other error is
// the host's fault, or the cause of ctx, and should end the job.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/plaintext"
	"allpairs/internal/sys/remote"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// The wait before a retry doubles from the first to the longest.
const firstWait, longestWait = time.Second, time.Minute

// A Downloader runs one rank's downloads. It is safe for concurrent use.
type Downloader struct {
	options  Options
	template *shell.Template
	runner   *shell.Runner
	hostDir  string // the same for all ranks of the host
	slots    slots
	servers  servers
	sleep    func(context.Context, time.Duration) error
}

// New returns a rank's Downloader, or nil if the options are not Enabled. It is collective.
func New(rt *rank.Runtime, o Options) (*Downloader, error) {
	if !o.Enabled() {
		return nil, nil
	}
	scratch, err := rank.AllGather(rt, record.Plan, rt.Scratch)
	if err != nil {
		return nil, err
	}
	d, err := newDownloader(o, filepath.Join(scratch[rt.HostRanks()[0]], "downloads"))
	return d, rt.Agree(err)
}

func newDownloader(o Options, hostDir string) (*Downloader, error) {
	template, err := o.template()
	if err != nil {
		return nil, err
	}
	runner, err := shell.NewRunner(1, cmp.Or(o.Timeout, DefaultTimeout))
	if err != nil {
		return nil, err
	}
	d := &Downloader{options: o, template: template, runner: runner, hostDir: hostDir, slots: newSlots(hostDir, o.AtOnce()), sleep: sleep}
	return d, os.MkdirAll(hostDir, 0o777)
}

// AtOnce is how many calls to Fetch it takes to reach the node's limit.
func (d *Downloader) AtOnce() int { return d.options.AtOnce() }

// A Copy is an input that has been downloaded and checked.
type Copy struct {
	Path string // under a name that shell.PlainName leaves alone, with the URL's extensions
	Hash string // as change.Hash gives
	Size int64
}

// A Failure is an input that no attempt could download. Its text gives the cause without the path.
type Failure struct {
	Cause    string // of the last attempt, on one line
	Attempts int
	Changed  bool // the last attempt gave a sound file, but not with the hash that was wanted

	timedOut bool
	began    time.Time // the last attempt
}

func (f *Failure) Error() string {
	return fmt.Sprintf("it could not be downloaded in %s: %s", english.Plural(f.Attempts, "attempt", ""), f.Cause)
}

// Changed refuses an input whose contents are not those that saved values were made from.
func Changed(f input.File) error {
	return exit.Refuse(fmt.Errorf("%s (%s) does not hold what it did when it was last downloaded, by this run or an earlier one\n"+
		"See that the server always gives the same file. To take it as a new input, give it another label in the list; or add --overwrite to start again",
		badfiles.ShowPath(f.Path), f.Label))
}

// Fetch downloads an input into dir, which is a folder on scratch. If hash is not
// empty, only a file with that hash counts. A call that fails leaves nothing behind.
func (d *Downloader) Fetch(ctx context.Context, f input.File, dir, hash string) (Copy, error) {
	for attempt, wait := 1, firstWait; ; attempt, wait = attempt+1, min(2*wait, longestWait) {
		c, err := d.attempt(ctx, f, dir, hash)
		failure, failed := errors.AsType[*Failure](err)
		if !failed {
			return c, err
		}
		if failure.Attempts = attempt; attempt == d.options.attempts() {
			return c, failure
		}
		// The waits differ a little, so that the nodes do not all come back to a busy server at once.
		if err := d.sleep(ctx, wait+rand.N(wait/4)); err != nil {
			return c, err
		}
	}
}

// attempt runs the command in a new folder, so that no tool can resume or append to what an earlier attempt left.
func (d *Downloader) attempt(ctx context.Context, f input.File, dir, hash string) (c Copy, err error) {
	release, err := d.slots.take(ctx)
	if err != nil {
		return c, err
	}
	defer release()
	home, err := os.MkdirTemp(dir, ".download")
	if err != nil {
		return c, hostFault(f, dir, err)
	}
	defer rank.RemoveAll(home)
	name := shell.PlainName(remote.FileName(f.Path))
	out, tmp := filepath.Join(home, "out", name), filepath.Join(home, "tmp")
	if err := cmp.Or(os.Mkdir(filepath.Dir(out), 0o777), os.Mkdir(tmp, 0o777)); err != nil {
		return c, hostFault(f, dir, err)
	}

	began := time.Now()
	var checkErr error
	err = d.runner.Run(ctx, shell.Call{
		Template: d.template, Values: shell.Values{"url": f.Remote.URL, "out": out, "tmp": tmp},
		Accept: func() error {
			c, checkErr = check(ctx, out)
			return checkErr
		},
	})
	failure, failed := errors.AsType[*shell.Failure](err)
	switch {
	case ctx.Err() != nil:
		return Copy{}, context.Cause(ctx)
	case failed && d.ranOutOfSpace(dir, failure):
		return Copy{}, faultWithRemedy(f, errors.New(d.describe(failure, f, out)), makeRoom)
	case failed && !failure.OfHost && !isSystemError(checkErr):
		return Copy{}, &Failure{Cause: d.describe(failure, f, out), timedOut: failure.TimedOut, began: began}
	case failed:
		return Copy{}, hostFault(f, dir, errors.New(d.describe(failure, f, out)))
	case err != nil:
		return Copy{}, hostFault(f, dir, err)
	}
	d.servers.succeeded(f)
	if hash != "" && c.Hash != hash {
		return Copy{}, &Failure{Cause: "it does not hold what it did when it was last downloaded", Changed: true, began: began}
	}
	c.Path = filepath.Join(dir, name)
	return c, os.Rename(out, c.Path)
}

// describe puts a command's failure on one line, without secrets.
func (d *Downloader) describe(failure *shell.Failure, f input.File, out string) string {
	shown := *failure
	for _, word := range d.template.Words() {
		if strings.ContainsAny(word, ":=") { // such as a header, which curl -v prints
			shown.Stderr = strings.ReplaceAll(shown.Stderr, word, "***")
		}
	}
	shown.Stderr = remote.Hide(strings.ReplaceAll(shown.Stderr, out, "{out}"), f.Remote.URL)
	if shown.TimedOut {
		shown.Cause += " (--download-timeout)"
	}
	text := strings.Join(strings.Fields(shown.Error()), " ")
	if textAfterName.MatchString(f.Path) {
		text += "; if the URL ends in a label, put a tab between them, or add a heading such as url,label"
	}
	return plaintext.Encode(text)
}

var textAfterName = regexp.MustCompile(`\.\w+[,; ][^/]+$`)

// Some tools remove their partial file, which makes room again.
var outOfSpace = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded`)

// isFull reports whether a full scratch is the likely cause of a failure.
func isFull(dir, message string) bool {
	free, _, err := stage.Free(dir)
	return err == nil && free < 64<<10 || outOfSpace.MatchString(message)
}

// ranOutOfSpace is isFull for a command. curl has the same words for a full disk
// as for a pipe whose reader has given up, as gunzip does on an error page.
func (d *Downloader) ranOutOfSpace(dir string, failure *shell.Failure) bool {
	return isFull(dir, failure.Stderr) ||
		strings.Contains(failure.Stderr, "Failure writing output to destination") && !strings.Contains(d.options.Command, "|")
}

const makeRoom = "Its scratch is full: choose another with --scratch, use more nodes, or lower --downloads-per-node"

func hostFault(f input.File, dir string, cause error) error {
	if isFull(dir, cause.Error()) {
		return faultWithRemedy(f, cause, makeRoom)
	}
	return faultWithRemedy(f, cause, "See that every host has the programs of --download")
}

func faultWithRemedy(f input.File, cause error, remedy string) error {
	return fmt.Errorf("downloading %s: %w\nThe fault is the machine's, so the file is not skipped. %s, and run again", badfiles.ShowPath(f.Path), cause, remedy)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
