package labels

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/io/matrix"
)

// A safe name is an ASCII letter and up to nine more letters or digits. PHYLIP
// takes no more than ten, and Newick readers disagree about quotes and underscores.
const (
	safeLength = 10
	hashLength = 6
)

// Names holds the safe name of each label.
type Names map[string]string

// A Key holds the label of each safe name.
type Key map[string]string

// SafeNames returns a safe name for each label, and no two that differ only in
// case, which NEXUS ignores. A label that is safe keeps its name.
//
// The others get their first characters and a hash, and not a number. So a label
// has the same name in every subset and order, unless hashes collide, and the key
// of another matrix gives an error and not a wrong label.
func SafeNames(labels []string) Names {
	names, taken := Names{}, map[string]bool{}
	take := func(label, name string) {
		if !taken[strings.ToLower(name)] {
			names[label], taken[strings.ToLower(name)] = name, true
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(labels)))
	for _, label := range sorted {
		if len(label) <= safeLength && label == alphanumeric(label) {
			take(label, label)
		}
	}
	for _, label := range sorted {
		for seed := uint64(0); names[label] == ""; seed++ {
			take(label, hashedName(label, seed))
		}
	}
	return names
}

// alphanumeric keeps ASCII letters and digits, and starts with a letter.
func alphanumeric(label string) string {
	name := keepRunes(label, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' })
	if name == "" || name[0] <= '9' {
		return "T" + name
	}
	return name
}

func hashedName(label string, seed uint64) string {
	const digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ" // none is easily taken for another
	start := alphanumeric(label)
	name := []byte(start[:min(len(start), safeLength-hashLength)])
	hash := xxh3.HashStringSeed(label, seed)
	for range hashLength {
		name, hash = append(name, digits[hash%32]), hash/32
	}
	return string(name)
}

// Of returns the names of some labels.
func (names Names) Of(labels []string) (all []string) {
	for _, label := range labels {
		all = append(all, names[label])
	}
	return all
}

// KeyText is the file of a key: a line for each name, with a tab and the label.
func (names Names) KeyText() (text []byte) {
	for _, label := range slices.Sorted(maps.Keys(names)) {
		text = matrix.AppendLabelRow(text, names[label], label)
	}
	return text
}

// ReadKey reads what KeyText wrote. The user may have changed the labels.
func ReadKey(path string) (Key, error) {
	rows, err := matrix.ReadLabelRows(path, 2)
	if err != nil {
		return nil, err
	}
	key, nameOf := Key{}, Names{}
	for _, row := range rows {
		name, label := row[0], row[1]
		switch {
		case strings.HasPrefix(name, "#") && label == "":
			continue
		case name == "" || label == "":
			return nil, fmt.Errorf("%s: the line of %.60q is not a name, a tab and a label", path, name+label)
		case key[name] != "" && key[name] != label:
			return nil, fmt.Errorf("%s: %q stands for both %q and %q", path, name, key[name], label)
		case nameOf[label] != "" && nameOf[label] != name:
			return nil, fmt.Errorf("%s: both %q and %q stand for %q", path, nameOf[label], name, label)
		}
		key[name], nameOf[label] = label, name
	}
	if len(key) == 0 {
		return nil, fmt.Errorf("%s has no labels", path)
	}
	return key, nil
}
