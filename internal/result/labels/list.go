package labels

import (
	"fmt"
	"slices"
	"strings"

	"allpairs/io/matrix"
)

// A List is a user's file with a label on each line, and perhaps further columns.
// A label may hold any character, so only an Index can tell what else a line has.
type List struct {
	path string
	rows [][]string
}

// listColumns is enough to tell an indented label from the header of a matrix.
const listColumns = 3

// ReadList reads a list, and refuses an empty one.
func ReadList(path string) (*List, error) {
	rows, err := matrix.ReadLabelRows(path, listColumns)
	if err == nil && rows == nil {
		err = fmt.Errorf("%s has no labels", path)
	}
	return &List{path, rows}, err
}

// Labels returns the listed labels, as Index.Find does.
func (l *List) Labels(x *Index) ([]string, error) {
	// Where labels start with # too, a misspelt one must not pass for a comment.
	comment := "#"
	if slices.ContainsFunc(x.all, func(label string) bool { return strings.HasPrefix(label, "#") }) {
		comment = "# "
	}
	rows := slices.DeleteFunc(slices.Clone(l.rows), func(row []string) bool { return strings.HasPrefix(row[0], comment) && !x.Has(row[0]) })
	rows = splitCSV(rows, x)
	if len(rows) == 1 && rows[0][0] != rows[0][1] && x.Has(rows[0][0]) && x.Has(rows[0][1]) {
		return nil, fmt.Errorf("%s has several labels on one line; put each on a line of its own", l.path)
	}
	var listed []string
	for _, row := range rows {
		if row[0] != "" {
			listed = append(listed, row[0])
		} else if row[2] == "" && x.Has(row[1]) { // indented with a tab
			listed = append(listed, row[1])
		}
	}
	if listed == nil {
		return nil, fmt.Errorf("%s has no labels", l.path)
	}
	found, err := x.Find(listed)
	if err != nil {
		_, misspelt := x.suggest(listed[0])
		if rest, _ := x.Find(listed[1:]); rest != nil && !misspelt {
			err = fmt.Errorf("%w; if that is the heading of %s, remove it", err, l.path)
		}
	}
	return found, err
}

// splitCSV cuts the lines at commas or semicolons, but only if no whole line is a
// label: "E. coli, K-12" must not stand for "E. coli" merely because it is misspelt.
func splitCSV(rows [][]string, x *Index) [][]string {
	for _, separator := range []string{",", ";"} {
		if slices.ContainsFunc(rows, func(row []string) bool { return x.Has(row[0]) || !strings.Contains(row[0], separator) }) {
			continue
		}
		split := make([][]string, len(rows))
		for i, row := range rows {
			split[i] = make([]string, listColumns)
			for k, cell := range strings.SplitN(row[0], separator, listColumns) {
				split[i][k] = strings.TrimSpace(cell)
			}
		}
		// One line cannot show that it has columns.
		if lone := len(split) == 1 && split[0][1] != "" && !x.Has(split[0][1]); !lone && slices.ContainsFunc(split, func(row []string) bool { return x.Has(row[0]) }) {
			return split
		}
	}
	return rows
}
