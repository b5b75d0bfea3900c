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
	patterns []namefilter.Pattern

	excluded   []int           // how many files and folders each pattern matched
	passedOver map[string]bool // the paths of files in folders that have other extensions
}

func newChoice(r Request) (choice, error) {
	filter, err := namefilter.New(r.Only, r.Omit)
	c := choice{wanted: r.Extensions, patterns: filter.Patterns, excluded: make([]int, len(filter.Patterns)), passedOver: map[string]bool{}}
	if filter.Extensions != nil {
		c.wanted = filter.Extensions
	}
	for _, extension := range filter.Extensions {
		c.endings = append(c.endings, UnpackedName(extension))
	}
	c.endings = slices.Concat(c.endings, r.Extensions, suffix.Fasta())
	return c, err
}

// wants looks at the whole name too, for an extension such as .fna.gz.
func (c *choice) wants(name string) bool {
	_, unpacked := suffix.Cut(UnpackedName(name), c.wanted)
	_, whole := suffix.Cut(name, c.wanted)
	return unpacked || whole || c.wanted == nil
}

func (c *choice) passOver(path string) { c.passedOver[path] = true }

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
			left = append(left, fmt.Sprintf("%s for --exclude %q", english.Plural(f.excluded[i], "name", ""), p.Text))
		} else {
			f.advise("--exclude %q matches nothing in %s; a pattern must fit a whole name", p.Text, f.sources())
		}
	}
	for _, file := range f.Files {
		delete(f.passedOver, file.Path) // it was also named
	}
	if n := len(f.passedOver); n > 0 {
		left = append(left, fmt.Sprintf("%s with %s (%s); %s", english.Plural(n, "file", ""),
			english.PluralWord(n, "another extension", "other extensions"), f.describePassedOver(), f.howToTake()))
	}
	if left != nil {
		f.advise("passed over %s", english.OxfordWordSeries(left, "and"))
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

// howToTake spells out the extensions in use, since --extension replaces the usual ones.
func (f *finder) howToTake() string {
	var inUse []string
	for _, extension := range f.wanted {
		has := func(file File) bool { return extensionOf(file.Path) == extension }
		if len(f.Only) > 0 || slices.ContainsFunc(f.Files, has) {
			inUse = append(inUse, strings.TrimPrefix(extension, "."))
		}
	}
	if inUse == nil {
		return "to take any, name it, or give its extension with --extension"
	}
	return "to take any, name it, or add its extension to --extension " + strings.Join(inUse, ",")
}

// extensionOf returns the last extension before any compression suffix, in lower case.
func extensionOf(path string) string { return strings.ToLower(filepath.Ext(UnpackedName(path))) }
