package metadata

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"allpairs/io/input"
)

// maxBytes leaves room for the largest table in common use, GTDB's of all its genomes.
const maxBytes = 1 << 30

// readText returns a file's text, with a line feed at the end of every line.
func readText(path string) (string, error) {
	file, err := input.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded := bufio.NewReader(input.Text(file))
	start, _ := decoded.Peek(decoded.Size())
	if err := checkStart(string(start)); err != nil {
		return "", fmt.Errorf("%s %w", path, err)
	}
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(decoded, maxBytes+1)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if text.Len() > maxBytes {
		return "", fmt.Errorf("%s has more than 1 GiB of text; keep only the rows and columns that you need", path)
	}
	text.WriteByte('\n')
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), nil
}

func checkStart(start string) error {
	switch {
	case strings.HasPrefix(start, "PK\x03\x04") || strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return errors.New("is a workbook, such as .xlsx or .ods, or a zip file; save the sheet as CSV or TSV")
	case strings.Contains(start, "\x00"):
		return errors.New("is not text in UTF-8; save the table as CSV UTF-8")
	case strings.HasPrefix(start, ">"):
		return errors.New("looks like FASTA; give a CSV or TSV table with a row for each genome")
	}
	return nil
}

// A row is one that has something in it.
type row struct {
	line  int // from 1
	cells []string
}

// A sheet is text that is cut into rows each time that they are needed, so
// that only the rows that match a label take memory of their own.
type sheet struct {
	text      string
	separator rune

	// strayQuotes is set if the quotes are not those of CSV. NCBI's tables, for
	// one, quote no cell, and have names such as "Candidatus Pelagibacter" sp.
	strayQuotes bool
}

func (s sheet) reader() *csv.Reader {
	r := csv.NewReader(strings.NewReader(s.text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = s.separator, -1, s.strayQuotes, s.separator != '\t'
	return r
}

func newSheet(text string, separator rune) sheet {
	s := sheet{text: text, separator: separator}
	if strings.Contains(text, `"`) {
		var err error
		for r := s.reader(); err == nil; {
			_, err = r.Read()
		}
		s.strayQuotes = err != io.EOF
	}
	return s
}

// rows gives each row in turn. An error is the last thing that it gives.
func (s sheet) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		give := func(r row) bool {
			for i := range r.cells {
				r.cells[i] = CleanCell(r.cells[i])
			}
			// QIIME 2 puts the columns' types under their headings.
			return filled(r.cells) == 0 || strings.HasPrefix(r.cells[0], "#q2:") || yield(r, nil)
		}
		if s.strayQuotes && s.separator == '\t' {
			line := 0
			for text := range strings.Lines(s.text) {
				if line++; !give(row{line, splitAtTabs(text)}) {
					return
				}
			}
			return
		}
		for r := s.reader(); ; {
			cells, err := r.Read()
			if err != nil {
				if err != io.EOF {
					yield(row{}, err)
				}
				return
			}
			line, _ := r.FieldPos(0)
			if s.strayQuotes && slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
				yield(row{}, fmt.Errorf("line %d has a quote that does not close at the end of its cell; remove it, or save the table from a spreadsheet", line))
				return
			}
			if !give(row{line, cells}) {
				return
			}
		}
	}
}

// splitAtTabs takes quotes off a cell only where they are around all of it.
func splitAtTabs(line string) []string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cells[i] = cell[1 : len(cell)-1]
		}
	}
	return cells
}

// CleanCell puts a cell on one line, and drops the differences in white space and
// in how accents are stored, which nobody can see and which would split a group in two.
func CleanCell(cell string) string {
	return strings.Join(strings.Fields(strings.Trim(norm.NFC.String(cell), "\ufeff\u200b")), " ")
}

// filled counts the cells that are not empty.
func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// isMissing knows how R, pandas, spreadsheets and databases write a blank.
func isMissing(cell string) bool {
	return slices.Contains([]string{"NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}, cell)
}
