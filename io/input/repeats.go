package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"allpairs/io/internal/suffix"
)

// companions are the patterns of FASTA files that come with a genome or
// proteome, and hold some or all of it again.
var companions = []string{
	"*cds_from_genomic.fna", "rna.fna", // NCBI Datasets
	"*_rna_from_genomic.fna", "GC[AF]_*_rna.fna", "*_translated_cds.faa", // NCBI's FTP site
	"*.hypotheticals.faa", // Bakta
}

// assemblyParts ends the name of the folder in which NCBI's FTP site has a file for each chromosome.
const assemblyParts = "_assembly_structure"

// companionOf returns the pattern that leaves out a companion file, and the folder
// that its genome would be in. For any other file, the pattern is empty.
func companionOf(path string) (pattern, dir string) {
	if before, after, found := strings.Cut(path, assemblyParts+"/"); found {
		// The folder's name alone would not match a file that is named or listed.
		return "*" + assemblyParts + strings.Repeat("/*", strings.Count(after, "/")+1), filepath.Dir(before)
	}
	name := UnpackedName(path)
	for _, pattern := range companions {
		if matched, _ := filepath.Match(pattern, name); matched {
			return pattern, filepath.Dir(path)
		}
	}
	return "", filepath.Dir(path)
}

// warnOfCompanions is silent about companions that are used instead of their genomes.
func (f *finder) warnOfCompanions() {
	hasGenome := map[string]bool{}
	for _, file := range f.Files {
		if pattern, dir := companionOf(file.Path); pattern == "" {
			hasGenome[dir] = true
		}
	}
	const mostNames = 6
	var names, flags []string
	for _, file := range f.Files {
		if pattern, dir := companionOf(file.Path); pattern != "" && hasGenome[dir] {
			names = append(names, filepath.Base(filepath.Dir(file.Path))+"/"+filepath.Base(file.Path))
			if flag := "--exclude '" + pattern + "'"; !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("%d more", len(names)-mostNames))
	}
	if names != nil {
		f.advise("some inputs repeat all or part of a genome in their folder, yet count as genomes of their own: %s; to leave them out, add %s",
			english.WordSeries(names, "and"), strings.Join(flags, " "))
	}
}

// warnOfNamesakes takes groups of files that differ only in their extensions, as Prokka's and Bakta's do.
func (f *finder) warnOfNamesakes(groups [][]*draft) {
	if len(groups) == 0 {
		return
	}
	var names, extensions []string
	for _, d := range groups[0] {
		names, extensions = append(names, filepath.Base(d.file.Path)), append(extensions, extensionOf(d.file.Path))
	}
	others := ""
	if len(groups) > 1 {
		others = fmt.Sprintf(" (so do the files of %s)", english.Plural(len(groups)-1, "other name", ""))
	}
	remedy := "leave out the copies with --exclude"
	if slices.Min(extensions) != slices.Max(extensions) {
		// The usual extensions put proteomes before genomes, and those before genes.
		preferred := slices.Concat(suffix.Fasta(), extensions)
		best := preferred[slices.IndexFunc(preferred, func(e string) bool { return e != "" && slices.Contains(extensions, e) })]
		remedy = "to take one of them from each folder, add a flag such as --extension " + best[1:]
	}
	f.advise("in %s, %s differ only in their extensions%s, and each counts as an input; %s",
		filepath.Dir(groups[0][0].file.Path), english.WordSeries(names, "and"), others, remedy)
}
