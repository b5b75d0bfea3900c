package seqfile

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"allpairs/io/input"
)

const partSize = 64 << 10

// A lineReader reads lines that end in LF, CRLF or CR. One longer than
// partSize comes in several parts.
type lineReader struct {
	ctx  context.Context
	text *bufio.Reader

	last          []byte // what next returned
	start, offset int64  // in the text: of that, and of what follows its line end

	number     int  // of the line that was read last
	continued  bool // the last part was not its line's first
	unfinished bool // the last part was not its line's last
	drained    bool // all that is left of the file is in the buffer
}

func newLineReader(ctx context.Context, r io.Reader) *lineReader {
	return &lineReader{ctx: ctx, text: bufio.NewReaderSize(input.Text(r), partSize)}
}

// next returns a line or a part of one, which is valid until the next call.
func (l *lineReader) next() ([]byte, error) {
	text, _ := l.text.Peek(l.text.Buffered())
	end := bytes.IndexAny(text, "\r\n")
	// A CR at the end of the buffer may be half of a CRLF.
	if !l.drained && (end < 0 || end == len(text)-1) {
		err := context.Cause(l.ctx)
		if err == nil {
			text, err = l.text.Peek(partSize)
		}
		if l.drained = err == io.EOF; err != nil && !l.drained {
			return nil, err
		}
		end = bytes.IndexAny(text, "\r\n")
	}
	if len(text) == 0 {
		return nil, io.EOF
	}
	if l.continued = l.unfinished; !l.continued {
		l.number++
	}
	used := end + 1
	switch l.unfinished = false; {
	case end < 0:
		end, used, l.unfinished = len(text), len(text), !l.drained
	case end == partSize-1:
		used, l.unfinished = end, true
	case hasPrefix(text[end:], "\r\n"):
		used++
	}
	_, err := l.text.Discard(used)
	l.last, l.start, l.offset = text[:end], l.offset, l.offset+int64(used)
	return text[:end], err
}

// trim also drops the byte-order mark that cat leaves where it joined two files.
func trim(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
}

func hasPrefix(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

// hasKeyword reports whether a line starts with the keyword as a whole word.
func hasKeyword(line []byte, keyword string) bool {
	return hasPrefix(line, keyword) && (len(line) == len(keyword) || line[len(keyword)] <= ' ')
}
