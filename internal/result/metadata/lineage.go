package metadata

import (
	"slices"
	"strings"
)

// ranks are those of a lineage such as d__Bacteria;p__Bacillota;…;s__Bacillus subtilis.
var ranks = []string{"domain", "phylum", "class", "order", "family", "genus", "species"}

// isLineage also takes Greengenes' and MetaPhlAn's k__ for the domain.
func isLineage(cell string) bool {
	return strings.HasPrefix(cell, "d__") || strings.HasPrefix(cell, "k__")
}

// splitLineages puts a column for each rank in the place of a column of lineages.
// A rank whose name is taken, as by an earlier lineage, gets its column's name in front.
func (m *Matched) splitLineages() {
	taken := map[string]bool{strings.ToLower(m.ids.Name): true}
	for _, c := range m.Columns {
		taken[strings.ToLower(c.Name)] = true
	}
	var columns []Column
	for _, c := range m.Columns {
		if !slices.ContainsFunc(c.Values, func(cell string) bool { return isLineage(cell) && strings.Contains(cell, ";") }) {
			columns = append(columns, c)
			continue
		}
		for _, rank := range ranks {
			part := Column{Name: rank, Values: make([]string, len(c.Values)), path: c.path, lines: c.lines}
			if taken[rank] && !strings.EqualFold(c.Name, rank) {
				part.Name = c.Name + "_" + rank
			}
			for i, lineage := range c.Values {
				part.Values[i] = taxonAt(lineage, rank)
			}
			columns, taken[rank] = append(columns, part), true
		}
	}
	m.Columns = columns
}

// taxonAt gives "" if the lineage stops short of the rank, or is GTDB-Tk's "Unclassified".
func taxonAt(lineage, rank string) string {
	for taxon := range strings.SplitSeq(lineage, ";") {
		letter, name, ok := strings.Cut(strings.TrimSpace(taxon), "__")
		if ok && (letter == rank[:1] || letter == "k" && rank == "domain") {
			return strings.TrimSpace(name)
		}
	}
	return ""
}
