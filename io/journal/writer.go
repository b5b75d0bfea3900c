package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const (
	// maxSide bounds a record's rows and columns, and so what one damaged byte
	// costs and what a reader must hold.
	maxSide = 256

	filesPerRecord = 512
	writeSize      = 4 << 20
)

// A Writer appends to one journal, which it creates on its first write. It is
// safe for concurrent use. After an error it writes nothing more.
type Writer struct {
	mu      sync.Mutex
	path    string
	file    *os.File
	err     error
	buf     []byte
	written int64
	synced  int64
	entries []Entry
	rows    map[rowKey]*pendingRow
}

// Pairs that come one by one wait in a pendingRow, to share a record with others of their row.
type (
	rowKey struct {
		series Series
		row    ID
	}
	pendingRow struct {
		cols   []ID
		values []float64
	}
)

// NewWriter returns a writer for one rank of a run. Runs are named so that
// later ones sort after earlier ones.
func NewWriter(dir, run string, rank int) *Writer {
	name := fmt.Sprintf("%s-%d%s", run, rank, extension)
	return &Writer{path: filepath.Join(dir, subfolder, name), rows: map[rowKey]*pendingRow{}}
}

// AddFiles records files of one series.
func (w *Writer) AddFiles(files []File) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for some := range slices.Chunk(files, filesPerRecord) {
		payload, err := json.Marshal(some)
		if err != nil {
			return err
		}
		w.buf = appendRecord(w.buf, filesKind, some[0].Series, func(b []byte) []byte { return append(b, payload...) })
		w.writeIfFull()
	}
	return w.err
}

// AddTile records a tile's values. The writer keeps the tile's IDs.
func (w *Writer) AddTile(t Tile, values []float64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(t.Rows) == 1 && len(t.Cols) < maxSide {
		w.addPending(t, values)
	} else {
		w.addRecords(t, values)
	}
	return w.err
}

// AddSparse records some pairs of which only the closest have their values
// saved. The caller encodes them, in at most 16 MiB.
func (w *Writer) AddSparse(series Series, payload []byte) (Entry, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(payload) > maxPayload {
		return Entry{}, fmt.Errorf("a journal record cannot hold %d bytes", len(payload))
	}
	start := len(w.buf)
	w.buf = appendRecord(w.buf, sparseKind, series, func(b []byte) []byte { return append(b, payload...) })
	e := Entry{Tile{Series: series}, w.path, w.written + int64(start), len(w.buf) - start}
	w.writeIfFull()
	return e, w.err
}

func (w *Writer) addPending(t Tile, values []float64) {
	key := rowKey{t.Series, t.Rows[0]}
	row := w.rows[key]
	if row == nil {
		row = new(pendingRow)
		w.rows[key] = row
	}
	row.cols, row.values = append(row.cols, t.Cols...), append(row.values, values...)
}

// addRecords splits a tile into records of at most maxSide rows and columns.
func (w *Writer) addRecords(t Tile, values []float64) {
	for top := 0; top < len(t.Rows); top += maxSide {
		rows := t.Rows[top:min(top+maxSide, len(t.Rows))]
		cols, first := t.Cols, 0
		if cols == nil {
			cols, first = t.Rows, top+len(rows)
			w.addRecord(Tile{t.Series, rows, nil}, func(r int) []float64 {
				return values[t.Index(top+r, top+r+1):][:len(rows)-r-1]
			})
		}
		for left := first; left < len(cols); left += maxSide {
			some := cols[left:min(left+maxSide, len(cols))]
			w.addRecord(Tile{t.Series, rows, some}, func(r int) []float64 {
				return values[t.Index(top+r, left):][:len(some)]
			})
		}
	}
}

func (w *Writer) addRecord(t Tile, row func(int) []float64) {
	if t.Pairs() == 0 {
		return
	}
	start := len(w.buf)
	w.buf = appendTile(w.buf, t, row)
	w.entries = append(w.entries, Entry{t, w.path, w.written + int64(start), len(w.buf) - start})
	w.writeIfFull()
}

func (w *Writer) writeIfFull() {
	if len(w.buf) >= writeSize {
		w.write()
	}
}

func (w *Writer) write() {
	if w.err == nil && len(w.buf) > 0 {
		w.fail(w.append(w.buf))
	}
	w.written += int64(len(w.buf))
	w.buf = w.buf[:0]
}

func (w *Writer) append(b []byte) (err error) {
	if w.file == nil {
		if err := os.MkdirAll(filepath.Dir(w.path), 0o777); err != nil {
			return err
		}
		if w.file, err = os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
	}
	_, err = w.file.Write(b)
	return err
}

func (w *Writer) fail(err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("saving results: %w; fix that and run the same command again", err)
	}
}

// Flush writes all that has been added, so that it outlives this process, and
// returns where the tiles are.
func (w *Writer) Flush() ([]Entry, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for key, row := range w.rows {
		w.addRecords(Tile{key.series, []ID{key.row}, row.cols}, row.values)
	}
	clear(w.rows)
	w.write()
	return slices.Clip(w.entries), w.err
}

// Sync flushes, and waits until the results are on disk.
func (w *Writer) Sync() error {
	_, err := w.Flush()
	w.mu.Lock()
	file, fresh := w.file, w.written > w.synced
	w.synced = w.written
	w.mu.Unlock()
	if err != nil || !fresh {
		return err
	}
	err = file.Sync() // unlocked: it is slow, and results keep coming
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fail(err)
	return w.err
}

// Close flushes and closes the journal.
func (w *Writer) Close() error {
	_, err := w.Flush()
	if w.file == nil {
		return err
	}
	return errors.Join(err, w.file.Close())
}
