// Package labels finds the labels that a user typed or listed among those of a
// matrix or tree, and gives labels safe names for programs that need them.
package labels

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"allpairs/io/input"
)

// An Index holds the labels of a matrix or a tree.
type Index struct {
	all      []string
	exact    map[string]bool
	byLook   map[string][]string
	notFound string
}

// NewIndex takes the labels, and the words that start the message about a
// missing one, such as "the tree has no taxon".
func NewIndex(labels []string, notFound string) *Index {
	x := &Index{all: labels, exact: map[string]bool{}, byLook: map[string][]string{}, notFound: notFound}
	for _, label := range labels {
		if !x.exact[label] {
			x.exact[label] = true
			x.byLook[look(label)] = append(x.byLook[look(label)], label)
		}
	}
	return x
}

// look is the same for texts that look the same: macOS stores an accent apart
// from its letter, and text from a web page may have no-break spaces.
func look(label string) string { return strings.ReplaceAll(norm.NFC.String(label), "\u00a0", " ") }

// find returns a label as the matrix or tree spells it.
func (x *Index) find(label string) (string, bool) {
	if x.exact[label] {
		return label, true
	}
	if alike := x.byLook[look(label)]; len(alike) == 1 {
		return alike[0], true
	}
	return "", false
}

// Has reports whether Find would find a label.
func (x *Index) Has(label string) bool {
	_, ok := x.find(label)
	return ok
}

// Find returns each wanted label once, in order, as the matrix or tree spells it.
func (x *Index) Find(wanted []string) (found []string, err error) {
	var missing []string
	seen := map[string]bool{}
	for _, typed := range wanted {
		switch label, ok := x.find(typed); {
		case !ok:
			missing = append(missing, typed)
		case !seen[label]:
			found, seen[label] = append(found, label), true
		}
	}
	if missing != nil {
		return nil, x.explain(missing)
	}
	return found, nil
}

func (x *Index) explain(missing []string) error {
	const most = 5
	var shown []string
	for _, label := range missing[:min(len(missing), most)] {
		shown = append(shown, fmt.Sprintf("%.200q", label))
	}
	if len(missing) > most {
		shown = append(shown, fmt.Sprintf("or %d more", len(missing)-most))
	}
	advice := fmt.Sprintf("its labels look like %q", x.all[0])
	if label, ok := x.suggest(missing[0]); ok {
		advice = fmt.Sprintf("did you mean %q?", label)
	}
	return fmt.Errorf("%s %s; %s", x.notFound, strings.Join(shown, ", "), advice)
}

// suggest finds a label that differs only in case and punctuation, or as a file's
// path differs from its label. Such labels may well be of different genomes, so
// the user must decide.
func (x *Index) suggest(typed string) (string, bool) {
	plain := func(text string) string {
		return strings.ToLower(keepRunes(look(text), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }))
	}
	stem := func(path string) string {
		name := input.UnpackedName(path)
		return plain(strings.TrimSuffix(name, filepath.Ext(name)))
	}
	whole, short := plain(typed), stem(typed)
	for _, label := range x.all {
		if own := plain(label); own != "" && (own == whole || own == short) || whole != "" && stem(label) == whole {
			return label, true
		}
	}
	return "", false
}

func keepRunes(text string, keep func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !keep(r) }), "")
}
