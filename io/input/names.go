package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// addNames takes the rows of a CVTree 3 list, whose names may lack extensions.
func (f *finder) addNames(rows []row) error {
	if _, err := os.Stat(f.ListDir + "/"); err != nil {
		return fmt.Errorf("its folder %s: %s", f.ListDir, cause(f.ListDir, err))
	}
	for _, r := range rows {
		if strings.Contains(r.path+r.label+r.rest, "://") {
			return fmt.Errorf("line %d has a URL; leave out --list-dir, and give --download COMMAND", r.line)
		}
	}
	folders := map[string]map[string][]string{}
	meanings := func(r row) (path string, names []string) {
		path = f.absolute(under(f.ListDir, r.path))
		dir, name := filepath.Dir(path), filepath.Base(path)
		if folders[dir] == nil {
			folders[dir] = f.shortNames(dir)
		}
		names = folders[dir][name]
		if info, err := os.Lstat(path); err == nil && (!info.IsDir() || len(names) == 0) {
			names = []string{name}
		}
		return path, names
	}
	if len(rows) > fewRows && len(rows) <= maxListBad && !slices.ContainsFunc(rows, func(r row) bool { _, names := meanings(r); return names != nil }) {
		f.noneExists(f.ListDir, rows, "; check --list-dir and --extension")
		return nil
	}
	for i, r := range rows {
		if len(f.Problems) > maxListBad {
			return f.tooManyBad()
		}
		if r.rest != "" {
			f.warn("line %d of the list has more than a name and a label, so %q is left out", r.line, r.rest)
		}
		path, names := meanings(r)
		dir := filepath.Dir(path)
		if len(names) > 1 {
			names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return f.excludes(filepath.Join(dir, name)) })
			if len(names) == 0 {
				continue
			}
		}
		switch {
		case len(names) == 1:
			if err := f.add(filepath.Join(dir, names[0]), r.label); err != nil {
				return fmt.Errorf("line %d: %w", r.line, err)
			}
		case len(names) > 1:
			f.problem(path, fmt.Sprintf("line %d of the list could mean %s; write the extension, or give --extension", r.line, strings.Join(names, " or ")))
		case (i > 0 || !isHeading(r)) && !f.excludes(path):
			f.problem(path, fmt.Sprintf("no such file, with or without an extension (line %d of the list)", r.line))
		}
	}
	return nil
}

// shortNames returns, for each name that lacks an extension, the files in dir
// that it could mean. One listing spares the file server a guess per extension.
func (f *finder) shortNames(dir string) map[string][]string {
	names := map[string][]string{}
	entries, _ := os.ReadDir(dir) // then only full names are found
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !f.wants(name) {
			continue
		}
		stem := f.stem(name)
		names[stem] = append(names[stem], name)
		if unpacked := UnpackedName(name); unpacked != stem {
			names[unpacked] = append(names[unpacked], name)
		}
	}
	return names
}
