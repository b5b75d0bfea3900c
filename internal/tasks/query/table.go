package query

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/result/match"
	"allpairs/internal/result/metadata"
	"allpairs/io/matrix"
)

// A table is the job's result.
type table struct {
	queries     catalog.Catalog
	answers     []answer // in any order
	references  []string
	columns     []metadata.Column // of the references
	maxDistance float64
}

// write gives each query a line for each hit, or one line of NA if no reference has a distance to it.
func (t table) write(w io.Writer) error {
	hits := map[int][]hit{}
	for _, a := range t.answers {
		hits[a.Query] = a.Hits
	}
	heading := []string{"query", "reference", "distance", "match"}
	for _, column := range t.columns {
		name := matrix.Cell(column.Name)
		if slices.Contains(heading, name) { // a script that picks columns by name must get ours
			name = "metadata_" + name
		}
		heading = append(heading, name)
	}
	_, err := fmt.Fprintln(w, strings.Join(heading, "\t"))
	for i := 0; i < len(t.queries.Files) && err == nil; i++ {
		query := &t.queries.Files[i]
		_, err = w.Write(t.lines(query.Label, hits[query.Number]))
	}
	return err
}

func (t table) lines(query string, hits []hit) (text []byte) {
	if len(hits) == 0 {
		return fmt.Appendf(nil, "%s\tNA\tNA\tno%s\n", matrix.Cell(query), strings.Repeat("\t", len(t.columns)))
	}
	pairs := matrix.Layout{Rows: []string{query}, Cols: t.references}
	for _, h := range hits {
		text = pairs.AppendPair(text, 0, h.Reference, h.Distance)
		if text = text[:len(text)-len("\n")]; match.Within(h.Distance, t.maxDistance) {
			text = append(text, "\tyes"...)
		} else {
			text = append(text, "\tno"...)
		}
		for _, column := range t.columns {
			text = append(append(text, '\t'), matrix.Cell(column.Values[h.Reference])...)
		}
		text = append(text, '\n')
	}
	return text
}
