package format

import (
	"io"
	"sort"
)

// An Excerpt is some stretches of a Storage, one after the other, and then some bytes of its own.
type Excerpt struct {
	whole     Storage
	stretches []stretch
	size      int64 // of the stretches
	tail      []byte
}

// A stretch ends at some offset in the excerpt, and lies so much later in the whole.
type stretch struct{ end, shift int64 }

// NewExcerpt returns an empty excerpt.
func NewExcerpt(whole Storage) *Excerpt { return &Excerpt{whole: whole} }

// Add appends n bytes from an offset of the whole, and returns their offset in the excerpt.
func (e *Excerpt) Add(offset, n int64) int64 {
	shift := offset - e.size
	if last := len(e.stretches) - 1; last >= 0 && e.stretches[last].shift == shift {
		e.stretches = e.stretches[:last]
	}
	e.size += n
	e.stretches = append(e.stretches, stretch{e.size, shift})
	return e.size - n
}

// End appends the excerpt's own bytes, and returns a reader of it all.
func (e *Excerpt) End(tail []byte) *io.SectionReader {
	e.tail = tail
	return io.NewSectionReader(e, 0, e.size+int64(len(tail)))
}

// ReadAt must stay within the excerpt.
func (e *Excerpt) ReadAt(p []byte, off int64) (done int, err error) {
	first := sort.Search(len(e.stretches), func(i int) bool { return e.stretches[i].end > off })
	for _, s := range e.stretches[first:] {
		if done == len(p) {
			break
		}
		n := int(min(s.end-off, int64(len(p)-done)))
		into := p[done : done+n : done+n]
		b, err := e.whole.Slice(off+s.shift, n, &into)
		if err != nil {
			return done, err
		}
		done, off = done+copy(p[done:], b), off+int64(n)
	}
	if done < len(p) {
		done += copy(p[done:], e.tail[off-e.size:])
	}
	return done, nil
}
