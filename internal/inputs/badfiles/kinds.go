package badfiles

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/io/fasta"
	"allpairs/io/input"
)

// ChooseKind is the remedy for a job whose files are of several kinds, which it
// takes as paths by kind. It is empty unless extensions tell the kinds apart,
// as they do in folders from NCBI, Prokka and Bakta. It never offers --skip-bad,
// which keeps the commonest kind: of Prokka's files, three copies of each genome.
func ChooseKind(paths map[string][]string) string {
	kindOf := map[string]string{} // by extension
	for kind, group := range paths {
		for _, path := range group {
			_, extension := splitName(path)
			if other, seen := kindOf[extension]; extension == "" || seen && other != kind {
				return ""
			}
			kindOf[extension] = kind
		}
	}
	var choices []string
	for _, kind := range slices.Sorted(maps.Keys(paths)) {
		if len(paths[kind]) > 1 {
			choices = append(choices, fmt.Sprintf("--extension %s for %s", strings.Join(fewestExtensions(paths[kind]), ","), kind))
		}
	}
	if len(choices) < 2 { // a stray file, which is best skipped
		return ""
	}
	slices.Sort(choices)
	return "To take only one kind from the folders, add " + strings.Join(choices, ", or ")
}

// fewestExtensions leaves out those that would only take a genome a second time.
func fewestExtensions(paths []string) (extensions []string) {
	// The usual extensions put genomes before genes. Unusual ones come last.
	rank := func(extension string) uint { return uint(slices.Index(fasta.Extensions(), "."+extension)) }
	best := map[string]string{}
	for _, path := range paths {
		stem, extension := splitName(path)
		if best[stem] = cmp.Or(best[stem], extension); rank(extension) < rank(best[stem]) {
			best[stem] = extension
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(best)))
}

// splitName returns a path without its extensions, and the one before any compression suffix.
func splitName(path string) (stem, extension string) {
	name := input.UnpackedName(path)
	extension = filepath.Ext(name)
	return filepath.Join(filepath.Dir(path), strings.TrimSuffix(name, extension)), strings.ToLower(strings.TrimPrefix(extension, "."))
}
