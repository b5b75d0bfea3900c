package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const maxListLine = 64 << 10

// A row is a line of a list that names something.
type row struct {
	line        int
	path, label string
	rest        string // any further columns
}

func (f *finder) addList() error {
	rows, err := f.readList()
	if err != nil {
		return err
	}
	before, add := f.matches, f.addPaths
	if f.ListDir != "" {
		add = f.addNames
	}
	if err := add(rows); err != nil || f.matches > before {
		return err
	}
	return errors.New("it names no files")
}

func (f *finder) addPaths(rows []row) error {
	base := f.listBase(rows)
	for i, r := range rows {
		if r.rest != "" {
			return fmt.Errorf("line %d has more than two columns; keep only the path and the label", r.line)
		}
		path := under(base, r.path)
		if !exists(path) {
			if (i > 0 || !isHeading(r)) && !f.excludes(f.absolute(path)) {
				f.problem(f.absolute(path), fmt.Sprintf("no such file or directory (line %d of the list)%s", r.line, listHint(base, r)))
			}
		} else if err := f.add(path, r.label); err != nil {
			return fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	return nil
}

// listBase returns the folder that relative paths start from: the current one,
// unless they make sense only from the list's own. One choice holds for the
// whole list, so that a missing file is never replaced by its namesake.
func (f *finder) listBase(rows []row) string {
	fits := func(dir string) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return !filepath.IsAbs(r.path) && exists(under(dir, r.path)) })
	}
	own := filepath.Dir(f.absolute(f.List))
	switch {
	case own == f.workDir || !fits(own):
	case !fits(f.workDir):
		return own
	default:
		f.warn("the paths in %s start from the current folder, though some also fit the list's own folder", f.List)
	}
	return f.workDir
}

// under is filepath.Join without the cleaning, which is for finder.absolute.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// exists is false only if path is absent. Any other error is reported when the path is added.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

func isHeading(r row) bool {
	return slices.Contains([]string{"path", "file", "filename", "name"}, strings.ToLower(r.path))
}

// listHint guesses why a listed path does not exist.
func listHint(base string, r row) string {
	path := r.path
	switch i := strings.IndexAny(path, ",; "); {
	case r.label != "" && exists(under(base, r.label)):
		return "; put the path first and the label second"
	case i > 0 && exists(under(base, path[:i])):
		return "; put a tab between a path and its label"
	case strings.Contains(path, `\`):
		return `; separate folders with /, not \`
	case strings.ContainsAny(path, "*?$") || path[0] == '~':
		return "; a list does not expand *, ?, ~ or variables"
	case strings.ContainsFunc(path, func(c rune) bool { return c > unicode.MaxASCII }):
		return "; accents must be encoded as they are in the file's name"
	case filepath.Ext(path) == "":
		return "; start a title with #, or add --list-dir for a CVTree 3 list"
	}
	return ""
}

func (f *finder) readList() ([]row, error) {
	if f.List == "-" {
		return parseList(os.Stdin, f.ListDir != "")
	}
	r, err := Open(f.List)
	if err != nil {
		return nil, errors.New(cause(f.List, err))
	}
	defer r.Close()
	return parseList(r, f.ListDir != "")
}

func parseList(r io.Reader, cvtree bool) ([]row, error) {
	lines := bufio.NewScanner(Text(r))
	lines.Buffer(nil, maxListLine)
	lines.Split(scanLines)
	var rows []row
	line := 1
	for ; lines.Scan(); line++ {
		cells, err := parseLine(lines.Text(), cvtree)
		if err != nil {
			return nil, fmt.Errorf("line %d %w", line, err)
		}
		if len(cells) > 0 {
			cells = append(cells, "")
			rows = append(rows, row{line, cells[0], cells[1], strings.TrimSpace(strings.Join(cells[2:], " "))})
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than the limit of %d KiB; put one path on each line", line, maxListLine>>10)
	}
	return rows, lines.Err()
}

// parseLine returns the cells of a line that are not empty.
func parseLine(line string, cvtree bool) ([]string, error) {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) // lists get joined with cat
	switch {
	case line == "" || line[0] == '#':
		return nil, nil
	case strings.Contains(line, "\x00"):
		return nil, errors.New("has NUL bytes; save the list as UTF-8 text, with one path on each line")
	case line[0] == '>':
		return nil, errors.New("is a FASTA header; give sequence files without --list")
	}
	cells := strings.Split(line, "\t")
	if cvtree && len(cells) == 1 {
		cells = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == ',' })
	}
	for i, cell := range cells {
		cells[i] = unquote(strings.TrimSpace(cell))
	}
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), nil
}

// unquote undoes what a spreadsheet does to a cell.
func unquote(cell string) string {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	return strings.TrimSpace(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
}

// scanLines splits at LF, CRLF or CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
