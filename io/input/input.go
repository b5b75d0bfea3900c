// Package input finds, labels and opens the files of a job.
//
// Finding reads no file's contents, holds one descriptor at a time, and gives
// the same order for the same request. Each label is one line of valid text,
// and differs from all others in its listing.
//
// The package is exported for allpairs's own use and keeps working, but package
// spmd is the supported API.
package input

import (
	"io"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"allpairs/io/internal/suffix"
)

// A File is an input, as it was when it was found.
type File struct {
	Path  string // absolute; a symbolic link keeps its own name
	Label string
	Size  int64

	ModTime, ChangeTime int64 // nanoseconds since 1970

	Inode uint64 // as the host that listed the file sees it; another host's may differ

	// Record is set if the input is one record of the file. Size is then that of its text.
	Record Record

	// Indexed is set if the input comes from an index. The other fields are then as they were when it was made.
	Indexed Indexed

	// Remote is set if the input has to be downloaded. Path is then its URL without
	// any secrets, and Size is 0 until it is known.
	Remote Remote
}

// A Record is a part of a file's text: its contents, decompressed and passed through Text.
type Record struct {
	Hash   string // of the record alone
	Line   int
	Offset int64
	Prefix string // put before the record, it makes a file of the same format

	FileHash           string // of the whole file, as stored
	FileSize, TextSize int64  // of the whole file, as stored and as text
}

// IsRecord reports whether the input is one record of its file.
func (f File) IsRecord() bool { return f.Record.Hash != "" }

// Weight estimates the file's size when decompressed, from its name and size.
func (f File) Weight() int64 {
	if _, compressed := suffix.Cut(f.Path, suffix.Compression()); !compressed || f.IsRecord() {
		return f.Size
	}
	// Protein compresses to about half, and DNA to under a third.
	if _, protein := suffix.Cut(UnpackedName(f.Path), []string{".faa", ".fsa_aa", ".pep"}); protein {
		return f.Size * 2
	}
	return f.Size * 7 / 2
}

// UnpackedName returns the base name of path without its compression suffix.
func UnpackedName(path string) string {
	name, _ := suffix.Cut(filepath.Base(path), suffix.Compression())
	return name
}

// Text drops a byte-order mark from the start of r, and turns UTF-16 that has
// one into UTF-8.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
