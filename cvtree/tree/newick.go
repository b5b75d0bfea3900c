package tree

import (
	"strconv"
	"strings"
	"unicode"
)

// Newick returns the tree as one line, ending in a semicolon and a newline.
// Lengths have ten decimals, as the distances do.
func (t *Tree) Newick() string {
	var b strings.Builder
	t.walk(t.Root(), func(at, visited int) {
		node := t.Nodes[at]
		switch {
		case visited == len(node.Children):
			if visited > 0 {
				b.WriteByte(')')
			}
			b.WriteString(quoted(node.Label))
			if at != t.Root() {
				b.WriteString(":" + decimal(node.Length))
			}
		case visited == 0:
			b.WriteByte('(')
		default:
			b.WriteByte(',')
		}
	})
	return b.String() + ";\n"
}

func decimal(length float64) string {
	text := strconv.FormatFloat(length, 'f', 10, 64)
	if text == "-0.0000000000" {
		return text[1:]
	}
	return text
}

// quoted protects a label from Newick, from the stricter NEXUS readers, and
// from a spreadsheet. Underscores stay bare: they are in most accessions, and
// several programs would show the quotes.
func quoted(label string) string {
	if strings.ContainsAny(label, `()[]{}':;,"=\`+space) || strings.ContainsFunc(label, unicode.IsSpace) || strings.IndexAny(label, "+-@") == 0 {
		return "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	return label
}
