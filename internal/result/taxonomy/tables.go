package taxonomy

import (
	"fmt"
	"strconv"
	"strings"

	"allpairs/io/matrix"
)

// GroupsTable is the text of groups.tsv. Of a column whose values nearly all differ
// it lists only the shared ones, or the rest would bury the other columns.
func (r Result) GroupsTable() string {
	t := newTable("column", "group", "size", "pieces")
	for _, c := range r.Columns {
		for _, g := range c.Groups {
			if g.Size > 1 || !c.MostlyUnique {
				t.add(c.Name, g.Name, strconv.Itoa(g.Size), strconv.Itoa(g.Pieces))
			}
		}
	}
	return t.String()
}

// AgreementTable is the text of agreement.tsv.
func (r Result) AgreementTable() string {
	t := newTable("column", "agreement", "groups", "monophyletic", "conflicts")
	for _, c := range r.Columns {
		t.add(c.Name, fmt.Sprintf("%.6f", c.Agreement), strconv.Itoa(len(c.Groups)), strconv.Itoa(c.Monophyletic()), strconv.Itoa(len(c.Conflicts)))
	}
	return t.String()
}

// ConflictsTable is the text of conflicts.tsv.
func (r Result) ConflictsTable() string {
	t := newTable("label", "column", "value", "suggested")
	for _, c := range r.ConflictsAndSuggestions() {
		t.add(c.Label, c.Column, c.Value, c.Suggested)
	}
	return t.String()
}

// Monophyletic counts the groups that are in one piece.
func (c Column) Monophyletic() (n int) {
	for _, g := range c.Groups {
		if g.Pieces == 1 {
			n++
		}
	}
	return n
}

// ConflictsAndSuggestions returns the conflicts of every column, and then the
// suggestions for blank cells, whose value is empty.
func (r Result) ConflictsAndSuggestions() []Conflict {
	var conflicts, suggestions []Conflict
	for _, c := range r.Columns {
		conflicts, suggestions = append(conflicts, c.Conflicts...), append(suggestions, c.Suggestions...)
	}
	return append(conflicts, suggestions...)
}

type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := new(table)
	t.add(headings...)
	return t
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		if cell != "" {
			cells[i] = matrix.Cell(cell)
		}
	}
	t.WriteString(strings.Join(cells, "\t") + "\n")
}
