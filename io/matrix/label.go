package matrix

import (
	"strconv"
	"strings"
	"unicode"
)

// Cell makes text one cell of a tab-separated table, on one line, that a
// spreadsheet will not take for a formula. Tabs and line ends become spaces.
func Cell(text string) string { return tableLabel(replaceRunes(text, unicode.IsControl, ' ')) }

func replaceRunes(text string, match func(rune) bool, with rune) string {
	return strings.Map(func(r rune) rune {
		if match(r) {
			return with
		}
		return r
	}, text)
}

// tableLabel is Cell with nothing lost: tabs and line ends go inside quotes.
func tableLabel(label string) string {
	if strings.Contains(label, `"`) {
		return quote(escapeFormula(label))
	}
	return lineLabel(label)
}

// lineLabel is for a list, where quotes are needed less often than in a table.
func lineLabel(label string) string {
	label = escapeFormula(label)
	if label == "" || label[0] == '"' || isSpace(label[0]) || strings.ContainsAny(label, "\t\r\n") || label != strings.TrimSpace(label) {
		return quote(label)
	}
	return label
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// escapeFormula puts an apostrophe before a formula. A label that looks escaped
// already gets one more, so that unescapeFormula can tell the two apart.
func escapeFormula(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

func unescapeFormula(cell string) string {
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
		base := replaceRunes(label, unicode.IsSpace, '_')
		names[i] = base
		for n := 2; taken[names[i]]; n++ {
			names[i] = base + "_" + strconv.Itoa(n)
		}
		taken[names[i]] = true
	}
	return names
}
