package spmd

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// An announcement tells every rank what became of a file.
type announcement struct {
	File int
	Bad  string // the cause, if it cannot be used
	Size int64  // of its item
	Hash string

	Kind                        string
	Records, Letters, Ambiguous int64
	Self                        []float64 // at most one: gob would lose a pointer to zero
}

func (a *announcement) describe(m method, item Item) error {
	facts, err := m.describe(item)
	a.Kind, a.Records, a.Letters, a.Ambiguous = facts.Kind, facts.Records, facts.Letters, facts.Ambiguous
	if facts.Self != nil {
		a.Self = []float64{*facts.Self}
	}
	return err
}

// A roster follows what is known of a pass's files. Every rank hears the same
// announcements in the same order, so all rosters agree.
type roster struct {
	files fileList
	bad   map[int]string
	kinds map[string]int // how many of the files that are known have each
}

func newRoster(files fileList) *roster {
	r := &roster{files: files, bad: map[int]string{}, kinds: map[string]int{}}
	for _, f := range files {
		if f.Hash != "" {
			r.kinds[f.Kind]++
		}
	}
	return r
}

// hear takes in an announcement. Facts are wanted only of the files as they
// are, and not of a replicate.
func (r *roster) hear(a announcement, wantFacts bool) error {
	f := &r.files[a.File]
	switch {
	case a.Hash != "" && f.Hash != "" && a.Hash != f.Hash:
		return exit.Refuse(fmt.Errorf("%s does not hold what it did when last read, though its size and times are the same; see that all hosts have the same file, then touch it and run again", badfiles.ShowPath(f.Path)))
	case a.Bad != "":
		r.bad[a.File] = a.Bad
	case wantFacts:
		if f.Hash != "" {
			r.kinds[f.Kind]--
		}
		r.kinds[a.Kind]++
		f.Hash, f.Kind, f.Records, f.Letters, f.Ambiguous = a.Hash, a.Kind, a.Records, a.Letters, a.Ambiguous
		if f.HasSelf = a.Self != nil; f.HasSelf {
			f.Self = a.Self[0]
		}
	}
	return nil
}

// onlyKind returns the kind of the files so far, if they have exactly one.
func (r *roster) onlyKind() (kind string, ok bool) {
	for k, files := range r.kinds {
		if files > 0 && ok {
			return "", false
		} else if files > 0 {
			kind, ok = k, true
		}
	}
	return kind, ok
}

// close settles the kind of the files, once all are known, and marks any of
// another kind as bad.
func (r *roster) close() (kind string) {
	kind = commonestKind(r.files, r.bad)
	for i, f := range r.files {
		if _, bad := r.bad[i]; !bad && f.Kind != kind {
			r.bad[i] = fmt.Sprintf("is %s, but %s %s; one job compares files of one kind",
				f.Kind, english.Plural(r.kinds[kind], "other file is", "other files are"), kind)
		}
	}
	return kind
}

// commonestKind goes by the known files that are not bad. The first wins a tie.
func commonestKind(files fileList, bad map[int]string) (kind string) {
	count := map[string]int{}
	var order []string
	for i, f := range files {
		if _, isBad := bad[i]; f.Hash != "" && !isBad {
			if count[f.Kind]++; count[f.Kind] == 1 {
				order = append(order, f.Kind)
			}
		}
	}
	if order == nil {
		return ""
	}
	return slices.MaxFunc(order, func(a, b string) int { return count[a] - count[b] })
}

func (r *roster) problems() (all []input.Problem) {
	for _, i := range slices.Sorted(maps.Keys(r.bad)) {
		all = append(all, input.Problem{Path: r.files[i].Path, Cause: r.bad[i]})
	}
	return all
}

func (r *roster) good() (files fileList) {
	for i, f := range r.files {
		if _, bad := r.bad[i]; !bad {
			files = append(files, f)
		}
	}
	return files
}
