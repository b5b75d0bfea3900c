package metadata

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// A candidate is a row whose ID names some labels.
type candidate struct {
	row
	way    int
	labels []string
}

// unmatched counts rows or files, and keeps the names of the first.
type unmatched struct {
	count int
	names []string
}

const mostNamed = 20

func (u *unmatched) add(name string) {
	if u.count++; u.count <= mostNamed {
		u.names = append(u.names, name)
	}
}

func (u unmatched) String() string { return quoteSome(u.names, u.count, mostNamed) }

// Match finds each label's row. An ID is a whole label, or else the accession
// that begins one, with or without its version. It is an error if a label could
// have either of two rows, if a row could be for either of two labels, or if
// no label has a row.
func (t *Table) Match(labels []string) (*Matched, error) {
	f, doubts := newFinder(labels), newDoubts(t, labels)
	var candidates []candidate
	var spareRows, spareFiles unmatched
	total := 0
	err := t.eachRow(func(r row) error {
		way, found := f.find(r.cells[t.id])
		switch doubts.see(r, f, found); {
		case found != nil:
			candidates = append(candidates, candidate{r, way, found})
		case isRemark(r) && filled(r.cells) == 1:
			return nil
		default:
			spareRows.add(cmp.Or(r.cells[t.id], fmt.Sprintf("line %d", r.line)))
		}
		total++
		return nil
	})
	if err != nil {
		return nil, err
	}
	rowOf, err := t.assign(candidates, &spareRows, doubts)
	if err == nil {
		err = doubts.check(rowOf)
	}
	if err != nil {
		return nil, err
	}
	if _, found := f.find(t.heading.cells[t.id]); found != nil && rowOf[found[0]] == nil {
		return nil, fmt.Errorf("%s has no headings: line %d is the row of %q; add a first line that names the columns", t.path, t.heading.line, found[0])
	}
	rewritten := doubts.rewrittenID(slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return rowOf[label] != nil }))
	if len(rowOf) == 0 && len(labels) > 0 {
		return nil, t.explainNoMatch(f, labels[0], spareRows, rewritten)
	}
	rows := make([]*candidate, len(labels))
	for i, label := range labels {
		if rows[i] = rowOf[label]; rows[i] == nil {
			spareFiles.add(label)
		}
	}
	m, err := t.columns(rows)
	if err != nil {
		return nil, err
	}
	if spareRows.count > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("%s: no file matches %d of its %d rows: %s", t.path, spareRows.count, total, spareRows))
	}
	if spareFiles.count > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("%s: no row matches %d of the %d files: %s", t.path, spareFiles.count, len(labels), spareFiles))
	}
	if rewritten != "" {
		m.Notes = append(m.Notes, t.path+": "+rewritten)
	}
	return m, nil
}

// assign gives labels their rows. Whole labels go first, so that S1 and
// S1_rerun can each have a row.
func (t *Table) assign(candidates []candidate, spare *unmatched, doubts *doubts) (map[string]*candidate, error) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.way - b.way })
	rowOf := map[string]*candidate{}
	for i := range candidates {
		c := &candidates[i]
		free := slices.DeleteFunc(slices.Clone(c.labels), func(label string) bool { return rowOf[label] != nil && rowOf[label].way < c.way })
		if len(free) > 1 {
			return nil, fmt.Errorf("%s: line %d: the ID %q matches both %q and %q; give each of them a row with its whole label", t.path, c.line, c.cells[t.id], free[0], free[1])
		}
		if len(free) == 0 {
			spare.add(c.cells[t.id])
			continue
		}
		switch other := rowOf[free[0]]; {
		case other == nil:
			rowOf[free[0]] = c
		case !t.sameValues(other.cells, c.cells):
			advice := cmp.Or(doubts.rewrittenAs(c.cells[t.id], free[0]), "remove one")
			return nil, fmt.Errorf("%s: lines %d and %d are duplicate rows for %q, with different values; %s", t.path, other.line, c.line, free[0], advice)
		}
	}
	return rowOf, nil
}

// holdsValues is false for the columns that only say which row this is.
func (t *Table) holdsValues(column int) bool { return column != t.id && !(column == 0 && t.rowNumbers) }

func (t *Table) sameValues(a, b []string) bool {
	for i := range a {
		if a[i] != b[i] && t.holdsValues(i) {
			return false
		}
	}
	return true
}

// explainNoMatch names another column if that one has the IDs.
func (t *Table) explainNoMatch(f finder, label string, spare unmatched, rewritten string) error {
	if spare.count == 0 {
		return fmt.Errorf("%s has headings, but no rows", t.path)
	}
	hits := make([]int, len(t.heading.cells))
	err := t.eachRow(func(r row) error {
		for i, cell := range r.cells {
			if _, found := f.find(cell); found != nil {
				hits[i]++
			}
		}
		return nil
	})
	advice := cmp.Or(rewritten, "put the labels, or the accessions that begin them, in the first column, or name their column with --id-column")
	if most := slices.Max(hits); most > 0 {
		advice = fmt.Sprintf("try --id-column %q", t.name(slices.Index(hits, most)))
	}
	return cmp.Or(err, fmt.Errorf("%s: no row matches a file: column %q has IDs such as %.200q, and the labels look like %q; %s",
		t.path, t.name(t.id), spare.names[0], label, advice))
}

func (t *Table) name(column int) string {
	return cmp.Or(t.heading.cells[column], fmt.Sprintf("column %d", column+1))
}

// columns turns the labels' rows, some of them nil, into columns.
func (t *Table) columns(rows []*candidate) (*Matched, error) {
	m, lines := &Matched{Path: t.path}, make([]int, len(rows))
	for k, heading := range t.heading.cells {
		c := Column{Name: t.name(k), Values: make([]string, len(rows)), path: t.path, lines: lines}
		for i, r := range rows {
			if r == nil {
				continue
			}
			if !utf8.ValidString(r.cells[k]) {
				return nil, t.notUTF8(r.line, r.cells[k])
			}
			if lines[i] = r.line; k == t.id || !isMissing(r.cells[k]) {
				c.Values[i] = r.cells[k]
			}
		}
		switch {
		case k == t.id:
			m.ids = c
		case t.holdsValues(k) && (heading != "" || filled(c.Values) > 0):
			m.Columns = append(m.Columns, c)
		}
	}
	m.splitLineages()
	return m, nil
}
