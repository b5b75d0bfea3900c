package cvtree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/pages"
	"allpairs/cvtree/internal/tally"
)

// A text holds an organism's records, each ended by tally.EndOfRecord, so that they
// can be read many times. Past a quarter of the workspace's memory it spills.
type text struct {
	space   Workspace
	file    SpillFile
	spilled int64
	buf     []byte // what comes after that

	census  census
	byKind  [DNA + 1]int64 // the letters of telling records
	records int64
	sample  *text // drawn from this one
}

var texts = sync.Pool{New: func() any { return new(text) }}

func newText(space Workspace) *text {
	t := texts.Get().(*text)
	t.space = space
	return t
}

func (t *text) release() {
	if t.sample != nil {
		t.sample.release()
	}
	*t = text{buf: t.buf[:0]}
	texts.Put(t)
}

// load takes in all the records, less a final stop or gap in each.
func (t *text) load(ctx context.Context, records Records) error {
	var start int64 // of the record
	var record census
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		letters, more, err := records.Next()
		if err != nil && err != io.EOF {
			return err
		}
		if _, err := t.Write(letters); err != nil {
			return err
		}
		record.add(letters)
		if more {
			continue
		}
		t.count(&record)
		record = census{}
		if last := len(t.buf) - 1; t.size() > start && (t.buf[last] == '*' || t.buf[last] == '-') {
			t.buf = t.buf[:last]
		}
		if t.size() > start {
			t.buf = append(t.buf, tally.EndOfRecord)
			t.records, start = t.records+1, t.size()
		}
		if err == io.EOF {
			return nil
		}
	}
}

func (t *text) count(record *census) {
	for class, n := range record {
		t.census[class] += n
	}
	if known := record.known(); known >= telling {
		t.byKind[record.alphabet()] += known
	}
}

// alphabet returns the one to read the text in. A few records may look like the
// other kind, as some repetitive proteins do.
func (t *text) alphabet(given Alphabet) (Alphabet, error) {
	known := t.census.known()
	switch {
	case given == DNA && known >= telling && 5*t.census[neverBase] > known:
		return 0, errors.New("it holds protein, but the alphabet is set to DNA")
	case given != Detect:
		return given, nil
	case 10*min(t.byKind[Protein], t.byKind[DNA]) > known:
		return 0, errors.New("it holds both protein and DNA records; keep one kind, or set the alphabet")
	}
	return t.census.alphabet(), nil
}

// Write adds letters, the last of which stay in buf.
func (t *text) Write(letters []byte) (int, error) {
	limit := t.space.Memory / 4
	if t.file != nil {
		limit = min(limit, 1<<20)
	}
	if t.space.Spill != nil && len(letters) > 0 && int64(len(t.buf)+len(letters)) > limit {
		if err := t.spill(); err != nil {
			return 0, err
		}
	}
	// Append alone grows in small steps, and touches five times the final size.
	if size := int64(len(t.buf) + len(letters)); size > int64(cap(t.buf)) && size < limit {
		t.buf = append(pages.Make[byte](min(4*size, limit))[:0], t.buf...)
	}
	t.buf = append(t.buf, letters...)
	return len(letters), nil
}

func (t *text) spill() (err error) {
	full := t.buf
	t.buf = t.buf[:0]
	if t.file == nil {
		if t.file, err = t.space.Spill(); err != nil {
			return err
		}
		t.buf = nil // a smaller one will do from here on
	}
	t.spilled += int64(len(full))
	_, err = t.file.Write(full)
	return err
}

func (t *text) size() int64 { return t.spilled + int64(len(t.buf)) }

// held returns the bytes that the text and its sample keep in memory.
func (t *text) held() int64 {
	if t == nil {
		return 0
	}
	return int64(len(t.buf)) + t.sample.held()
}

// reader ends the writing.
func (t *text) reader() (*io.SectionReader, error) {
	if t.file == nil {
		return io.NewSectionReader(bytes.NewReader(t.buf), 0, t.size()), nil
	}
	return io.NewSectionReader(t.file, 0, t.size()), t.spill()
}

func (t *text) describe(a Alphabet) layout.Source {
	letters, standard := t.census[anyLetter], t.census[aminoAcid]
	if a == DNA {
		standard = t.census[base]
	}
	return layout.Source{Alphabet: int64(a), Records: t.records, Letters: letters, Ambiguous: letters - standard}
}
