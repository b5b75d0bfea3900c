// Package mounts tells a bad file from a host that cannot reach a good one, as
// when a node lacks a mount. --skip-bad may drop the first, and never the second.
package mounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/remote"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// fileFaults are the system's errors that a path can be to blame for.
var fileFaults = []syscall.Errno{
	syscall.ENOENT, syscall.EACCES, syscall.EPERM, syscall.ENOTDIR, syscall.EISDIR,
	syscall.ELOOP, syscall.ENAMETOOLONG, syscall.ENXIO, syscall.ESPIPE, syscall.EINVAL,
}

// IsMachineFault reports whether err comes from storage or the system, as a stale
// NFS handle or a full disk does, and so says nothing about a file.
func IsMachineFault(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && !slices.Contains(fileFaults, errno)
}

// A Failure is a path that one host could not use.
type Failure struct {
	input.Problem
	Host       string
	Unreadable bool // the system refused to read it; otherwise it was not as expected
}

// Classify sorts an error from staging a file. One that may be the file's fault
// becomes a failure, for Check. Any other stays an error, and ends the job.
func Classify(rt *rank.Runtime, path string, err error) (*Failure, error) {
	source, ok := errors.AsType[*stage.SourceError](err)
	switch {
	case !ok:
		return nil, err
	case IsMachineFault(err):
		return nil, rt.OnThisHost(fmt.Errorf("%s: %w\n%s", badfiles.ShowPath(path), source, remedy))
	}
	_, unreadable := errors.AsType[syscall.Errno](err)
	return &Failure{input.Problem{Path: path, Cause: source.Error()}, rt.Self().Host, unreadable}, nil
}

// CheckListing is Check for the paths in which rank 0 found no input.
func CheckListing(ctx context.Context, rt *rank.Runtime, problems []input.Problem) error {
	failures := make([]Failure, len(problems))
	for i, p := range problems {
		failures[i] = Failure{Problem: p, Host: rt.Self().Host}
	}
	return Check(ctx, rt, failures)
}

// Check has every host look at the paths of rank 0's failures. It returns nil
// if the files are to blame: they fail in the same way on all hosts. It is collective.
func Check(ctx context.Context, rt *rank.Runtime, failures []Failure) error {
	type sighting struct {
		Failure
		OnRoot view
	}
	sightings, err := rank.FromRoot(ctx, rt, record.Plan, func(ctx context.Context) (all []sighting, _ error) {
		for i := 0; i < len(failures) && ctx.Err() == nil; i++ {
			if remote.IsName(failures[i].Path) {
				continue // its host has shown that it can download others
			}
			// A pipe belongs to one process, so the others cannot see it.
			if v := look(failures[i].Path); v.Text != pipeOrDevice {
				all = append(all, sighting{failures[i], v})
			}
		}
		return all, context.Cause(ctx)
	})
	if err != nil || sightings == nil {
		return err
	}
	var fault string
	err = rt.OnAll(ctx, record.Plan, func(ctx context.Context) error {
		for i := 0; i < len(sightings) && fault == "" && rt.Rank() == rt.HostRanks()[0] && ctx.Err() == nil; i++ {
			s := sightings[i]
			fault = findFault(s.Failure, look(s.Path), s.OnRoot, rt.Self().Host, rt.Members[0].Host)
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	faults, err := rank.AllGather(rt, record.Plan, fault)
	if first := cmp.Or(faults...); first != "" {
		return fmt.Errorf("%s\n%s", first, remedy)
	}
	return err
}

// findFault describes a host's fault, given what this host and rank 0's see of a
// failure's path. It returns "" if the file may be to blame.
func findFault(f Failure, here, onRoot view, host, rootHost string) string {
	switch path := badfiles.ShowPath(f.Path); {
	case here.MachineFault:
		return fmt.Sprintf("on %s: %s: %s", host, path, here.Text)
	case f.Unreadable && here.Readable:
		return fmt.Sprintf("on %s: %s: %s, though %s can read it now", f.Host, path, f.Cause, host)
	case here != onRoot:
		return fmt.Sprintf("the hosts differ about %s\n  on %s: %s\n  on %s: %s", path, rootHost, onRoot.Text, host, here.Text)
	}
	return ""
}

// BadOnOneHost describes a file that one host could not prepare, and another could.
func BadOnOneHost(path, cause, host, otherHost string) error {
	return fmt.Errorf("on %s: %s: %s\nOn %s the file is good. %s", host, badfiles.ShowPath(path), cause, otherHost, remedy)
}

// remedy ends the message about a host that cannot reach a file.
const remedy = "The fault is the machine's, so the file is not skipped. See that every host has the same programs and mounts, and run the same command again"

// A view is what one host sees at a path.
type view struct {
	Text                   string
	Readable, MachineFault bool
}

const pipeOrDevice = "a pipe or a device"

func look(path string) view {
	text, err := describe(path)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return view{Text: e.Err.Error(), MachineFault: IsMachineFault(err)}
	}
	return view{Text: text, Readable: true}
}

func describe(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return pipeOrDevice, err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if !info.IsDir() {
		return fmt.Sprintf("a file of %s bytes, modified at %s", humanize.Comma(info.Size()), info.ModTime().UTC().Format(time.RFC3339)), nil
	}
	// A mount point with nothing mounted is an empty folder.
	if _, err = file.Readdirnames(1); err == io.EOF {
		return "an empty folder", nil
	}
	return "a folder with files", err
}
