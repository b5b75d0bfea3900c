package matrix

import (
	"strconv"
	"strings"
	"unicode"
)

// Cell makes text one cell of a tab-separated table, on one line, that a
// spreadsheet will not take for a formula. Tabs and line ends become spaces.
func Cell(text string) string {
	return tableLabel(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

// tableLabel is Cell with nothing lost: tabs and line ends go inside quotes.
func tableLabel(label string) string {
	if strings.Contains(label, `"`) {
		return quote(guard(label))
	}
	return lineLabel(label)
}

// lineLabel is for a list, where quotes are needed less often than in a table.
func lineLabel(label string) string {
	label = guard(label)
	if label == "" || label[0] == '"' || strings.ContainsAny(label, "\t\r\n") || label != strings.TrimSpace(label) {
		return quote(label)
	}
	return label
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// guard puts an apostrophe before a formula. A label that looks guarded
// already gets one more, so that unguard can tell the two apart.
func guard(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

func unguard(cell string) string {
	if isFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func isFormula(label string) bool {
	return strings.IndexAny(strings.TrimLeft(label, "' \t\r\n"), "=+-@") == 0
}

// phylipNames replaces white space with underscores. A name that would then
// repeat another gets a number, and names with no white space never change.
func phylipNames(labels []string) []string {
	taken := make(map[string]bool, len(labels))
	for _, label := range labels {
		taken[label] = true
	}
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label
		if !strings.ContainsFunc(label, unicode.IsSpace) {
			continue
		}
		base := strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return '_'
			}
			return r
		}, label)
		names[i] = base
		for n := 2; taken[names[i]]; n++ {
			names[i] = base + "_" + strconv.Itoa(n)
		}
		taken[names[i]] = true
	}
	return names
}
