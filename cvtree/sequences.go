package cvtree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/format"
	"allpairs/internal/sys/hugepage"
)

// sequences holds an organism's records, each ended by count.EndOfRecord, so that
// they can be read many times. Past a quarter of the workspace's memory it spills.
type sequences struct {
	space   Workspace
	file    SpillFile
	spilled int64
	buf     []byte // what comes after that

	counts     residueCounts
	byAlphabet [DNA + 1]int64 // the residues of the records that are long enough to detect
	hasBase    [4]bool        // whether A, C, G and T each occur
	records    int64
	sample     *sequences // drawn from this one
}

var sequencePool = sync.Pool{New: func() any { return new(sequences) }}

func newSequences(space Workspace) *sequences {
	s := sequencePool.Get().(*sequences)
	s.space = space
	return s
}

func (s *sequences) release() {
	if s.sample != nil {
		s.sample.release()
	}
	*s = sequences{buf: s.buf[:0]}
	sequencePool.Put(s)
}

// load takes in all the records, without a final stop or gap in each.
func (s *sequences) load(ctx context.Context, records Records) error {
	var start int64 // of the record
	var record residueCounts
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		residues, more, err := records.Next()
		if err != nil && err != io.EOF {
			return err
		}
		if _, err := s.Write(residues); err != nil {
			return err
		}
		record.add(residues)
		for i, letters := range [...]string{"Aa", "Cc", "Gg", "TtUu"} {
			s.hasBase[i] = s.hasBase[i] || bytes.ContainsAny(residues, letters)
		}
		if more {
			continue
		}
		s.count(&record)
		record = residueCounts{}
		if last := len(s.buf) - 1; s.size() > start && (s.buf[last] == '*' || s.buf[last] == '-') {
			s.buf = s.buf[:last]
		}
		if s.size() > start {
			s.buf = append(s.buf, count.EndOfRecord)
			s.records, start = s.records+1, s.size()
		}
		if err == io.EOF {
			return nil
		}
	}
}

func (s *sequences) count(record *residueCounts) {
	for class, n := range record {
		s.counts[class] += n
	}
	if known := record.known(); known >= enoughToDetect {
		s.byAlphabet[record.alphabet()] += known
	}
}

// alphabet returns the alphabet to read the sequences in. A few records may look like the
// other kind, as some repetitive proteins do.
func (s *sequences) alphabet(given Alphabet) (Alphabet, error) {
	known := s.counts.known()
	switch {
	case given == DNA && known >= enoughToDetect && 5*s.counts[neverBase] > known:
		return 0, errors.New("it holds protein, but the alphabet is set to DNA")
	case given == Protein && s.isPlainlyDNA():
		return 0, errors.New("it holds DNA, but the alphabet is set to protein; to compare its proteins, use --translate")
	case given != Detect:
		return given, nil
	case 10*min(s.byAlphabet[Protein], s.byAlphabet[DNA]) > known:
		return 0, errors.New("it holds both protein and DNA records; keep one kind, or set the alphabet")
	}
	return s.counts.alphabet(), nil
}

// isPlainlyDNA is stricter than detection, so that setting the alphabet still
// serves for a repetitive protein such as silk.
func (s *sequences) isPlainlyDNA() bool {
	known := s.counts.known()
	return known >= enoughToDetect && 10*s.counts[base] >= 9*known && 100*s.counts[neverBase] < known && s.hasBase == [4]bool{true, true, true, true}
}

// nothingKnown returns an error if the records hold no residue that any k could count.
func (s *sequences) nothingKnown() error {
	switch c := &s.counts; {
	case c.known() > 0 || s.records == 0:
		return nil
	case c[anyResidue] == 0:
		return errors.New("it has only gaps and stops, and no residue")
	case c[maskX] > c[maskN]:
		return errors.New("it has only X, or other marks for unknown residues; use a sequence that is not masked")
	}
	return errors.New("it has only N, or other marks for unknown bases; use a sequence that is not masked")
}

// Write adds residues, the last of which stay in buf.
func (s *sequences) Write(residues []byte) (int, error) {
	limit := s.space.Memory / 4
	if s.file != nil {
		limit = min(limit, 1<<20)
	}
	if s.space.Spill != nil && len(residues) > 0 && int64(len(s.buf)+len(residues)) > limit {
		if err := s.spill(); err != nil {
			return 0, err
		}
	}
	// Append alone grows in small steps, and touches five times the final size.
	if size := int64(len(s.buf) + len(residues)); size > int64(cap(s.buf)) && size < limit {
		s.buf = append(hugepage.Make[byte](min(4*size, limit))[:0], s.buf...)
	}
	s.buf = append(s.buf, residues...)
	return len(residues), nil
}

func (s *sequences) spill() (err error) {
	full := s.buf
	s.buf = s.buf[:0]
	if s.file == nil {
		if s.file, err = s.space.Spill(); err != nil {
			return err
		}
		s.buf = nil // a smaller one will do from here on
	}
	s.spilled += int64(len(full))
	_, err = s.file.Write(full)
	return err
}

func (s *sequences) size() int64 { return s.spilled + int64(len(s.buf)) }

// held returns the bytes that the sequences and their sample keep in memory.
func (s *sequences) held() int64 {
	if s == nil {
		return 0
	}
	return int64(len(s.buf)) + s.sample.held()
}

// reader ends the writing.
func (s *sequences) reader() (*io.SectionReader, error) {
	if s.file == nil {
		return io.NewSectionReader(bytes.NewReader(s.buf), 0, s.size()), nil
	}
	return io.NewSectionReader(s.file, 0, s.size()), s.spill()
}

func (s *sequences) describe(a Alphabet) format.Source {
	residues, standard := s.counts[anyResidue], s.counts[aminoAcid]
	if a == DNA {
		standard = s.counts[base]
	}
	return format.Source{Alphabet: int64(a), Records: s.records, Residues: residues, Ambiguous: residues - standard}
}
