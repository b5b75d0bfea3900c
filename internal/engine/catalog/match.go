package catalog

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/journal"
)

// Identify gives each file the ID that its results are saved under. A file that
// is unchanged since it was saved keeps its ID, and any other gets a new one. No
// two files have the same.
//
// Rank 0 has the saved files, oldest first. With byName, results depend on a
// file's base name as well as its contents.
func Identify(ctx context.Context, rt *rank.Runtime, c Catalog, saved []journal.File, byName bool, hash change.Hasher) (Catalog, error) {
	m := matcher{saved: saved, byName: byName, taken: map[journal.ID]bool{}}
	var unsure []int
	var toHash []input.File
	if rt.IsRoot() {
		m.files = slices.Clone(c.Files)
		m.matchListedHashes()
		m.matchDownloads()
		if warning := m.movedDownloads(); warning != "" {
			rt.Note(warning)
		}
		unsure = m.matchStamps()
		for _, i := range unsure {
			toHash = append(toHash, c.Files[i].Source())
		}
	}
	hashed, err := change.HashAll(ctx, rt, record.Stage, toHash, hash)
	if err != nil {
		return c, err
	}
	for i, file := range unsure {
		m.files[file].Hash = hashed[i].Hash // an unreadable file counts as new, and is reported when it is staged
	}
	m.matchHashes()
	c.Files, err = rank.Broadcast(rt, record.Plan, m.files)
	return c, err
}

// Recall returns the files of a finished job, under the IDs that the saved files
// have for them. One that no journal names gets a new ID.
func Recall(run *record.Run, saved []journal.File, byName bool) Catalog {
	m := matcher{saved: saved, byName: byName, taken: map[journal.ID]bool{}}
	for i, in := range slices.Concat(run.Inputs, run.References) {
		m.files = append(m.files, File{File: journal.File{Path: in.Path, Reference: i >= len(run.Inputs), Size: in.Bytes, Hash: in.Hash}, Label: in.Label})
	}
	m.matchHashes()
	return Catalog{Files: m.files, Rectangular: run.References != nil}
}

// A matcher pairs files with saved records, strictest test first.
type matcher struct {
	files  []File
	saved  []journal.File
	byName bool
	taken  map[journal.ID]bool
}

// A key is what a file and a record must share in one test.
type key struct {
	stamp      change.Stamp
	name, hash string
	identity   string
	reference  bool // a file may be both a query and a reference, and has an ID for each
}

func stampOf(f *journal.File) change.Stamp { return change.StampOf((&File{File: *f}).Source()) }

// hasListedHash reports whether a file came with its hash, which then alone decides what it matches.
func hasListedHash(f *journal.File) bool { return f.ID == 0 && f.Hash != "" }

// matchDownloads recognises downloads by their identity alone, so that none is
// fetched only to be hashed. One that is fetched again must have its saved hash.
func (m *matcher) matchDownloads() {
	m.match(false, func(f *journal.File) key {
		if f.Identity == "" || hasListedHash(f) {
			return key{}
		}
		return key{identity: f.Identity, name: m.name(f)}
	})
}

// movedDownloads gives the only sign that a list has given old labels to other files, or "".
func (m *matcher) movedDownloads() string {
	was := map[journal.ID]*journal.File{}
	for i := range m.saved {
		if m.saved[i].Identity != "" {
			was[m.saved[i].ID] = &m.saved[i]
		}
	}
	var moved []File
	for _, f := range m.files {
		if f.URL != "" && was[f.ID] != nil && was[f.ID].Path != stampOf(&f.File).Path {
			moved = append(moved, f)
		}
	}
	if len(moved) == 0 {
		return ""
	}
	f := moved[0]
	return fmt.Sprintf("the list has a new URL for %s, whose saved work is kept: %q was made from %s, and not from %s; if that is another file, change its label",
		english.Plural(len(moved), "label", ""), f.Label, badfiles.ShowPath(was[f.ID].Path), badfiles.ShowPath(f.Path))
}

// matchStamps recognises the files that are untouched. It returns those that
// could be old ones touched, copied or moved, which alone are worth hashing
// before the work is planned.
func (m *matcher) matchStamps() (unsure []int) {
	byStamp := func(f *journal.File, reference bool) key {
		if hasListedHash(f) {
			return key{}
		}
		return key{stamp: stampOf(f), identity: f.Identity, reference: reference}
	}
	m.match(false, func(f *journal.File) key { return byStamp(f, f.Reference) })
	m.match(false, func(f *journal.File) key { return byStamp(f, false) })

	bySize := func(f *journal.File) key { return key{name: m.name(f), stamp: change.Stamp{Size: f.Size}} }
	unmatched := map[key]bool{}
	for _, s := range m.saved {
		if !m.taken[s.ID] {
			unmatched[bySize(&s)] = true
		}
	}
	for i, f := range m.files {
		if f.ID == 0 && f.Hash == "" && f.Identity == "" && unmatched[bySize(&f.File)] {
			unsure = append(unsure, i)
		}
	}
	return unsure
}

// matchListedHashes recognises the inputs that are still at the same path, if their listing
// gave a hash: records, which share their file's stamp, and the genomes of an index.
func (m *matcher) matchListedHashes() {
	for i := range m.files {
		m.files[i].Hash = cmp.Or(m.files[i].Part.Hash, m.files[i].Indexed.Hash)
	}
	m.match(false, func(f *journal.File) key { return key{name: stampOf(f).Path, hash: f.Hash, reference: f.Reference} })
}

// matchHashes recognises the files that were hashed, and gives the rest new IDs.
func (m *matcher) matchHashes() {
	m.match(true, func(f *journal.File) key { return key{name: stampOf(f).Path, hash: f.Hash, reference: f.Reference} })
	// As in matchStamps, a query that has become a reference keeps its own ID, and not that of an equal file.
	m.match(true, func(f *journal.File) key { return key{name: stampOf(f).Path, hash: f.Hash} })
	m.match(true, func(f *journal.File) key { return key{name: m.name(f), hash: f.Hash} })
	for i := range m.files {
		if f := &m.files[i]; f.ID == 0 {
			f.ID, f.Hash, f.Unsaved = journal.ID(rand.Uint64()|1), "", true
		}
	}
}

// match gives each file that has no ID the latest free record with its key. The zero key matches nothing.
func (m *matcher) match(unsaved bool, keyOf func(*journal.File) key) {
	records := map[key][]*journal.File{}
	for i := range slices.Backward(m.saved) {
		if s := &m.saved[i]; !m.taken[s.ID] {
			k := keyOf(s)
			records[k] = append(records[k], s)
		}
	}
	for i := range m.files {
		f := &m.files[i]
		if f.ID != 0 {
			continue
		}
		for k := keyOf(&f.File); k != (key{}) && len(records[k]) > 0 && f.ID == 0; records[k] = records[k][1:] {
			if s := *records[k][0]; !m.taken[s.ID] {
				m.taken[s.ID] = true
				s.Path, s.Reference, s.ModTime, s.ChangeTime, s.Inode = f.Path, f.Reference, f.ModTime, f.ChangeTime, f.Inode
				if s.Identity = f.Identity; f.Identity == "" { // a download is listed with no size
					s.Size = f.Size // a record's hash leaves out its line ends
				}
				f.File, f.Unsaved = s, unsaved
			}
		}
	}
}

func (m *matcher) name(f *journal.File) string {
	if !m.byName {
		return ""
	}
	return filepath.Base(stampOf(f).Path)
}
