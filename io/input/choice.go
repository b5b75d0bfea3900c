package input

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/sys/namefilter"
	"allpairs/io/internal/suffix"
)

// A choice picks files by their names, and remembers what it did not pick.
type choice struct {
	wanted   []string // the extensions to take from folders; nil for every file
	endings  []string // what a label leaves out, besides compression
	others   []string // see Request.OtherExtensions
	patterns []namefilter.Pattern

	excluded   []int           // how many files and folders each pattern matched
	passedOver map[string]bool // the paths of files in folders that have other extensions
	readable   map[string]bool // the extensions, of others, that the last folder had
}

func newChoice(r Request) (choice, error) {
	filter, err := namefilter.New(r.Only, r.Omit)
	c := choice{wanted: r.Extensions, patterns: filter.Patterns, excluded: make([]int, len(filter.Patterns)), passedOver: map[string]bool{}}
	c.others, c.readable = r.OtherExtensions, map[string]bool{}
	if filter.Extensions != nil {
		c.wanted = filter.Extensions
	}
	for _, extension := range filter.Extensions {
		c.endings = append(c.endings, UnpackedName(extension))
	}
	c.endings = slices.Concat(c.endings, r.Extensions, r.OtherExtensions, suffix.Fasta())
	return c, err
}

func (c *choice) wants(name string) bool { return c.wanted == nil || endsIn(name, c.wanted) }

// endsIn allows a compression suffix after an extension, or as part of one such as .fna.gz.
func endsIn(name string, extensions []string) bool {
	_, unpacked := suffix.Cut(UnpackedName(name), extensions)
	_, whole := suffix.Cut(name, extensions)
	return unpacked || whole
}

func (c *choice) passOver(path string) {
	c.passedOver[path] = true
	if endsIn(path, c.others) {
		c.readable[extensionOf(path)] = true
	}
}

// excludes reports whether a pattern matches path, with or without its compression suffix.
func (f *finder) excludes(path string) (found bool) {
	for i, p := range f.patterns {
		if unpacked, _ := suffix.Cut(path, suffix.Compression()); p.Matches(path) || p.Matches(unpacked) {
			f.excluded[i]++
			found = true
		}
	}
	if found {
		f.matches++
	}
	return found
}

// warnOfLeftOut says in one line what was left out, and in another if a pattern was of no use.
func (f *finder) warnOfLeftOut() {
	var left []string
	for i, p := range f.patterns {
		if f.excluded[i] > 0 {
			left = append(left, fmt.Sprintf("%s for --exclude %q", english.Plural(f.excluded[i], "match", "matches"), p.Text))
		} else {
			f.advise("--exclude %q matches nothing in %s; a pattern must fit a whole name", p.Text, f.sources())
		}
	}
	for _, file := range f.Files {
		delete(f.passedOver, file.Path) // it was also named
	}
	took, remedy := "", ""
	if n := len(f.passedOver); n > 0 {
		left = append(left, fmt.Sprintf("%s with %s (%s)", english.Plural(n, "file", ""),
			english.PluralWord(n, "another extension", "other extensions"), f.describePassedOver()))
		if taken := f.extensionsTaken(); taken != nil {
			took = "took the " + english.WordSeries(taken, "and") + " files, and "
		}
		if len(f.Only) == 0 {
			remedy = "; to choose differently, list the extensions to take with --extension"
		}
	}
	if left != nil {
		f.advise("%spassed over %s%s", took, english.OxfordWordSeries(left, "and"), remedy)
	}
}

// sources names the request, which may be one of two in a job.
func (f *finder) sources() string {
	if len(f.Paths) == 0 {
		return "the list"
	} else if len(f.Paths) == 1 && f.List == "" {
		return f.Paths[0]
	}
	return f.Paths[0] + " or the inputs after it"
}

// describePassedOver names one file of each extension, the commonest first.
func (c *choice) describePassedOver() string {
	const mostExtensions = 10
	paths := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(c.passedOver)) {
		paths[extensionOf(path)] = append(paths[extensionOf(path)], path)
	}
	extensions := slices.SortedFunc(maps.Keys(paths), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(paths[b]), len(paths[a])), cmp.Compare(a, b))
	})
	var parts []string
	rest := len(c.passedOver)
	for _, extension := range extensions[:min(len(extensions), mostExtensions)] {
		group := paths[extension]
		rest -= len(group)
		switch first, last := filepath.Base(group[0]), filepath.Base(group[len(group)-1]); {
		case len(group) == 1:
			parts = append(parts, first)
		case len(group) == 2 && first != last:
			parts = append(parts, first, last)
		default:
			parts = append(parts, fmt.Sprintf("%d like %s", len(group), first))
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}

// extensionsTaken returns the wanted extensions that some input has. A user who
// gives --extension must repeat them, because it replaces the usual ones.
func (f *finder) extensionsTaken() (taken []string) {
	for _, extension := range f.wanted {
		if slices.ContainsFunc(f.Files, func(file File) bool { return endsIn(file.Path, []string{extension}) }) {
			taken = append(taken, extension)
		}
	}
	return taken
}

// extensionOf returns the last extension before any compression suffix, in lower case.
func extensionOf(path string) string { return strings.ToLower(filepath.Ext(UnpackedName(path))) }
