package journal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/sys/exit"
)

const (
	subfolder = "journal"
	extension = ".journal"
)

// List returns the paths of an output folder's journals, oldest first.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), extension) && !e.IsDir() {
			paths = append(paths, filepath.Join(dir, subfolder, e.Name()))
		}
	}
	return paths, err
}

// An Entry is a tile, and where its values are.
type Entry struct {
	Tile
	path   string
	offset int64
	size   int
}

// Contents is what one journal holds.
type Contents struct {
	Files   []File
	Tiles   []Entry // which may share their lists of IDs
	Sparse  []Entry // what AddSparse wrote; their tiles have only a Series
	Damaged int64   // how many bytes are in no intact record
}

// Scan verifies a journal, stepping over any damage to the next intact record.
func Scan(ctx context.Context, path string) (Contents, error) {
	f, err := os.Open(path)
	if err != nil {
		return Contents{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return Contents{}, err
	}
	size := info.Size()
	r := bufio.NewReaderSize(io.LimitReader(f, size), int(min(size, headerSize+maxPayload)))

	var c Contents
	lists := idLists{}
	for offset := int64(0); offset < size; {
		if ctx.Err() != nil {
			return c, context.Cause(ctx)
		}
		record, err := peekRecord(r, size-offset)
		if err != nil {
			return c, fmt.Errorf("%s: %w", path, err)
		}
		if record != nil && le.Uint16(record[versionAt:]) > version {
			return c, exit.Refuse(fmt.Errorf("%s was written by a newer allpairs; upgrade, or choose another folder with -o", path))
		}
		step := len(record)
		if record == nil || !c.add(record, path, offset, lists) {
			step = toNextMagic(r)
			c.Damaged += int64(step)
		}
		r.Discard(step)
		offset += int64(step)
	}
	return c, nil
}

// peekRecord returns the intact record that r is at, or nil.
func peekRecord(r *bufio.Reader, left int64) ([]byte, error) {
	header, err := r.Peek(int(min(headerSize, left)))
	if err != nil || len(header) < headerSize || string(header[:len(magic)]) != magic {
		return nil, err
	}
	payload := int64(le.Uint32(header[lengthAt:]))
	if payload > min(maxPayload, left-headerSize) {
		return nil, nil
	}
	record, err := r.Peek(headerSize + int(payload))
	if err != nil || !intact(record) {
		return nil, err
	}
	return record, nil
}

// toNextMagic returns how far to go to the next byte that could start a record.
func toNextMagic(r *bufio.Reader) int {
	ahead, _ := r.Peek(r.Buffered())
	if i := bytes.IndexByte(ahead[1:], magic[0]); i >= 0 {
		return 1 + i
	}
	return len(ahead)
}

func (c *Contents) add(record []byte, path string, offset int64, lists idLists) bool {
	series, payload := Series(le.Uint64(record[seriesAt:])), record[headerSize:]
	switch le.Uint16(record[kindAt:]) {
	case filesKind:
		var files []File
		if json.Unmarshal(payload, &files) != nil {
			return false
		}
		for _, f := range files {
			f.Series = series
			c.Files = append(c.Files, f)
		}
		return true
	case tileKind:
		t, ok := parseTile(series, payload, lists)
		if ok {
			c.Tiles = append(c.Tiles, Entry{t, path, offset, len(record)})
		}
		return ok
	case sparseKind:
		c.Sparse = append(c.Sparse, Entry{Tile{Series: series}, path, offset, len(record)})
		return true
	}
	return false
}

// A Reader fetches values. It keeps at most one journal open.
type Reader struct {
	file *os.File
	buf  []byte
}

// Values returns an entry's values as little-endian float64s, verified again.
// They last until the next call.
func (r *Reader) Values(e Entry) (values []byte, err error) {
	payload, err := r.Payload(e)
	if err != nil {
		return nil, err
	}
	return payload[len(payload)-8*e.Pairs():], nil
}

// Payload returns all of an entry's record but its header, verified again. It
// lasts until the next call.
func (r *Reader) Payload(e Entry) (payload []byte, err error) {
	if r.file == nil || r.file.Name() != e.path {
		r.Close()
		if r.file, err = os.Open(e.path); err != nil {
			return nil, err
		}
	}
	r.buf = slices.Grow(r.buf[:0], e.size)[:e.size]
	if _, err := r.file.ReadAt(r.buf, e.offset); err != nil && err != io.EOF {
		return nil, err
	} else if err != nil || !intact(r.buf) {
		return nil, fmt.Errorf("%s was damaged during the job; run the same command again", e.path)
	}
	return r.buf[headerSize:], nil
}

// Close closes the journal that is open.
func (r *Reader) Close() {
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}
