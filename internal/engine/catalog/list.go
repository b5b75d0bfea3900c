package catalog

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/index"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/journal"
)

// Inputs says where a job's files are, and which can be refused as soon as they are listed.
type Inputs struct {
	Requests  []input.Request // one, or the queries and the references
	SkipBad   bool
	PerRecord bool
	Unpaired  bool    // see Catalog
	Checker   Checker // nil if the kernel is none
}

// A Checker is a kernel that knows something of a file before it prepares it.
type Checker interface {
	// CheckSize returns the cause if a file of so many bytes, as stored, cannot be used.
	CheckSize(bytes int64) error

	// ExplainAlone returns what to do about a job's only file. It is never nil.
	ExplainAlone(path string) error
}

// A SequenceReader is a kernel that reads the formats of package seqfile, and so
// can take a file's records one by one.
type SequenceReader interface {
	// OtherExtensions is for the field of that name in input.Request.
	OtherExtensions() []string
}

// Finder returns the function that lists a job's inputs.
func Finder(ctx context.Context, perRecord bool) func(input.Request) (input.Listing, error) {
	return func(r input.Request) (input.Listing, error) {
		found, err := index.Find(r)
		if err == nil && perRecord {
			found, err = records.Split(ctx, found)
		}
		if err == nil {
			found.Files, err = index.DropRepeats(ctx, found.Files)
		}
		return found, err
	}
}

// List has rank 0 find and label the inputs. It reads no input of a job that has
// pairs, except to list its records, and refuses more files than a rank has the memory for.
func List(ctx context.Context, rt *rank.Runtime, in Inputs) (Catalog, error) {
	tooLarge := false // known only to rank 0
	c, err := rank.FromRoot(ctx, rt, record.Plan, func(ctx context.Context) (c Catalog, err error) {
		if c, tooLarge, err = find(ctx, in); exit.HasStatus(err) {
			return c, err
		}
		return c, exit.Refuse(err)
	})
	if err != nil {
		return c, err
	}
	for _, warning := range c.Warnings {
		rt.Warn(warning)
	}
	if err := mounts.CheckListing(ctx, rt, c.Skipped); err != nil {
		return c, err
	}
	if err := rt.OnRoot(ctx, record.Plan, func(context.Context) error { return exit.Refuse(in.check(c, tooLarge)) }); err != nil {
		return c, err
	}
	return c, budget.Check(rt.Self().Host, rt.Self().Memory, len(c.Files))
}

// find also reports whether any file was skipped for its size.
func find(ctx context.Context, in Inputs) (c Catalog, tooLarge bool, err error) {
	c = Catalog{Rectangular: len(in.Requests) > 1, PerRecord: in.PerRecord, Unpaired: in.Unpaired, Listed: time.Now()}
	for side, r := range in.Requests {
		found, err := Finder(ctx, in.PerRecord)(r)
		if err != nil {
			return c, false, err
		}
		c.Skipped, c.Warnings = append(c.Skipped, found.Problems...), append(c.Warnings, found.Warnings...)
		usable, large := WithinLimit(in.Checker, found.Files)
		c.Skipped, tooLarge = append(c.Skipped, large...), tooLarge || large != nil
		for _, f := range usable {
			c.Files = append(c.Files, newFile(f, len(c.Files), side > 0))
		}
	}
	return c, tooLarge, nil
}

// check refuses a listing that is not worth planning.
func (in Inputs) check(c Catalog, tooLarge bool) error {
	err := c.CheckEnough()
	switch {
	case err != nil && len(c.Files) == 1 && len(c.Skipped) == 0 && !c.Rectangular:
		return in.explainAlone(err, c.Files[0].Source())
	case err == nil && tooLarge && !in.SkipBad:
		// Other bad files wait until all are prepared, but the rest of these may be nearly as large.
		return badfiles.Refusal(c.Skipped)
	}
	return err
}

// WithinLimit separates the files that a job can use from those that are too
// large for its kernel. With a nil checker, none is.
func WithinLimit(checker Checker, files []input.File) (usable []input.File, tooLarge []input.Problem) {
	if checker == nil {
		return files, nil
	}
	for _, f := range files {
		if err := checker.CheckSize(f.Size); err != nil {
			tooLarge = append(tooLarge, records.Problem(f, err.Error()))
		} else {
			usable = append(usable, f)
		}
	}
	return usable, tooLarge
}

// explainAlone adds the name of the only file to err, and why it might have been taken for several.
func (in Inputs) explainAlone(err error, f input.File) error {
	path := f.Path
	var cause error
	switch extension := strings.ToLower(filepath.Ext(input.UnpackedName(path))); {
	case slices.Contains([]string{".zip", ".tar", ".tgz", ".tbz2", ".txz", ".7z"}, extension):
		cause = errors.New("it is an archive; unpack it, and give the folder")
	case in.Checker != nil && !in.PerRecord && !f.IsRemote():
		cause = in.Checker.ExplainAlone(path)
	default:
		return fmt.Errorf("%w:\n  %s", err, badfiles.ShowPath(path))
	}
	return fmt.Errorf("%w:\n  %s: %v", err, badfiles.ShowPath(path), cause)
}

func newFile(f input.File, number int, reference bool) File {
	saved := journal.File{Path: f.Path, Reference: reference, Size: f.Size, ModTime: f.ModTime, ChangeTime: f.ChangeTime, Inode: f.Inode, Identity: f.Remote.Identity}
	return File{File: saved, Label: f.Label, Part: f.Record, Indexed: f.Indexed, URL: f.Remote.URL, Number: number}
}
