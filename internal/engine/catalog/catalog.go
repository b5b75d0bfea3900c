// Package catalog lists the inputs of a job, and recognises those that earlier
// runs have results for.
package catalog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/inputs/download"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank/budget"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/journal"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// A Catalog is the files of a job. All ranks have the same one, and nothing
// changes it: a stage that learns more returns a new catalog. Plans name a file
// by its position in Files.
type Catalog struct {
	Files       []File // the queries, and then any references
	Rectangular bool   // the job has --against
	PerRecord   bool   // each of Files is one record of a file
	Unpaired    bool   // the job makes no pairs among its files
	Skipped     []input.Problem
	Warnings    []string
	Listed      time.Time
}

// A File is one input. Its Hash is empty until it has been recognised or read.
type File struct {
	journal.File
	Label   string
	Part    input.Record // with --per-record
	Indexed input.Indexed
	URL     string // of a download; it may hold secrets, so Path is what to show
	Number  int    // its position in the first listing, which skipping files does not change
	Unsaved bool   // no journal has it as it is now
}

// Source is the file as it was listed.
func (f *File) Source() input.File {
	return input.File{
		Path: f.Path, Label: f.Label, Size: f.Size, ModTime: f.ModTime, ChangeTime: f.ChangeTime, Inode: f.Inode,
		Record: f.Part, Indexed: f.Indexed, Remote: input.Remote{URL: f.URL, Identity: f.Identity},
	}
}

// Inconsistent refuses a file that has been read with another hash than it had.
func (f *File) Inconsistent() error {
	if f.Source().IsRemote() {
		return download.Changed(f.Source())
	}
	return exit.Refuse(fmt.Errorf("%s does not hold what it did when last read, though its size and times are the same; see that all hosts have the same file, then touch it and run again", badfiles.ShowPath(f.Path)))
}

// Record is the file as a journal should have it.
func (f *File) Record(listed time.Time) journal.File {
	r := f.File
	r.ChangeTime = change.StampOf(f.Source()).ToSave(listed).ChangeTime
	if f.Source().IsRecord() {
		r.ChangeTime = 0 // the file's times say nothing of which record this is
	}
	return r
}

// Queries is the number of the matrix's rows.
func (c Catalog) Queries() int {
	if i := slices.IndexFunc(c.Files, func(f File) bool { return f.Reference }); i >= 0 {
		return i
	}
	return len(c.Files)
}

// Work is every pair that the matrix needs.
func (c Catalog) Work() placement.Work {
	if q := c.Queries(); c.Rectangular {
		return placement.Rectangle(q, len(c.Files)-q)
	}
	return placement.Triangle(len(c.Files))
}

// Weights estimates the size of each file once it is decompressed.
func (c Catalog) Weights() []int64 { return download.Weights(c.Sources) }

// HasDownloads reports whether any input is remote.
func (c Catalog) HasDownloads() bool {
	return slices.ContainsFunc(c.Files, func(f File) bool { return f.URL != "" })
}

// Demand is engine.Demand for these files. It is unknown if their sizes are.
func (c Catalog) Demand(shares int, kernels ...*engine.Kernel) budget.Demand {
	if c.HasDownloads() {
		return budget.Demand{}
	}
	return engine.Demand(kernels, c.Sources, shares)
}

// Layout describes the matrix that a kernel makes of these files.
func (c Catalog) Layout(k *engine.Kernel) matrix.Layout {
	l := matrix.Layout{Symmetric: !k.Ordered && !c.Rectangular, KeepTiny: !k.TenDecimals}
	for _, f := range c.Files {
		if f.Reference {
			l.Cols = append(l.Cols, f.Label)
		} else {
			l.Rows = append(l.Rows, f.Label)
		}
	}
	return l
}

// Kind is the commonest kind among the files that have been read, such as
// "protein". The first wins a tie.
func (c Catalog) Kind() string {
	count := map[string]int{}
	var kinds []string
	for _, f := range c.Files {
		if f.Hash != "" {
			if count[f.Kind]++; count[f.Kind] == 1 {
				kinds = append(kinds, f.Kind)
			}
		}
	}
	if kinds == nil {
		return ""
	}
	return slices.MaxFunc(kinds, func(a, b string) int { return count[a] - count[b] })
}

// Without moves bad files to Skipped. It takes their causes, by position.
func (c Catalog) Without(bad map[int]string) Catalog {
	all := c.Files
	c.Files, c.Skipped = make([]File, 0, len(all)), slices.Clip(c.Skipped)
	for i, f := range all {
		if cause, isBad := bad[i]; isBad {
			c.Skipped = append(c.Skipped, records.Problem(f.Source(), cause))
		} else {
			c.Files = append(c.Files, f)
		}
	}
	return c
}

// Noun is what messages call the inputs.
func (c Catalog) Noun() string {
	if c.PerRecord {
		return "records"
	}
	return "files"
}

// CheckEnough refuses files that make no pair, and names any that were skipped.
func (c Catalog) CheckEnough() error {
	var err error
	switch queries := c.Queries(); {
	case c.Unpaired && len(c.Files) > 0:
	case c.Unpaired:
		err = fmt.Errorf("there are no %s to work on", c.Noun())
	case !c.Rectangular && len(c.Files) < 2:
		err = fmt.Errorf("comparing takes two %s or more, and there is %s", c.Noun(), []string{"none", "only one"}[len(c.Files)])
	case c.Rectangular && (queries == 0 || queries == len(c.Files)):
		err = errors.New("--against takes at least one query and one reference")
	}
	if err != nil && len(c.Skipped) > 0 {
		err = fmt.Errorf("%s\nWithout them, %w", badfiles.Describe(c.Skipped), err)
	}
	return exit.Refuse(err)
}
