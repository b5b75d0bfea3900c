package index

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/sys/plaintext"
	"allpairs/io/input"
)

// DropRepeats leaves out an indexed genome that is given again, as a file or in another
// index, so that a command that adds to an index can be repeated. It refuses other equal labels.
func DropRepeats(ctx context.Context, files []input.File) ([]input.File, error) {
	if !slices.ContainsFunc(files, input.File.IsIndexed) {
		return files, nil
	}
	labelAsIndexed(files)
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
		case !other.IsIndexed() && other.Path != f.Path && !hasHash(ctx, other, f.Indexed.Hash):
			return nil, fmt.Errorf("%s, and the genome that %s has from %s, are both labelled %q; give the file another name, or a label in a --list",
				badfiles.ShowPath(other.Path), f.Indexed.Dir, badfiles.ShowPath(f.Path), f.Label)
		}
	}
	return kept, nil
}

// labelAsIndexed gives files the labels that they would have had among the indexed ones.
// Where names clash, as NCBI's protein.faa do, a label has the file's folder too.
func labelAsIndexed(files []input.File) {
	clashing := map[string]bool{}
	labelAt := map[string]string{} // by path
	for _, f := range files {
		if f.IsIndexed() && strings.Contains(f.Label, "/") {
			clashing[filepath.Base(f.Label)], labelAt[f.Path] = true, f.Label
		}
	}
	for i, f := range files {
		switch fromName := !f.IsIndexed() && !f.IsRecord() && strings.HasPrefix(filepath.Base(f.Path), f.Label); {
		case fromName && filepath.Base(labelAt[f.Path]) == f.Label:
			files[i].Label = labelAt[f.Path]
		case fromName && clashing[f.Label]:
			files[i].Label = plaintext.Encode(filepath.Base(filepath.Dir(f.Path))) + "/" + f.Label
		}
	}
}

func hasHash(ctx context.Context, f input.File, hash string) bool {
	if f.IsRecord() || f.IsRemote() {
		return f.Record.Hash == hash
	}
	own, err := change.Hash(ctx, f, "", nil)
	return err == nil && own == hash
}
