package index

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/namefilter"
	"allpairs/io/input"
)

// Find is input.Find, with the genomes of each index among r.Paths in its place.
// They have the paths and labels of their original files. Follow it with DropRepeats.
func Find(r input.Request) (input.Listing, error) {
	// Each index is listed as its table of contents, which keeps its place among the files.
	var indexes []string
	r.Paths = slices.Clone(r.Paths)
	for i, path := range r.Paths {
		if Is(path) {
			r.Paths[i], indexes = path+"/"+contentsName, append(indexes, path)
		}
	}
	found, err := input.Find(r)
	if err != nil || indexes == nil {
		return found, err
	}
	filter, err := namefilter.New(nil, r.Omit)
	if err != nil {
		return found, err
	}
	listed := found.Files
	found.Files = nil
	for _, f := range listed {
		if filepath.Base(f.Path) != contentsName {
			found.Files = append(found.Files, f)
			continue
		}
		dir := filepath.Dir(f.Path)
		x, err := Open(dir)
		if err != nil {
			return found, err
		}
		kept := slices.DeleteFunc(slices.Clone(x.Genomes), func(g Genome) bool { return slices.ContainsFunc(filter.Patterns, g.matches) })
		if left := len(x.Genomes) - len(kept); left > 0 {
			found.Warnings = append(found.Warnings, fmt.Sprintf("--exclude left out %s of %s", english.Plural(left, "genome", ""), dir))
		}
		for _, g := range kept {
			found.Files = append(found.Files, g.asInput(dir))
		}
	}
	return found, nil
}

func (g Genome) matches(p namefilter.Pattern) bool {
	return p.Matches(g.Label) || p.Matches(g.Path) || p.Matches(filepath.Join(filepath.Dir(g.Path), input.UnpackedName(g.Path)))
}

func (g Genome) asInput(dir string) input.File {
	return input.File{
		Path: g.Path, Label: g.Label, Size: g.Size, ModTime: g.ModTime, ChangeTime: g.ChangeTime, Inode: g.Inode,
		Record:  input.Record{Line: g.Line},
		Indexed: input.Indexed{Hash: g.Hash, Dir: dir, Pack: g.Vector.Pack, Offset: g.Vector.Offset, Bytes: g.Vector.Bytes, Checksum: g.Vector.Checksum},
	}
}

// LocationOf returns where the vector of an input from Find is, in the index f.Indexed.Dir.
func LocationOf(f input.File) Location {
	return Location{Pack: f.Indexed.Pack, Offset: f.Indexed.Offset, Bytes: f.Indexed.Bytes, Checksum: f.Indexed.Checksum}
}

// DropRepeats leaves out an indexed genome that is given again, by its original file or in
// another index, so that a command that adds to an index can be repeated. It refuses other equal labels.
func DropRepeats(files []input.File) ([]input.File, error) {
	if !slices.ContainsFunc(files, input.File.IsIndexed) {
		return files, nil
	}
	taken := map[string]input.File{}
	for _, f := range files {
		if !f.IsIndexed() {
			taken[f.Label] = f
		}
	}
	var kept []input.File
	for _, f := range files {
		switch other, repeated := taken[f.Label]; {
		case !f.IsIndexed(), !repeated:
			taken[f.Label], kept = f, append(kept, f)
		case other.IsIndexed() && other.Indexed.Hash != f.Indexed.Hash:
			return nil, fmt.Errorf("different genomes of %s and %s are both labelled %q; rename one, and index it again", other.Indexed.Dir, f.Indexed.Dir, f.Label)
		case !other.IsIndexed() && other.Path != f.Path:
			return nil, fmt.Errorf("%s, and the genome that %s has from %s, are both labelled %q; rename the file, or leave one out with --exclude",
				badfiles.ShowPath(other.Path), f.Indexed.Dir, badfiles.ShowPath(f.Path), f.Label)
		}
	}
	return kept, nil
}
