package metadata

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"allpairs/internal/result/labels"
	"allpairs/internal/sys/number"
)

// doubts gathers, row by row, the signs that a file has been given another's
// row, or has lost its own to the program that saved the table.
type doubts struct {
	table  *Table
	labels []string

	begunBy map[string][]string // the labels that begin with some whole words
	longest map[string]row      // for a label, the row with the longest ID that begins it

	numbered map[float64][]string // the labels that a spreadsheet would turn into a number
	asNumber map[string]string    // for such a label, an ID that has that number in another spelling

	unreadable *row // the first whose ID is not UTF-8 and names no label

	// Where the first column was taken for row numbers: how many cells of it and
	// of the column of IDs name a label, and whether they ever name different ones.
	byNumber, byID int
	disagree       bool
}

func newDoubts(t *Table, all []string) *doubts {
	d := &doubts{table: t, labels: all, begunBy: map[string][]string{}, longest: map[string]row{}, numbered: map[float64][]string{}, asNumber: map[string]string{}}
	for _, label := range all {
		folded := withoutSource(labels.Folded(label))
		for i, r := range folded {
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				d.begunBy[folded[:i]] = append(d.begunBy[folded[:i]], label)
			}
		}
		if v, ok := numberIn(fullAccession(label)); ok {
			// Excel shows, and so saves, six digits of a long number.
			short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'E', 5, 64), 64)
			if d.numbered[v] = append(d.numbered[v], label); short != v && math.Abs(v) >= 1e11 {
				d.numbered[short] = append(d.numbered[short], label)
			}
		}
	}
	return d
}

// fullAccession returns the accession that begins a label, with its version, or else the label.
func fullAccession(label string) string {
	if accessions := labels.Accessions(label); accessions != nil {
		return accessions[len(accessions)-1]
	}
	return label
}

func numberIn(text string) (float64, bool) {
	v, notation := number.Parse(text)
	return v, notation >= number.NoMark
}

// see takes a row, and the labels that its ID names.
func (d *doubts) see(r row, f finder, found []string) {
	t := d.table
	id := r.cells[t.id]
	for _, label := range d.begunBy[withoutSource(labels.Folded(id))] {
		if other, ok := d.longest[label]; !ok || d.idLength(r) > d.idLength(other) {
			d.longest[label] = r
		}
	}
	if v, ok := numberIn(id); ok {
		for _, label := range d.numbered[v] {
			if id != fullAccession(label) {
				d.asNumber[label] = id
			}
		}
	}
	if found == nil && d.unreadable == nil && !utf8.ValidString(id) && !isRemark(r) {
		d.unreadable = &r
	}
	if t.rowNumbers && !t.idIsGiven {
		_, numbered := f.find(r.cells[0])
		d.byNumber, d.byID = d.byNumber+min(len(numbered), 1), d.byID+min(len(found), 1)
		d.disagree = d.disagree || found != nil && !slices.Equal(numbered, found)
	}
}

func (d *doubts) idLength(r row) int { return len(withoutSource(r.cells[d.table.id])) }

// check refuses a match that may well be wrong.
func (d *doubts) check(rowOf map[string]*candidate) error {
	t := d.table
	if d.disagree && d.byNumber >= d.byID {
		return fmt.Errorf("%s: the IDs could be in %q or in %q; say which with --id-column", t.path, t.name(0), t.name(1))
	}
	for _, label := range d.labels {
		own := rowOf[label]
		if own == nil && d.unreadable != nil {
			return t.notUTF8(d.unreadable.line, d.unreadable.cells[t.id])
		}
		// S1_2_contigs begins with the accession S1, but is more likely the file of S1_2.
		if other, ok := d.longest[label]; ok && own != nil && own.way >= accession && d.idLength(other) > d.idLength(own.row) && !t.sameValues(own.cells, other.cells) {
			return fmt.Errorf("%s: lines %d and %d: %q begins with both %q and %q; give it a row with its whole label", t.path, own.line, other.line, label, own.cells[t.id], other.cells[t.id])
		}
	}
	return nil
}

// rewrittenID names an ID that a spreadsheet seems to have made of one of these labels, or returns "".
func (d *doubts) rewrittenID(unmatched []string) string {
	for _, label := range unmatched {
		if id, ok := d.asNumber[label]; ok {
			return fmt.Sprintf("a spreadsheet seems to have taken IDs for numbers, and turned %q into %q; format the column as text, and enter them again", fullAccession(label), id)
		}
	}
	return ""
}

// rewrittenAs is rewrittenID for the labels that share an ID's number with its own label.
func (d *doubts) rewrittenAs(id, own string) string {
	v, ok := numberIn(id)
	if !ok {
		return ""
	}
	return d.rewrittenID(slices.DeleteFunc(slices.Clone(d.numbered[v]), func(label string) bool { return label == own }))
}
