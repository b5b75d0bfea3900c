package input

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

const (
	maxDecompressed = 64 << 30  // bytes that one file may decompress to
	maxWindow       = 256 << 20 // bytes of history that a decoder may hold
	maxBuffer       = 256 << 10
)

// Open returns a file's contents. It recognises gzip, zstd, xz and bzip2 by their
// first bytes, and decompresses them on the caller's thread. Reading fails if
// compressed data is truncated or damaged, or comes to more than 64 GiB.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	o := &openFile{file: file}
	if size := bufferSize(file); size < maxBuffer {
		o.buffer = bufio.NewReaderSize(file, size)
	} else {
		o.buffer = largeBuffers.Get().(*bufio.Reader)
		o.buffer.Reset(file)
	}
	if o.Reader, err = decompress(o.buffer, maxDecompressed); err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

var largeBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxBuffer) }}

type openFile struct {
	io.Reader
	file   *os.File
	buffer *bufio.Reader
}

func (o *openFile) Close() error {
	if o.buffer != nil && o.buffer.Size() == maxBuffer {
		largeBuffers.Put(o.buffer)
	}
	o.Reader, o.buffer = o.file, nil // a read now fails, and cannot see another file's bytes
	return o.file.Close()
}

// Decompress is Open for a stream. Given a bufio.Reader of the default size or
// more, whose contents are not compressed, it returns that same reader.
func Decompress(stored io.Reader) (io.Reader, error) {
	return decompress(bufio.NewReader(stored), maxDecompressed)
}

// bufferSize keeps tiny files cheap to open, and reads of large ones large.
func bufferSize(file *os.File) int {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return int(min(max(info.Size(), 512), maxBuffer))
	}
	return maxBuffer
}

func decompress(stored *bufio.Reader, limit int64) (io.Reader, error) {
	head, err := stored.Peek(10)
	if err != nil && err != io.EOF {
		return nil, err
	}
	d := &decompressor{left: limit}
	switch magic := string(head); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		d.format = "gzip"
		d.decoder, err = newGzipReader(stored)
	case isZstd(magic):
		d.format = "zstd"
		d.decoder, err = borrow(&zstdPool, stored)
	case strings.HasPrefix(magic, "\xfd7zXZ\x00"):
		d.format = "xz"
		d.decoder, err = borrow(&xzPool, stored)
	case isBzip2(magic):
		d.format = "bzip2"
		d.decoder, err = bzip2.NewReader(stored), nil
	default:
		return stored, nil
	}
	if err != nil {
		return nil, d.explain(err)
	}
	return d, nil
}

// isZstd also knows the skippable frame with which pzstd starts a file.
func isZstd(magic string) bool {
	return strings.HasPrefix(magic, "\x28\xb5\x2f\xfd") ||
		len(magic) >= 4 && magic[0]&0xf0 == 0x50 && magic[1:4] == "\x2a\x4d\x18"
}

// isBzip2 looks as far as the first block, since text too may start with "BZh".
func isBzip2(magic string) bool {
	return len(magic) == 10 && magic[:3] == "BZh" && (magic[4:] == "1AY&SY" || magic[4:] == "\x17\x72\x45\x38\x50\x90")
}

// A decompressor limits what a decoder gives, and puts its errors in plain words.
type decompressor struct {
	format  string
	decoder io.Reader
	left    int64
	err     error // final: a decoder is not asked again after it
}

func (d *decompressor) Read(p []byte) (int, error) {
	if d.err != nil {
		return 0, d.err
	}
	n, err := d.decoder.Read(p)
	switch d.left -= int64(n); {
	case d.left < 0:
		n, err = 0, fmt.Errorf("it decompresses to more than the limit of %d GiB; split it", maxDecompressed>>30)
	case err != nil && err != io.EOF:
		err = d.explain(err)
	}
	d.err = err
	return n, err
}

// explain never wraps the decoder's error, or a caller could take
// io.ErrUnexpectedEOF for a short last read.
func (d *decompressor) explain(err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, xz.ErrBuf):
		return fmt.Errorf("the %s data is truncated; download or copy the file again", d.format)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf("the %s data needs a window of over %d MiB; compress it again with the default settings", d.format, maxWindow>>20)
	}
	return fmt.Errorf("the %s data is damaged or truncated (%v); download or copy the file again", d.format, err)
}
