package index

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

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
		if err := addGenomes(&found, filepath.Dir(f.Path), filter.Patterns); err != nil {
			return found, err
		}
	}
	return found, nil
}

// addGenomes lists those of an index that no pattern excludes. Damaged lines are a
// problem that --skip-bad can pass, so that the other genomes can be saved.
func addGenomes(found *input.Listing, dir string, patterns []namefilter.Pattern) error {
	x, lost, err := Salvage(dir)
	switch {
	case err != nil:
		return err
	case x.Settings == nil:
		return unfinished(dir)
	case lost:
		found.Problems = append(found.Problems, input.Problem{Path: dir, Cause: "its table of contents is damaged, and lacks some genomes; " + repair})
	}
	for _, p := range patterns {
		before := len(x.Genomes)
		if x.Genomes = slices.DeleteFunc(x.Genomes, func(g Genome) bool { return g.matches(p) }); len(x.Genomes) < before {
			// input.Find saw no genome, and may have said that the pattern was of no use.
			start := fmt.Sprintf("--exclude %q ", p.Text)
			found.Warnings = slices.DeleteFunc(found.Warnings, func(w string) bool { return strings.HasPrefix(w, start+"matches nothing") })
			found.Warnings = append(found.Warnings, fmt.Sprintf("%sleft out %s of %s", start, english.Plural(before-len(x.Genomes), "genome", ""), dir))
		}
	}
	for _, g := range x.Genomes {
		found.Files = append(found.Files, g.asInput(dir))
	}
	return nil
}

func (g Genome) matches(p namefilter.Pattern) bool {
	return p.Matches(g.Label) || p.Matches(g.Path) || p.Matches(filepath.Join(filepath.Dir(g.Path), input.UnpackedName(g.Path)))
}

func (g Genome) asInput(dir string) input.File {
	return input.File{
		Path: g.Path, Label: g.Label, Size: g.Size, ModTime: g.ModTime, ChangeTime: g.ChangeTime, Inode: g.Inode,
		Record: input.Record{Line: g.Line}, Remote: input.Remote{Identity: g.Identity},
		Indexed: input.Indexed{Hash: g.Hash, Dir: dir, Pack: g.Vector.Pack, Offset: g.Vector.Offset, Bytes: g.Vector.Bytes, Checksum: g.Vector.Checksum},
	}
}

// LocationOf returns where the vector of an input from Find is, in the index f.Indexed.Dir.
func LocationOf(f input.File) Location {
	return Location{Pack: f.Indexed.Pack, Offset: f.Indexed.Offset, Bytes: f.Indexed.Bytes, Checksum: f.Indexed.Checksum}
}
