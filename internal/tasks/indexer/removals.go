package indexer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/index"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
)

// An index may outlive its original files, so a genome that is removed cannot
// always be made again. This file decides which removals the user must have meant.

// leftOut returns the old genomes that are not among the files, either as they were
// or changed. Those whose files were given, and skipped as bad, are returned apart.
func leftOut(old []index.Genome, files catalog.Catalog) (removed, skipped []index.Genome) {
	ids, labels, bad := map[journal.ID]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range files.Skipped {
		absolute, _ := filepath.Abs(p.Path)
		bad[p.Path], bad[absolute] = true, true
	}
	for i := range files.Files {
		f := &files.Files[i]
		ids[f.ID], labels[f.Label] = true, true
		delete(bad, f.Path) // only some of its records are bad
	}
	for _, g := range old {
		switch {
		case ids[g.ID] || labels[g.Label]:
		case bad[g.Path]:
			skipped = append(skipped, g)
		default:
			removed = append(removed, g)
		}
	}
	return removed, skipped
}

// checkRemovals refuses inputs that look like additions to the index, and not like its new contents.
func (j Job) checkRemovals(old []index.Genome, files catalog.Catalog) error {
	const few = 10
	removed, _ := leftOut(old, files)
	if removed == nil || j.isAnInput() {
		return nil
	}
	if most := 2*len(removed) > len(old) && len(removed) >= min(few, len(old)); !most {
		// A file that was deleted from among the inputs is meant to go.
		within := commonFolder(files)
		removed = slices.DeleteFunc(removed, func(g index.Genome) bool {
			_, err := os.Stat(g.Path)
			return err == nil || g.Identity != "" || strings.HasPrefix(g.Path, within)
		})
	}
	if len(removed) == 0 {
		return nil
	}
	return exit.Refuse(fmt.Errorf("%d of the %d genomes in %s are not among the inputs, and might be lost for good: %s\n"+
		"To keep them, name the index as an input too; to remove some, do that and --exclude them; to remove all, add --overwrite",
		len(removed), len(old), j.Dir, name(removed)))
}

func (j Job) isAnInput() bool {
	own, err := os.Stat(j.Dir)
	return err == nil && slices.ContainsFunc(j.Inputs.Requests[0].Paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, own)
	})
}

// commonFolder returns the innermost folder that holds all the files, with a slash at its end.
func commonFolder(files catalog.Catalog) string {
	common := files.Files[0].Path
	for i := range files.Files {
		for !strings.HasSuffix(common, "/") && common != "" || !strings.HasPrefix(files.Files[i].Path, common) {
			common, _ = filepath.Split(strings.TrimSuffix(common, "/"))
		}
	}
	return common
}

// name gives the labels of the first few genomes.
func name(genomes []index.Genome) string {
	const most = 20
	var labels []string
	for _, g := range genomes[:min(len(genomes), most)] {
		labels = append(labels, strconv.Quote(g.Label))
	}
	if len(genomes) > most {
		labels = append(labels, fmt.Sprintf("and %d more", len(genomes)-most))
	}
	return strings.Join(labels, ", ")
}
