package index

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"allpairs/internal/sys/exit"
)

// version covers the vectors too: whatever changes their bytes or their meaning must raise it.
const version = 1

// A heading is the first line of a table of contents. Each further line is a Genome.
type heading struct {
	Version  int      `json:"allpairs_index_version"`
	Settings Settings `json:"settings"`
	Genomes  int      `json:"genomes"` // reveals lost lines; 0 in the table of one pack
}

func appendLine[T heading | Genome](b []byte, value T) []byte {
	text, _ := json.Marshal(value) // it has only strings and finite numbers
	return fmt.Appendf(b, "%08x %s\n", crc32.ChecksumIEEE(text), text)
}

func parseLine[T heading | Genome](line []byte) (value T, ok bool) {
	sum, text, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
	ok = string(sum) == fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)) && json.Unmarshal(text, &value) == nil
	return value, ok
}

// contents is an open table of contents whose heading has been read.
type contents struct {
	heading
	io.Closer
	lines *bufio.Reader
}

var errNoHeading = errors.New("is damaged in its first line; copy the index again, or make it again with allpairs index --overwrite")

func openContents(path string) (*contents, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	c := &contents{Closer: file, lines: bufio.NewReaderSize(file, 64<<10)}
	line, err := c.lines.ReadSlice('\n')
	var ok bool
	switch c.heading, ok = parseLine[heading](line); {
	case err != nil && err != io.EOF && err != bufio.ErrBufferFull:
	case !ok || c.Version < 1:
		err = exit.Refuse(fmt.Errorf("%s %w", path, errNoHeading))
	case c.Version > version:
		err = exit.Refuse(fmt.Errorf("%s has format version %d, and this allpairs reads up to %d; use a newer allpairs", path, c.Version, version))
	default:
		return c, nil
	}
	file.Close()
	return nil, err
}

// genomes reads the remaining lines, and counts those that fail their checksums.
func (c *contents) genomes() (good []Genome, bad int, err error) {
	for {
		line, err := c.lines.ReadBytes('\n')
		if g, ok := parseLine[Genome](line); ok {
			good = append(good, g)
		} else if len(line) > 0 {
			bad++
		}
		if err == io.EOF {
			return good, bad, nil
		} else if err != nil {
			return nil, 0, err
		}
	}
}
