package metadata

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"allpairs/internal/result/labels"
)

// The ways in which an ID can name a label, the surest first.
const (
	exactly     = iota
	looksAlike  // see labels.Folded
	accession   // the ID begins the label
	unversioned // the ID has a version, which the label lacks
	ways
)

// A finder holds, for each way, the labels that each ID would name.
type finder [ways]map[string][]string

func newFinder(all []string) (f finder) {
	for way := range f {
		f[way] = map[string][]string{}
	}
	for _, label := range all {
		if f[exactly][label] != nil {
			continue
		}
		add := func(way int, id string) { f[way][id] = append(f[way][id], label) }
		folded := labels.Folded(cleanCell(label))
		add(exactly, label)
		add(looksAlike, folded)
		accessions := labels.Accessions(withoutSource(folded))
		for _, id := range accessions {
			add(accession, id)
		}
		if len(accessions) == 1 {
			add(unversioned, accessions[0])
		}
	}
	return f
}

// versioned is an accession as NCBI gives them, so that s1.2 is not taken for a version of s1.
var versioned = regexp.MustCompile(`^([A-Z_]+\d{5,})\.\d+$`)

// find returns the labels that an ID names in the surest way that it names any.
func (f finder) find(id string) (way int, found []string) {
	folded := labels.Folded(id)
	ids := [ways]string{exactly: id, looksAlike: folded, accession: withoutSource(folded)}
	if match := versioned.FindStringSubmatch(ids[accession]); match != nil {
		ids[unversioned] = match[1]
	}
	for way, id := range ids {
		if found = f[way][id]; found != nil {
			return way, found
		}
	}
	return 0, nil
}

// withoutSource drops the GB_ or RS_ by which GTDB marks GenBank's and RefSeq's accessions.
func withoutSource(id string) string {
	if strings.HasPrefix(id, "GB_GCA_") || strings.HasPrefix(id, "RS_GCF_") {
		return id[len("GB_"):]
	}
	return id
}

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
	f := newFinder(labels)
	var candidates []candidate
	var spareRows, spareFiles unmatched
	total := 0
	err := t.eachRow(func(r row) error {
		switch way, found := f.find(r.cells[t.id]); {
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
	rowOf, err := t.assign(candidates, &spareRows)
	if err != nil {
		return nil, err
	}
	if _, found := f.find(t.heading.cells[t.id]); found != nil && rowOf[found[0]] == nil {
		return nil, fmt.Errorf("%s has no headings: line %d is the row of %q; add a first line that names the columns", t.path, t.heading.line, found[0])
	}
	if len(rowOf) == 0 && len(labels) > 0 {
		return nil, t.explainNoMatch(f, labels[0], spareRows)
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
	return m, nil
}

// assign gives labels their rows. Whole labels go first, so that S1 and
// S1_rerun can each have a row.
func (t *Table) assign(candidates []candidate, spare *unmatched) (map[string]*candidate, error) {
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
			return nil, fmt.Errorf("%s: lines %d and %d are duplicate rows for %q, with different values; remove one", t.path, other.line, c.line, free[0])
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
func (t *Table) explainNoMatch(f finder, label string, spare unmatched) error {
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
	advice := "put the labels, or the accessions that begin them, in the first column, or name their column with --id-column"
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
			if !utf8.ValidString(r.cells[k]) || !utf8.ValidString(heading) {
				return nil, fmt.Errorf("%s: line %d: %.60q in column %q is not UTF-8; save the table as CSV UTF-8", t.path, r.line, r.cells[k], heading)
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
