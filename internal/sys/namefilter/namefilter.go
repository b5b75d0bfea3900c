// Package namefilter reads the values of --extension and --exclude.
package namefilter

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Filter says which files the user wants, by their names.
type Filter struct {
	// Extensions are in lower case with the dot, and the longest is first. Nil means that none were given.
	Extensions []string
	Patterns   []Pattern
}

// New takes lists of extensions, such as "faa,.pep" or "*.fna", and shell patterns.
func New(extensions, patterns []string) (f Filter, err error) {
	for _, list := range extensions {
		fields := strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
		if len(fields) == 0 {
			return f, errors.New("--extension is empty; give a list such as faa,pep")
		}
		for _, field := range fields {
			bare := strings.TrimPrefix(strings.TrimPrefix(field, "*"), ".")
			if bare == "" || strings.ContainsAny(bare, "/*?[{") {
				return f, fmt.Errorf("--extension takes a list such as faa,pep, not %q; patterns are for --exclude", list)
			}
			f.Extensions = append(f.Extensions, "."+bare)
		}
	}
	slices.SortStableFunc(f.Extensions, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, text := range patterns {
		p, err := newPattern(text)
		if err != nil {
			return f, err
		}
		f.Patterns = append(f.Patterns, p)
	}
	return f, nil
}

// A Pattern is a shell pattern for the end of a path: a name, or with slashes
// the last few names.
type Pattern struct {
	Text  string // as it was given
	names []string
}

func newPattern(text string) (Pattern, error) {
	names := strings.Split(path.Clean(text), "/")
	p := Pattern{text, slices.DeleteFunc(names, func(name string) bool { return name == "." || name == ".." })}
	if strings.Join(p.names, "") == "" {
		return p, fmt.Errorf("--exclude %q names nothing; give a pattern such as '*.ffn'", text)
	}
	for _, name := range p.names {
		if _, err := match(name, ""); err != nil {
			return p, fmt.Errorf(`--exclude %q is not a shell pattern; close each [, or write it as \[`, text)
		}
	}
	return p, nil
}

// Matches takes a clean, absolute path.
func (p Pattern) Matches(file string) bool {
	for _, pattern := range slices.Backward(p.names) {
		slash := strings.LastIndexByte(file, '/')
		name := file[slash+1:]
		if matched, _ := match(pattern, name); !matched && name != pattern {
			return false
		}
		file = file[:max(slash, 0)]
	}
	return true
}

// match also takes the shell's spelling of a negated class.
func match(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
}
