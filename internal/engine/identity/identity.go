// Package identity tells which of a job's files the journals already know.
//
// A file keeps its ID, and so its results, only if its path, size and times
// are as recorded, or if its contents hash as recorded. No two files of a job
// have the same ID.
package identity

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"allpairs/io/input"
	"allpairs/io/journal"
)

// A File is one input of a job. Its Hash is empty until it is known or read.
type File struct {
	journal.File
	Label   string
	Number  int  // its place in the job's listing
	Unsaved bool // no journal has it as it is now
	Racy    bool // it could change again without its times showing it
}

// New returns a file with no ID yet.
func New(f input.File, number int, reference bool, listed time.Time) File {
	changed := time.Unix(0, f.ChangeTime)
	return File{
		File:   journal.File{Path: f.Path, Reference: reference, Size: f.Size, ModTime: f.ModTime, ChangeTime: f.ChangeTime},
		Label:  f.Label,
		Number: number,
		// Some file systems keep times only to the second or two.
		Racy: changed.Nanosecond() == 0 && listed.Sub(changed) < 3*time.Second,
	}
}

// Source is the file as it was listed.
func (f *File) Source() input.File {
	return input.File{Path: f.Path, Label: f.Label, Size: f.Size, ModTime: f.ModTime, ChangeTime: f.ChangeTime}
}

// Record is the file as a journal should have it.
func (f *File) Record() journal.File {
	r := f.File
	if f.Racy {
		r.ChangeTime = 0
	}
	return r
}

// A Matcher gives files their IDs.
type Matcher struct {
	files   []File
	saved   []journal.File
	byName  bool
	claimed map[journal.ID]bool
}

// A key is what a file and a record must share in one round of matching.
type key struct {
	path, hash       string
	size, mod, ctime int64
	reference        bool
}

// Match starts matching, by times. Later records in saved win over earlier
// ones. With byName, results depend on a file's base name as well as its contents.
func Match(files []File, saved []journal.File, byName bool) *Matcher {
	m := &Matcher{files: files, saved: saved, byName: byName, claimed: map[journal.ID]bool{}}
	// A file may be both a query and a reference, and has an ID for each.
	m.match(false, func(f *journal.File) key {
		return key{path: asSaved(f.Path), size: f.Size, mod: f.ModTime, ctime: f.ChangeTime, reference: f.Reference}
	})
	m.match(false, func(f *journal.File) key {
		return key{path: asSaved(f.Path), size: f.Size, mod: f.ModTime, ctime: f.ChangeTime}
	})
	return m
}

// Suspects lists the unmatched files that could be old ones touched, copied or
// moved. They are the only ones worth hashing before the work is planned.
func (m *Matcher) Suspects() (suspects []int) {
	unclaimed := map[key]bool{}
	for _, s := range m.saved {
		if !m.claimed[s.ID] {
			unclaimed[key{path: m.name(&s), size: s.Size}] = true
		}
	}
	for i, f := range m.files {
		if f.ID == 0 && unclaimed[key{path: m.name(&f.File), size: f.Size}] {
			suspects = append(suspects, i)
		}
	}
	return suspects
}

// Finish matches by the suspects' hashes, and gives all other files new IDs.
func (m *Matcher) Finish(hashes map[int]string) {
	for i, hash := range hashes {
		m.files[i].Hash = hash
	}
	m.match(true, func(f *journal.File) key { return key{path: asSaved(f.Path), hash: f.Hash, reference: f.Reference} })
	m.match(true, func(f *journal.File) key { return key{path: m.name(f), hash: f.Hash} })
	for i := range m.files {
		if f := &m.files[i]; f.ID == 0 {
			f.ID, f.Hash, f.Unsaved = journal.ID(rand.Uint64()|1), "", true
		}
	}
}

func (m *Matcher) match(unsaved bool, keyOf func(*journal.File) key) {
	records := map[key][]*journal.File{}
	for i := range slices.Backward(m.saved) {
		if s := &m.saved[i]; !m.claimed[s.ID] {
			records[keyOf(s)] = append(records[keyOf(s)], s)
		}
	}
	for i := range m.files {
		f := &m.files[i]
		if f.ID != 0 {
			continue
		}
		k := keyOf(&f.File)
		for len(records[k]) > 0 && f.ID == 0 {
			s := *records[k][0]
			records[k] = records[k][1:]
			if !m.claimed[s.ID] {
				m.claimed[s.ID] = true
				s.Path, s.Reference, s.ModTime, s.ChangeTime = f.Path, f.Reference, f.ModTime, f.ChangeTime
				f.File, f.Unsaved = s, unsaved
			}
		}
	}
}

func (m *Matcher) name(f *journal.File) string {
	if !m.byName {
		return ""
	}
	return asSaved(filepath.Base(f.Path))
}

// asSaved replaces bytes that are not UTF-8, as the journal's JSON does.
func asSaved(path string) string { return string([]rune(path)) }
