// Package fasta streams the sequences of a FASTA file.
//
// Memory is fixed, whatever the length of a line or record. Line ends, white
// space, byte-order marks and comments never change the residues read, and any
// other byte that cannot be part of a sequence is an error.
//
// The package is exported for allpairs's own use and keeps working, but package
// spmd is the supported API.
package fasta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"

	"allpairs/internal/sys/fastalimit"
	"allpairs/io/input"
	"allpairs/io/internal/suffix"
)

// Extensions returns the usual endings of FASTA file names.
func Extensions() []string { return suffix.Fasta() }

// limits holds the most bytes that a file, a line, and a header or comment may have.
type limits struct{ file, line, header int64 }

const (
	textSize    = 64 << 10
	pieceSize   = 256 << 10
	stride      = 8  // residues are checked and copied this many at a time
	lookAheadAt = 32 // a file or line is unusually long at its limit divided by this
)

type buffers struct {
	text  [textSize + stride]byte
	piece [pieceSize + textSize + stride]byte
}

// bufferPool saves a job of many tiny files from clearing new buffers for each.
var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// A Reader reads one file.
type Reader struct {
	source io.Reader
	limits limits
	buf    *buffers
	err    error // what every further call returns

	pos, end int   // the unread part of buf.text
	offset   int64 // of buf.text in the file
	drained  bool  // source has no more

	line      int
	lineStart int64
	afterCR   int64 // the offset after the last CR, where an LF ends no further line

	check func() error // checks the whole file against the limits; nil once used. See LookAhead.

	inRecord    bool
	headerLine  int // of the record
	hasResidues bool
}

// NewReader returns a Reader of r, which must be decompressed already.
func NewReader(r io.Reader) *Reader {
	return &Reader{
		source:  input.Text(r),
		limits:  limits{file: fastalimit.Bytes, line: 1 << 30, header: 16 << 20},
		buf:     bufferPool.Get().(*buffers),
		line:    1,
		afterCR: -1,
	}
}

// LookAhead is for a caller that keeps the residues. Once the file or a line is
// unusually long, r opens the file again and skims it, so that one past a limit
// is refused before gigabytes of it are kept.
func (r *Reader) LookAhead(ctx context.Context, open func() (io.ReadCloser, error)) {
	r.check = func() error {
		file, err := open()
		if err != nil {
			return err
		}
		defer file.Close()
		ahead := NewReader(file)
		ahead.limits = r.limits
		for err == nil && ctx.Err() == nil {
			_, _, err = ahead.Next()
		}
		if err == io.EOF {
			return nil
		}
		return cmp.Or(err, context.Cause(ctx))
	}
}

// Next returns the next piece of a record: between 1 byte and 1 MiB of residues
// in either case and the symbols * - . ?, as written. The piece is valid until
// the next call, and more says that its record continues in the next piece.
//
// Records with no residues are skipped. After the last piece the error is
// io.EOF, unless the file had no residues at all.
func (r *Reader) Next() (residues []byte, more bool, err error) {
	if r.err != nil {
		return nil, false, r.err
	}
	n, more, err := r.readPiece()
	if err == nil && (n == len(noSequence) || n == len(noUTR)) {
		err = r.checkPlaceholder(r.buf.piece[:n])
	}
	if err == nil && n > 0 {
		r.hasResidues = true
		return r.buf.piece[:n], more, nil
	}
	if r.err = err; err == nil {
		r.err = r.endOfFile()
	}
	bufferPool.Put(r.buf)
	r.buf = nil
	return nil, false, r.err
}

func (r *Reader) endOfFile() error {
	switch {
	case r.hasResidues:
		return io.EOF
	case r.inRecord:
		return errors.New("it has headers but no sequence")
	case r.at() > 0:
		return errors.New("it is empty but for blank lines or comments")
	}
	return errors.New("it is empty")
}

// readPiece fills buf.piece up to the end of a record, and returns its length.
func (r *Reader) readPiece() (n int, more bool, err error) {
	for err == nil {
		if r.end-r.pos < utf8.UTFMax && !r.drained {
			err = r.fill()
			continue
		}
		if r.pos == r.end {
			break
		}
		switch c := r.buf.text[r.pos]; {
		case c == '\n' || c == '\r':
			r.endLine(c)
		case r.inRecord && isSequence(c):
			if n >= pieceSize {
				return n, true, nil
			}
			n = r.copyResidues(n)
		case c == '>': // even within a line, where cat joined a file that lacked its last newline
			if n > 0 {
				return n, false, nil
			}
			err = r.skipLine()
			r.inRecord, r.headerLine = true, r.line
		case c == ';' || c == '#':
			err = r.skipLine()
		default:
			err = r.skipSpace()
		}
	}
	return n, false, err
}

func isSequence(c byte) bool {
	return c|0x20-'a' < 26 || c == '*' || c == '-' || c == '.' || c == '?'
}

// copyResidues appends the next byte, and the run of residues after it, to the
// n bytes of buf.piece. The NUL that fill puts after the text ends any run.
func (r *Reader) copyResidues(n int) int {
	text, piece := r.buf.text[r.pos:], r.buf.piece[n:]
	piece[0] = text[0]
	for i := 1; ; i += stride {
		w := binary.LittleEndian.Uint64(text[i:])
		binary.LittleEndian.PutUint64(piece[i:], w)
		if others := nonLetters(w); others != 0 {
			i += bits.TrailingZeros64(others) / 8
			r.pos += i
			return n + i
		}
	}
}

// nonLetters sets the top bit of each byte of w that is not an ASCII letter.
func nonLetters(w uint64) uint64 {
	const ones = 0x0101010101010101
	lower := w&(0x7f*ones) | 0x20*ones
	fromA, pastZ := lower+(0x80-'a')*ones, lower+(0x7f-'z')*ones
	return (w | ^fromA | pastZ) & (0x80 * ones)
}

func (r *Reader) endLine(c byte) {
	if c == '\r' || r.at() != r.afterCR {
		r.line++
	}
	r.pos++
	r.lineStart = r.at()
	if c == '\r' {
		r.afterCR = r.lineStart
	}
}

// skipLine skips a header or comment, up to its line end.
func (r *Reader) skipLine() error {
	for start := r.at(); r.at()-start <= r.limits.header; {
		// A short window bounds the search for a kind of line end that the file never uses.
		rest := r.buf.text[r.pos:min(r.pos+512, r.end)]
		window := len(rest)
		for _, end := range [...]byte{'\n', '\r', 0} {
			if i := bytes.IndexByte(rest, end); i >= 0 {
				rest = rest[:i]
			}
		}
		r.pos += len(rest)
		if len(rest) < window || r.pos == r.end && r.drained {
			return nil
		}
		if r.pos == r.end {
			if err := r.fill(); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("line %d is a header or comment longer than the limit of %d MiB", r.line, r.limits.header>>20)
}

// skipSpace skips one space or invisible character, and refuses any other.
func (r *Reader) skipSpace() error {
	const byteOrderMark, zeroWidthSpace, dosEndOfFile = '\ufeff', '\u200b', '\x1a'
	c, size := utf8.DecodeRune(r.buf.text[r.pos:r.end])
	if !unicode.IsSpace(c) && c != byteOrderMark && c != zeroWidthSpace && c != dosEndOfFile {
		return r.notFasta()
	}
	r.pos += size
	return nil
}

// at returns the offset in the file of the next byte.
func (r *Reader) at() int64 { return r.offset + int64(r.pos) }

// fill moves the unread text to the front of the buffer, and reads more after it.
func (r *Reader) fill() error {
	switch {
	case r.at() > r.limits.file:
		return fastalimit.ErrTooLarge
	case r.at()-r.lineStart > r.limits.line:
		return fmt.Errorf("line %d is longer than the limit of %d GiB; wrap its sequence", r.line, r.limits.line>>30)
	case r.check != nil && (r.at() > r.limits.file/lookAheadAt || r.at()-r.lineStart > r.limits.line/lookAheadAt):
		check := r.check
		r.check = nil
		if err := check(); err != nil {
			return err
		}
	}
	r.offset = r.at()
	r.pos, r.end = 0, copy(r.buf.text[:], r.buf.text[r.pos:r.end])
	for r.end < textSize && !r.drained {
		n, err := r.source.Read(r.buf.text[r.end:textSize])
		if err != nil && err != io.EOF {
			return err
		}
		r.end, r.drained = r.end+n, err == io.EOF
	}
	r.buf.text[r.end] = 0
	return nil
}
