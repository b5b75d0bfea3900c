package spmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"allpairs/internal/engine/identity"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// A listing is what rank 0 finds out for everyone before any work.
type listing struct {
	Run      string // names this run's journals
	Dir      string // the output folder, as an absolute path
	Files    fileList
	Problems []input.Problem
	Warnings []string
}

func (j *job) list() (l listing, err error) {
	if l.Dir, err = filepath.Abs(j.Output); err != nil {
		return l, err
	}
	requests := []input.Request{{Paths: j.Inputs, List: j.List, ListDir: j.ListDir}}
	if j.Against != nil {
		requests = append(requests, input.Request{Paths: j.Against})
	}
	now := time.Now()
	for side, r := range requests {
		r.Extensions, r.Exclude = j.methods[0].Extensions, j.Output
		found, err := input.Find(r)
		if err != nil {
			return l, err
		}
		for _, f := range found.Files {
			l.Files = append(l.Files, identity.New(f, len(l.Files), side > 0, now))
		}
		l.Problems, l.Warnings = append(l.Problems, found.Problems...), append(l.Warnings, found.Warnings...)
	}
	return l, j.enough(l.Files, l.Problems)
}

// enough refuses files that make no pair, and names the bad ones that were lost.
func (j *job) enough(files fileList, lost []input.Problem) error {
	var err error
	switch queries := files.queries(); {
	case j.Against == nil && len(files) < 2:
		err = fmt.Errorf("comparing takes two files or more, and there is %s", []string{"none", "only one"}[len(files)])
	case j.Against != nil && (queries == 0 || queries == len(files)):
		err = errors.New("--against takes at least one query and one reference")
	}
	if err != nil && len(lost) > 0 {
		err = fmt.Errorf("%s\nWithout them, %w", badfiles.Describe(lost), err)
	}
	return exit.Refuse(err)
}

// A fileList holds a job's files: the queries, and then any references.
type fileList []identity.File

func (files fileList) queries() int {
	if i := slices.IndexFunc(files, func(f identity.File) bool { return f.Reference }); i >= 0 {
		return i
	}
	return len(files)
}

func (files fileList) rectangular() bool { return files[len(files)-1].Reference }

// work is every pair that the matrix needs.
func (files fileList) work() placement.Work {
	if q := files.queries(); q < len(files) {
		return placement.Rectangle(q, len(files)-q)
	}
	return placement.Triangle(len(files))
}

func (files fileList) weights() []int64 {
	weights := make([]int64, len(files))
	for i := range files {
		weights[i] = files[i].Source().Weight()
	}
	return weights
}

func layout(m method, files fileList) matrix.Layout {
	l := matrix.Layout{Symmetric: !m.Ordered && !files.rectangular(), KeepTiny: !m.TenDecimals}
	for _, f := range files {
		if f.Reference {
			l.Cols = append(l.Cols, f.Label)
		} else {
			l.Rows = append(l.Rows, f.Label)
		}
	}
	return l
}
