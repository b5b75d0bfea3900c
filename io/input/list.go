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
	"syscall"
	"unicode"

	"github.com/dustin/go-humanize"

	"allpairs/internal/sys/plaintext"
	"allpairs/internal/sys/remote"
)

const (
	maxListLine  = 64 << 10
	maxListLines = 4_000_000 // twice the files that can be planned for, which leaves room for blank lines
	maxListBytes = 512 << 20
	maxListBad   = 100_000 // each is kept, sent to every rank, and looked for on every host

	// A list with more rows than this, of which none exists, is some other kind of file or in the wrong folder.
	fewRows = 20
)

// A row is a line of a list that names something.
type row struct {
	line        int
	path, label string
	rest        string // any further columns
	maybeTitle  bool   // it is above the heading, so it counts only if it names a file or folder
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
	for _, r := range rows {
		if err := f.checkURLs(base, r); err != nil {
			return err
		}
	}
	if len(rows) > fewRows && len(rows) <= maxListBad && !slices.ContainsFunc(rows, func(r row) bool { return f.isRemote(r) || exists(under(base, r.path)) }) {
		f.noneExists(base, rows, listHint(base, rows[len(rows)-1]))
		return nil
	}
	for i, r := range rows {
		path := under(base, r.path)
		if len(f.Problems) > maxListBad {
			return f.tooManyBad()
		}
		if r.maybeTitle && !exists(path) {
			continue
		}
		if r.rest != "" {
			return fmt.Errorf("line %d has more than two columns; keep only the path and the label, or add a heading that names those two", r.line)
		}
		if f.isRemote(r) {
			if err := f.addRemote(r); err != nil {
				return err
			}
		} else if !exists(path) {
			if (i > 0 || !isHeading(r)) && !f.excludes(f.absolute(path)) {
				f.problem(f.absent(base, r), fmt.Sprintf("no such file or directory (line %d of the list)%s", r.line, listHint(base, r)))
			}
		} else if err := f.add(path, r.label); err != nil {
			return fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	return nil
}

// noneExists stands for a problem on every row, of which there may be thousands. It
// gives one row's path, so that other hosts can tell whether this one lacks a mount.
func (f *finder) noneExists(base string, rows []row, hint string) {
	last := rows[len(rows)-1] // the first may be a heading
	f.problem(f.absent(base, last), fmt.Sprintf("no such file or directory (line %d of the list %s), and none of its other %d names exists%s",
		last.line, plaintext.Encode(f.List), len(rows)-1, hint))
}

// absent returns the path to report for a row that names no file. It may have
// been meant for a remote name, or be a URL that lacks its scheme.
func (f *finder) absent(base string, r row) string {
	if f.Download || remote.IsName(r.path) {
		r.path = remote.Safe(r.path)
	}
	return f.absolute(under(base, r.path))
}

func (f *finder) tooManyBad() error {
	p := f.Problems[len(f.Problems)-1]
	return fmt.Errorf("more than the limit of %s of its paths cannot be used, such as %.200q: %s", humanize.Comma(maxListBad), p.Path, p.Cause)
}

// listBase returns the folder that relative paths start from: the current one,
// unless they make sense only from the list's own. One choice holds for the
// whole list, so that a missing file is never replaced by its namesake.
func (f *finder) listBase(rows []row) string {
	fits := func(dir string) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return !filepath.IsAbs(r.path) && !f.isRemote(r) && exists(under(dir, r.path)) })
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

// exists is false only if path is absent, or could not be there. Any other error is reported when the path is added.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG)
}

func isTooLong(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, syscall.ENAMETOOLONG)
}

// listHint guesses why a listed path does not exist.
func listHint(base string, r row) string {
	path := r.path
	switch i := strings.IndexAny(path, ",; "); {
	case r.label != "" && exists(under(base, r.label)):
		return "; put the path first and the label second, or add the heading label<TAB>path"
	case i > 0 && exists(under(base, path[:i])):
		return "; put a tab between a path and its label, or add a heading such as path,label"
	case isTooLong(under(base, path)):
		return "; the line is too long for a path, and data files are given without --list"
	case strings.Contains(path, `\`):
		return `; separate folders with /, not \`
	case remote.IsName(path):
		return "; a remote name needs --download COMMAND"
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
		r, err := Decompress(os.Stdin)
		if err != nil {
			return nil, err
		}
		return parseList(r, f.ListDir != "")
	}
	r, err := Open(f.List)
	if err != nil {
		return nil, errors.New(cause(f.List, err))
	}
	defer r.Close()
	return parseList(r, f.ListDir != "")
}

func parseList(r io.Reader, cvtree bool) ([]row, error) {
	lines, err := readLines(r, maxListLines, maxListBytes)
	h, found := findHeading(lines)
	if !found || cvtree {
		return plainRows(lines, cvtree), err
	}
	titles := plainRows(lines[:h.line-1], false)
	for i := range titles {
		titles[i].maybeTitle = true
	}
	if h.isPlain(lines) {
		clear(lines[:h.line])
		return append(titles, plainRows(lines, false)...), nil
	}
	rows, err := h.rows(lines)
	return append(titles, rows...), err
}

// plainRows takes each line's first cell for the path, and its second for the label.
func plainRows(lines []string, cvtree bool) []row {
	rows := make([]row, 0, len(lines))
	for i, line := range lines {
		if cells := splitCells(line, cvtree); len(cells) > 0 {
			cells = append(cells, "")
			rows = append(rows, row{line: i + 1, path: cells[0], label: cells[1], rest: strings.TrimSpace(strings.Join(cells[2:], " "))})
		}
	}
	return rows
}

// readLines returns a list's lines, with comments blank. It does no more with
// them, so that refusing a list past the limits takes little time and memory.
func readLines(r io.Reader, mostLines, mostBytes int) (lines []string, err error) {
	text := bufio.NewScanner(Text(r))
	text.Buffer(nil, maxListLine)
	text.Split(scanLines)
	for size := 0; text.Scan(); {
		size += len(text.Bytes()) + 1
		whole := strings.TrimPrefix(text.Text(), "\ufeff") // lists get joined with cat
		switch line := strings.TrimSpace(whole); {
		case len(lines) == mostLines || size > mostBytes:
			return nil, fmt.Errorf("it is longer than the limit of %s lines or %d MiB; a list has one path on each line, and data files are given without --list",
				humanize.Comma(int64(mostLines)), mostBytes>>20)
		case line == "" || line[0] == '#':
			whole = ""
		case strings.Contains(line, "\x00"):
			return nil, fmt.Errorf("line %d has NUL bytes; save the list as UTF-8 text, with one path on each line", len(lines)+1)
		case line[0] == '>':
			return nil, fmt.Errorf("line %d is a FASTA header; give sequence files without --list", len(lines)+1)
		}
		lines = append(lines, whole)
	}
	if errors.Is(text.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than the limit of %d KiB; put one path on each line", len(lines)+1, maxListLine>>10)
	}
	return lines, text.Err()
}

// splitCells returns the cells of a line that are not empty.
func splitCells(line string, cvtree bool) []string {
	cells := strings.Split(strings.TrimSpace(line), "\t")
	if cvtree && len(cells) == 1 {
		cells = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == ',' })
	}
	for i, cell := range cells {
		cells[i] = unquote(strings.TrimSpace(cell))
	}
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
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
