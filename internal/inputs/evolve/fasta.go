package evolve

import (
	"bufio"
	"strconv"
)

const lineWidth = 80

// A fastaWriter numbers records and wraps their lines. Its bufio.Writer
// remembers an error, so only the last write of a call is checked.
type fastaWriter struct {
	w       *bufio.Writer
	name    string
	records int64
	column  int
}

func (f *fastaWriter) write(piece []byte, startsRecord bool) (err error) {
	if startsRecord {
		f.endLine()
		f.records++
		f.w.WriteString(">" + f.name + "_" + strconv.FormatInt(f.records, 10) + "\n")
	}
	for len(piece) > 0 {
		if f.column == lineWidth {
			f.endLine()
		}
		n := min(len(piece), lineWidth-f.column)
		_, err = f.w.Write(piece[:n])
		piece, f.column = piece[n:], f.column+n
	}
	return err
}

func (f *fastaWriter) endLine() {
	if f.column > 0 {
		f.w.WriteByte('\n')
		f.column = 0
	}
}

func (f *fastaWriter) finish() error {
	f.endLine()
	return f.w.Flush()
}
