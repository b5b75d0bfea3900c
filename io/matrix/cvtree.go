package matrix

import (
	"bytes"
	"strings"
)

// openCVTree reads what CVTree 3 writes unless asked for text: a line with the
// count, a line for each name, and the lower triangle as float64.
func (r *Reader) openCVTree(n int) (found bool, err error) {
	file, err := r.contents()
	if err != nil {
		return false, nil
	}
	var lines []string
	for len(lines) <= n {
		line, err := file.ReadSlice('\n')
		if err != nil || bytes.IndexByte(line, 0) >= 0 {
			return false, nil
		}
		lines = append(lines, strings.TrimSpace(string(line)))
	}
	if start, _ := file.Peek(512); !bytes.ContainsFunc(start, func(c rune) bool { return c > '~' || c == 0 }) {
		return false, nil
	}
	spool, size, err := r.copyToSpool(file)
	if err != nil {
		return true, err
	}
	if size != 8*lower.start(n, n) {
		return false, nil
	}
	r.Layout.Rows = lines[1:]
	if err := r.Layout.checkLabels(); err != nil {
		return true, err
	}
	return true, r.useGrid(spooledGrid(spool, lower, n, n))
}
