package format

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

// strict is a Storage that fails the test if it is asked for what it does not hold.
type strict struct {
	t     *testing.T
	bytes []byte
}

func (s strict) Size() int64 { return int64(len(s.bytes)) }

func (s strict) Slice(off int64, n int, _ *[]byte) ([]byte, error) {
	if off < 0 || off%8 != 0 || n < 0 || off+int64(n) > s.Size() {
		s.t.Fatalf("%d bytes were asked for at %d, of %d", n, off, s.Size())
	}
	return append(bytesOf(make([]uint64, n/8+1))[:0], s.bytes[off:][:n]...), nil
}

// FuzzOpen requires that Open reads only within its storage, and either refuses
// it or returns just the index and trailer that it ends with.
func FuzzOpen(f *testing.F) {
	for _, cores := range []uint64{0, 1, 300} {
		var b bytes.Buffer
		w := NewWriter()
		w.Start(&b, 0, Shape{Alphabet: 4, Keys: 1024}, 1, 1)
		for key := range cores {
			w.Core(3*key, 0)
			w.Kmer(5, 2, 1)
		}
		if _, err := w.Finish(Source{Records: 1}); err != nil {
			f.Fatal(err)
		}
		whole := b.Bytes()
		f.Add(whole)
		f.Add(whole[:len(whole)-8])
		f.Add(whole[1:])
	}
	for _, pages := range []int64{-1, 1, 1 << 62} {
		f.Add(bytesOf([]trailer{{pages: pages, version: version}}))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		v, err := Open(strict{t, stored})
		if errors.Is(err, errNotVector) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if end := slices.Concat(bytesOf(v.index), bytesOf([]trailer{{v.Summary, int64(len(v.index)), version}})); !bytes.HasSuffix(stored, end) {
			t.Errorf("the storage does not end with %+v and %+v", v.index, v.Summary)
		}
	})
}
