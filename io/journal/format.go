// Package journal saves results as they are made, so that no pair is computed twice.
//
// A journal is a file of checksummed records that one rank of one run appends
// to. Every record stands on its own, so any of them may be lost or damaged:
// what a reader cannot verify, it leaves to be computed again. docs/stored-formats.md
// describes the bytes.
//
// The package is exported for allpairs's own use and keeps working, but package
// spmd is the supported API.
package journal

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"
)

// An ID names one version of one input file within an output folder.
type ID uint64

// A Series names the settings that a record's values were made with.
type Series uint64

// A File says which contents an ID stands for, and where they were seen.
type File struct {
	ID         ID     `json:"id"`
	Path       string `json:"path"`
	Reference  bool   `json:"reference,omitempty"` // given with --against
	Size       int64  `json:"size"`
	ModTime    int64  `json:"mtime"`
	ChangeTime int64  `json:"ctime"` // 0 if equal times would not prove the contents unchanged
	Inode      uint64 `json:"inode,omitempty"`
	Hash       string `json:"xxh3"`

	// Identity is set for a download, which is known by it and has no times. See input.Remote.
	Identity string `json:"download,omitempty"`

	Kind      string  `json:"kind,omitempty"`
	Records   int64   `json:"records,omitempty"`
	Letters   int64   `json:"letters,omitempty"` // residues or bases
	Ambiguous int64   `json:"ambiguous,omitempty"`
	Self      float64 `json:"self,omitempty"` // its value against itself, if HasSelf
	HasSelf   bool    `json:"has_self,omitempty"`

	Series Series `json:"-"` // kept in the record's header
}

// A Tile is some pairs: each of Rows with each of Cols or, if Cols is nil, each
// of Rows with each later one. Their values go row by row.
type Tile struct {
	Series     Series
	Rows, Cols []ID
}

// Pairs is the number of values that the tile has.
func (t Tile) Pairs() int {
	if t.Cols == nil {
		return len(t.Rows) * (len(t.Rows) - 1) / 2
	}
	return len(t.Rows) * len(t.Cols)
}

// Index is the position among the values of a row and a column, which for a
// triangle is a later row.
func (t Tile) Index(row, col int) int {
	if t.Cols == nil {
		return row*len(t.Rows) + col - (row+1)*(row+2)/2
	}
	return row*len(t.Cols) + col
}

const (
	magic   = "\x89APJ"
	version = 2 // the latest

	filesKind  = 1
	tileKind   = 2
	sparseKind = 3

	// The header is magic, checksum, version, kind, payload length and series.
	checksumAt, versionAt, kindAt, lengthAt, seriesAt = 4, 12, 14, 16, 20
	headerSize                                        = 28

	maxPayload = 16 << 20
)

var le = binary.LittleEndian

// appendRecord appends a header, and the payload that fill appends after it.
func appendRecord(b []byte, kind uint16, series Series, fill func([]byte) []byte) []byte {
	start := len(b)
	b = fill(append(b, make([]byte, headerSize)...))
	record := b[start:]
	copy(record, magic)
	le.PutUint16(record[versionAt:], versionOf(kind))
	le.PutUint16(record[kindAt:], kind)
	le.PutUint32(record[lengthAt:], uint32(len(record)-headerSize))
	le.PutUint64(record[seriesAt:], uint64(series))
	le.PutUint64(record[checksumAt:], checksum(record))
	return b
}

// versionOf is the first version to have a kind of record, so that an older
// release refuses only the journals that it cannot understand.
func versionOf(kind uint16) uint16 {
	if kind == sparseKind {
		return 2
	}
	return 1
}

func checksum(record []byte) uint64 { return xxh3.Hash(record[versionAt:]) }

func intact(record []byte) bool { return le.Uint64(record[checksumAt:]) == checksum(record) }

// appendTile appends a tile whose values come from row, one row at a time.
func appendTile(b []byte, t Tile, row func(int) []float64) []byte {
	return appendRecord(b, tileKind, t.Series, func(b []byte) []byte {
		b = le.AppendUint32(b, uint32(len(t.Rows)))
		b = le.AppendUint32(b, uint32(len(t.Cols)))
		for _, ids := range [][]ID{t.Rows, t.Cols} {
			for _, id := range ids {
				b = le.AppendUint64(b, uint64(id))
			}
		}
		for r := range t.Rows {
			for _, v := range row(r) {
				b = le.AppendUint64(b, math.Float64bits(v))
			}
		}
		return b
	})
}

// parseTile reports false if the payload's length does not fit its counts.
func parseTile(series Series, payload []byte, lists idLists) (Tile, bool) {
	if len(payload) < 8 {
		return Tile{}, false
	}
	rows, cols := int(le.Uint32(payload)), int(le.Uint32(payload[4:]))
	if 8+8*(rows+cols) > len(payload) {
		return Tile{}, false
	}
	t := Tile{Series: series, Rows: lists.parse(payload[8:][:8*rows])}
	if cols > 0 {
		t.Cols = lists.parse(payload[8+8*rows:][:8*cols])
	}
	return t, len(payload) == 8+8*(rows+cols+t.Pairs())
}

// idLists lets tiles with the same rows or columns share one list of them. A
// list for each would make a reader's memory grow with the number of pairs.
type idLists map[xxh3.Uint128][]ID

func (l idLists) parse(b []byte) []ID {
	hash := xxh3.Hash128(b)
	ids, ok := l[hash]
	if !ok {
		ids = make([]ID, len(b)/8)
		for i := range ids {
			ids[i] = ID(le.Uint64(b[8*i:]))
		}
		l[hash] = ids
	}
	return ids
}
