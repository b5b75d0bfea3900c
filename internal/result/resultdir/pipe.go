package resultdir

import (
	"bytes"
	"io"
	"os"
)

// A pipe is a source that can be read only once. It keeps what was read of it in
// looking for a tree, so that the matrix reader still gets every byte.
type pipe struct {
	file *os.File
	seen bytes.Buffer
	err  error // final, or a terminal would wait for a second Ctrl-D
}

func (p *pipe) Read(b []byte) (n int, err error) {
	if p.err == nil {
		n, p.err = p.file.Read(b)
	}
	return n, p.err
}

// peek reads from the start, up to a limit, and keeps what it reads.
func (p *pipe) peek(limit int64) io.Reader {
	return io.LimitReader(io.MultiReader(bytes.NewReader(p.seen.Bytes()), io.TeeReader(p, &p.seen)), limit)
}

// all reads from the start, for the last time.
func (p *pipe) all() io.Reader { return io.MultiReader(&p.seen, p) }
