package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/sys/exit"
)

// An Outcome tells every rank what became of a file that one of them staged.
type Outcome struct {
	File   int
	Bad    string  // the cause, if it cannot be used
	Size   int64   // of its item
	Slices []int64 // the sizes of the item's slices, if it is cut
	Hash   string
	Facts  engine.Facts

	FileSize int64 // as stored, which a listing does not know of a download

	// Replaced says that the path no longer led to the file as it was listed.
	Replaced bool
}

// fileStatus holds what the ranks have found out about the files.
type fileStatus struct {
	catalog   catalog.Catalog // with its own copy of the files, which it fills in
	bad       map[int]string  // the causes, by file
	kinds     map[string]int  // how many of the files that have been read are of each
	kind      string          // the job's, once the files are accepted
	heardFrom map[int]string  // by file: the host of its first outcome
	unsaved   []int           // files that the journals may lack
}

func newFileStatus(c catalog.Catalog) fileStatus {
	c.Files = slices.Clone(c.Files)
	s := fileStatus{catalog: c, bad: map[int]string{}, kinds: map[string]int{}, heardFrom: map[int]string{}}
	for i, f := range c.Files {
		if f.Hash != "" {
			s.kinds[f.Kind]++
			s.unsaved = append(s.unsaved, i)
		}
	}
	return s
}

// hear takes in an outcome. The facts of a resampled file are not the file's.
func (s *fileStatus) hear(host string, o Outcome, resampled bool) error {
	f := &s.catalog.Files[o.File]
	first, heard := s.heardFrom[o.File]
	if !heard {
		s.heardFrom[o.File] = host
	}
	switch {
	case heard && o.Bad != "" && !s.isBad(o.File):
		return mounts.BadOnOneHost(f.Path, o.Bad, host, first)
	case heard && o.Bad == "" && s.isBad(o.File):
		return mounts.BadOnOneHost(f.Path, s.bad[o.File], first, host)
	case o.Hash != "" && f.Hash != "" && o.Hash != f.Hash:
		return f.Inconsistent()
	case o.Bad != "":
		s.bad[o.File] = o.Bad
	case !resampled:
		if f.Hash != "" {
			s.kinds[f.Kind]--
		}
		s.kinds[o.Facts.Kind]++
		*f, s.unsaved = o.Describe(*f), append(s.unsaved, o.File)
	}
	return nil
}

// badOnOneHost describes a file that was accepted, and that a host then could not prepare.
func (s *fileStatus) badOnOneHost(host string, o Outcome) error {
	return fmt.Errorf("on %s, %s: %s; run the same command again", host, badfiles.ShowPath(s.catalog.Files[o.File].Path), o.Bad)
}

func (s *fileStatus) isBad(file int) bool { return s.bad[file] != "" }

func (s *fileStatus) good() catalog.Catalog { return s.catalog.Without(s.bad) }

// onlyKind returns the kind of the files so far, if they have exactly one.
func (s *fileStatus) onlyKind() (kind string, ok bool) {
	for k, files := range s.kinds {
		if files > 0 && ok {
			return "", false
		} else if files > 0 {
			kind, ok = k, true
		}
	}
	return kind, ok
}

// willBeRefused reports whether the bad files so far are enough to fail the job.
func (s *fileStatus) willBeRefused(c Config) bool {
	return len(s.catalog.Skipped)+len(s.bad) > 0 && !c.SkipBad || len(s.bad) > 0 && c.Replicate > 0
}

// accept fails the job or drops the bad files, once every file is prepared.
func (s *fileStatus) accept(c Config) (*catalog.Catalog, error) {
	s.kind = s.good().Kind()
	paths := map[string][]string{} // by kind
	for i, f := range s.catalog.Files {
		if s.isBad(i) {
			continue
		}
		if paths[f.Kind] = append(paths[f.Kind], f.Path); f.Kind != s.kind {
			s.bad[i] = fmt.Sprintf("is %s, but %s %s; one job compares files of one kind",
				f.Kind, english.Plural(s.kinds[s.kind], "other file is", "other files are"), s.kind)
		}
	}
	good := s.good()
	if c.Replicate > 0 && len(s.bad) > 0 {
		return nil, exit.Refuse(fmt.Errorf("in replicate %d, %s\nLeave them out, or do without resampling",
			c.Replicate, badfiles.Describe(good.Skipped[len(s.catalog.Skipped):])))
	}
	if err := good.CheckEnough(); err != nil {
		return nil, err
	}
	if s.willBeRefused(c) {
		remedy := cmp.Or(badfiles.ChooseKind(paths), badfiles.RemoveOrSkip(len(good.Skipped)))
		return nil, exit.Refuse(fmt.Errorf("%s\n%s", badfiles.Describe(good.Skipped), remedy))
	}
	return &good, nil
}

// takeUnsaved returns the files of a kind that are newly known, each only once.
func (s *fileStatus) takeUnsaved(kind string) (files []catalog.File) {
	for _, i := range s.unsaved {
		if f := &s.catalog.Files[i]; f.Unsaved && f.Kind == kind {
			f.Unsaved = false
			files = append(files, *f)
		}
	}
	s.unsaved = nil
	return files
}
