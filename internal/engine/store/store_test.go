package store

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"
	"unsafe"
)

func contents(t *testing.T, b *Blob) []byte {
	if !b.OnDisk() {
		if b.Size > 0 && uintptr(unsafe.Pointer(&b.Data[0]))%alignment != 0 {
			t.Error("a blob is not aligned")
		}
		return b.Data
	}
	// Small reads cross the extents at odd places.
	var all bytes.Buffer
	if _, err := io.CopyBuffer(struct{ io.Writer }{&all}, io.NewSectionReader(b, 0, b.Size), make([]byte, 100_003)); err != nil {
		t.Fatal(err)
	}
	return all.Bytes()
}

func TestBlobsSurviveAnyBudget(t *testing.T) {
	noise := make([]byte, 3<<20)
	rand.NewChaCha8([32]byte{1}).Read(noise)
	for _, budget := range []int64{0, 5 << 20, 1 << 30} {
		s := New(t.TempDir(), budget)
		random := rand.New(rand.NewPCG(1, 2))
		lanes, making := []*Lane{s.Lane(), s.Lane()}, make([][]byte, 2)
		want := map[*Blob][]byte{}
		for range 80 {
			i := random.IntN(2)
			if random.IntN(4) > 0 {
				piece := noise[random.IntN(1000):][:random.IntN(1<<random.IntN(21))]
				lanes[i].Write(piece)
				making[i] = append(making[i], piece...)
			} else if b, err := lanes[i].Finish(); err != nil {
				t.Fatal(err)
			} else {
				want[b], making[i] = making[i], nil
			}
		}
		reserved, err := s.Lane().Reserve(int64(len(noise)))
		if err != nil {
			t.Fatal(err)
		}
		if want[reserved] = noise; reserved.OnDisk() {
			reserved.WriteAt(noise[100:], 100)
			reserved.WriteAt(noise[:100], 0)
		} else {
			copy(reserved.Data, noise)
		}

		var inMemory, onDisk int64
		for b, data := range want {
			if !bytes.Equal(contents(t, b), data) {
				t.Errorf("budget %d: a blob of %d bytes changed", budget, len(data))
			}
			inMemory += int64(len(b.Data))
			onDisk += b.Size - int64(len(b.Data))
		}
		if inMemory > budget || (onDisk == 0) != (budget == 1<<30) {
			t.Errorf("budget %d: %d bytes in memory and %d on disk", budget, inMemory, onDisk)
		}
		s.Close()
	}
}

func TestABlobOutgrowsItsRegion(t *testing.T) {
	s := New(t.TempDir(), 1<<30)
	defer s.Close()
	l := s.Lane()
	if _, err := l.Reserve(regionSize - alignment); err != nil {
		t.Fatal(err)
	}
	text := bytes.Repeat([]byte("0123456789"), 10)
	l.Write(text[:50])
	l.Write(text[50:])
	if b, _ := l.Finish(); !bytes.Equal(b.Data, text) {
		t.Errorf("got %q", b.Data)
	}
}

func TestMissingScratchIsAnError(t *testing.T) {
	l := New(t.TempDir()+"/gone", 0).Lane()
	l.Write([]byte("x"))
	if _, err := l.Finish(); err == nil {
		t.Error("the blob was lost without a word")
	}
}
