package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
)

// The ledger is lines of text, each a CRC-32 in hexadecimal, a space and a JSON
// object. The first is a header, and the rest are entries; a later entry for a
// label replaces an earlier. Every later release must read this version.
const ledgerVersion = 1

type header struct {
	Version int `json:"allpairs_map_version"`
	Labels  int `json:"labels"` // how many the ledger names, so that a loss shows
}

// An entry claims a task's outputs. Once the task is done, it also says what they were made from.
type entry struct {
	Label  string      `json:"label"`
	Name   string      `json:"name"`   // the outputs are Name.out and Name/
	Folder bool        `json:"folder"` // whether Name/ is claimed
	Done   *completion `json:"done,omitempty"`
}

type completion struct {
	Recipe string `json:"recipe"` // the hash of the command and the preloaded data
	savedStamp
	Hash string `json:"xxh3"` // of the input

	// Remote is the input.Remote.Identity of a download, whose stamp has only a size and a URL without secrets.
	Remote string `json:"remote,omitempty"`

	outputSize
	attemptInfo
}

// A savedStamp is the input's change.Stamp, under the ledger's field names.
type savedStamp struct {
	Path       string `json:"path"`
	Size       int64  `json:"bytes"`
	ModTime    int64  `json:"mtime"`
	ChangeTime int64  `json:"ctime"`
	Inode      uint64 `json:"inode,omitempty"`
}

type outputSize struct {
	StdoutBytes int64 `json:"stdout_bytes"`
	Files       int   `json:"files"` // entries under Name/, at any depth
}

// attemptInfo says where a task was last tried, and for how long.
type attemptInfo struct {
	Host     string  `json:"host"`
	Rank     int     `json:"rank"`
	Attempts int     `json:"attempts"`
	Seconds  float64 `json:"seconds"`
}

// readLedger returns the entries that are intact, by label, and whether those
// are all that it once had. A missing ledger has none, and is not whole.
func readLedger(path string) (entries map[string]entry, whole bool, err error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	entries = map[string]entry{}
	var head header
	for line := range bytes.Lines(text) {
		sum, object, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
		if string(sum) != checksum(object) {
			continue
		}
		var either struct {
			header
			entry
		}
		err := json.Unmarshal(object, &either)
		switch {
		case either.Version > ledgerVersion:
			return nil, false, exit.Refuse(fmt.Errorf("%s was written by a later release of allpairs; use that, or another output folder", path))
		case either.Version > 0:
			head = either.header
		case err == nil && usableName(either.Name):
			entries[either.Label] = either.entry
		}
	}
	return entries, head.Version > 0 && len(entries) >= head.Labels, nil
}

func checksum(object []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(object)) }

func appendLine[T header | entry](text []byte, v T) []byte {
	object, _ := json.Marshal(v) // fails only on a NaN, which no entry holds
	return fmt.Appendf(text, "%s %s\n", checksum(object), object)
}

// A ledger is open for more entries.
type ledger struct {
	file   *os.File
	buffer bytes.Buffer
}

// createLedger replaces the ledger at path, atomically.
func createLedger(path string, entries []entry) (*ledger, error) {
	text := appendLine(nil, header{ledgerVersion, len(entries)})
	for _, e := range entries {
		text = appendLine(text, e)
	}
	if err := outfile.WriteBytes(path, text); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return &ledger{file: file}, nil
}

func (l *ledger) add(e entry) { l.buffer.Write(appendLine(nil, e)) }

// flush writes what was added, in one piece.
func (l *ledger) flush() error {
	_, err := l.buffer.WriteTo(l.file)
	return err
}
