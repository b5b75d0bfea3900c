package report

import "allpairs/internal/result/taxonomy"

// conflictData is what allpairs taxonomy finds in the page's tree.
type conflictData struct {
	Columns []agreement `json:"columns"`
	Count   int         `json:"count"` // of conflicts and suggestions, of which there may be room for only the first
	Rows    []conflict  `json:"rows"`
}

type agreement struct {
	Column       string `json:"column"`
	Agreement    number `json:"agreement"`
	Groups       int    `json:"groups"`
	Monophyletic int    `json:"monophyletic"` // groups in one piece
	Conflicts    int    `json:"conflicts"`
}

type conflict struct {
	Position  int    `json:"position"`
	Column    string `json:"column"`
	Value     string `json:"value"` // "" for a blank cell
	Suggested string `json:"suggested"`
}

// newConflictData takes the files in the page's order.
func (s *subject) newConflictData(order []int, room int) *conflictData {
	result := taxonomy.Check(s.tree, s.layout.Rows, s.figure.Metadata.Columns)
	position := make(map[string]int, len(order))
	for at, file := range order {
		position[s.layout.Rows[file]] = at
	}
	columns := []agreement{}
	for _, c := range result.Columns {
		columns = append(columns, agreement{
			Column: clip(c.Name, longestLabel), Agreement: number(c.Agreement),
			Groups: len(c.Groups), Monophyletic: c.Monophyletic(), Conflicts: len(c.Conflicts),
		})
	}
	columns = fitRows(len(columns), room/4, func(n int) []agreement { return columns[:n] })
	all := result.ConflictsAndSuggestions()
	return fitRows(min(len(all), max(room, 0)/64), room, func(n int) *conflictData {
		d := &conflictData{Columns: columns, Count: len(all), Rows: []conflict{}}
		for _, c := range all[:n] {
			d.Rows = append(d.Rows, conflict{position[c.Label], clip(c.Column, longestLabel), clip(c.Value, longestLabel), clip(c.Suggested, longestLabel)})
		}
		return d
	})
}
