// Package itol makes the files that iTOL (itol.embl.de) takes: a tree, the names
// of its leaves, and colour strips.
package itol

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/figure"
)

// A File is one to upload. The names begin alike, so that the files can go in a job's own folder.
type File struct{ Name, Text string }

// Files returns the tree, then its labels, and then the figure's strips. The
// figure is for these labels, which are those of the leaves, and no strip is all blank.
func Files(t *tree.Tree, labels []string, f *figure.Figure) []File {
	ids, names := plainNames(labels), f.Names
	if names == nil {
		names = labels
	}
	var text strings.Builder
	text.WriteString("LABELS\nSEPARATOR TAB\nDATA\n")
	for i, id := range ids {
		writeLine(&text, id, names[i])
	}
	files := []File{{"itol-tree.nwk", withIDs(t, labels, ids).Newick()}, {"itol-labels.txt", text.String()}}

	var columns []string
	for _, s := range f.Strips {
		columns = append(columns, fmt.Sprintf("%.100s", s.Column))
	}
	for i, column := range plainNames(columns) {
		files = append(files, File{"itol-colorstrip-" + column + ".txt", colourStrip(f.Strips[i], ids)})
	}
	return files
}

// notPlain matches what an ID is better without. To iTOL, A|B is the ancestor of
// two leaves and # begins a comment, and a quoted leaf may not match its ID.
var notPlain = regexp.MustCompile(`^[.-]|[^A-Za-z0-9_.-]+`)

// plainNames returns distinct names that need no quotes anywhere. One that is plain already stays.
func plainNames(names []string) []string {
	plain, taken := make([]string, len(names)), map[string]bool{"": true}
	for i, name := range names {
		if !taken[name] && !notPlain.MatchString(name) {
			plain[i], taken[name] = name, true
		}
	}
	lastNumber := map[string]int{}
	for i, name := range names {
		if plain[i] != "" {
			continue
		}
		stem := notPlain.ReplaceAllString(name, "_")
		for name = stem; taken[name]; name = fmt.Sprintf("%s_%d", stem, lastNumber[stem]+1) {
			lastNumber[stem]++
		}
		plain[i], taken[name] = name, true
	}
	return plain
}

func withIDs(t *tree.Tree, labels, ids []string) *tree.Tree {
	idOf := make(map[string]string, len(labels))
	for i, label := range labels {
		idOf[label] = ids[i]
	}
	t = &tree.Tree{Nodes: slices.Clone(t.Nodes)}
	for i, node := range t.Nodes {
		if t.Nodes[i].Label = asText(node.Label); len(node.Children) == 0 {
			t.Nodes[i].Label = idOf[node.Label]
		}
	}
	return t
}

func colourStrip(s figure.Strip, ids []string) string {
	const square = "1"
	shapes, colours, names := []string{"LEGEND_SHAPES"}, []string{"LEGEND_COLORS"}, []string{"LEGEND_LABELS"}
	for _, g := range s.Groups {
		shapes, colours, names = append(shapes, square), append(colours, g.Colour), append(names, g.Name)
	}
	var text strings.Builder
	text.WriteString("DATASET_COLORSTRIP\nSEPARATOR TAB\n")
	for _, line := range [][]string{{"DATASET_LABEL", s.Column}, {"COLOR", s.Groups[0].Colour}, {"LEGEND_TITLE", s.Column}, shapes, colours, names, {"DATA"}} {
		writeLine(&text, line...)
	}
	for i, group := range s.Of {
		if group >= 0 {
			writeLine(&text, ids[i], s.Groups[group].Colour, s.Groups[group].Name)
		}
	}
	return text.String()
}

func writeLine(text *strings.Builder, fields ...string) {
	for i, field := range fields {
		if i > 0 {
			text.WriteByte('\t')
		}
		text.WriteString(asText(field))
	}
	text.WriteByte('\n')
}

// asText keeps a field on its line, and free of HTML tags, which iTOL obeys in
// some places. The templates offer no way to escape one, so angle brackets give
// way to their full-width forms, which read the same.
func asText(field string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '<':
			return '＜'
		case r == '>':
			return '＞'
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, field)
}
