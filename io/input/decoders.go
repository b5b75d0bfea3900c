package input

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// A gzipReader reads one member after another. bgzip writes whole members, so
// a file that it did not finish is valid gzip; only the empty member with which
// it ends tells the two apart.
type gzipReader struct {
	stored  *bufio.Reader
	member  *gzip.Reader
	hasData bool // in this member
}

func newGzipReader(stored *bufio.Reader) (io.Reader, error) {
	member, err := gzip.NewReader(stored)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return &gzipReader{stored: stored, member: member}, nil
}

func (g *gzipReader) Read(p []byte) (int, error) {
	for {
		n, err := g.member.Read(p)
		g.hasData = g.hasData || n > 0
		if err == io.EOF {
			err = g.nextMember()
		}
		if n > 0 || err != nil || len(p) == 0 {
			return n, err
		}
	}
}

func (g *gzipReader) nextMember() error {
	if _, err := g.stored.Peek(1); err != nil {
		if err == io.EOF && g.hasData && bytes.HasPrefix(g.member.Extra, []byte("BC\x02\x00")) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	// The library takes the end of the file inside a header for a clean end.
	switch err := g.member.Reset(g.stored); {
	case err == io.EOF:
		return io.ErrUnexpectedEOF
	case err != nil:
		return err
	}
	g.member.Multistream(false)
	g.hasData = false
	return nil
}

// These hold decoders that finished a file. A new one clears a window of some
// MiB, however small its file. Making one fails only for bad options.
var (
	xzPool = sync.Pool{New: func() any {
		decoder, _ := xz.NewReader(nil, maxWindow)
		return decoder
	}}
	zstdPool = sync.Pool{New: func() any {
		// With a concurrency of 1 the decoder starts no goroutine, so needs no Close.
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		return decoder
	}}
)

type reusable interface {
	io.Reader
	Reset(io.Reader) error
}

// A borrowed decoder returns to its pool at io.EOF, and must not be read after that.
type borrowed struct {
	decoder reusable
	pool    *sync.Pool
}

func borrow(pool *sync.Pool, stored io.Reader) (io.Reader, error) {
	decoder := pool.Get().(reusable)
	return borrowed{decoder, pool}, decoder.Reset(stored)
}

func (b borrowed) Read(p []byte) (int, error) {
	n, err := b.decoder.Read(p)
	if err == io.EOF {
		b.pool.Put(b.decoder)
	}
	return n, err
}
