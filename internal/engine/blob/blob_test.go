package blob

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
		a := NewArena(t.TempDir(), budget)
		random := rand.New(rand.NewPCG(1, 2))
		writers, making := []*Writer{a.NewWriter(), a.NewWriter()}, make([][]byte, 2)
		want := map[*Blob][]byte{}
		for range 80 {
			i := random.IntN(2)
			if random.IntN(4) > 0 {
				piece := noise[random.IntN(1000):][:random.IntN(1<<random.IntN(21))]
				writers[i].Write(piece)
				making[i] = append(making[i], piece...)
			} else if b, err := writers[i].Finish(); err != nil {
				t.Fatal(err)
			} else {
				want[b], making[i] = making[i], nil
			}
		}
		reserved, err := a.NewWriter().Reserve(int64(len(noise)))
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
		a.Close()
	}
}

func TestABlobOutgrowsItsRegion(t *testing.T) {
	a := NewArena(t.TempDir(), 1<<30)
	defer a.Close()
	w := a.NewWriter()
	if _, err := w.Reserve(regionSize - alignment); err != nil {
		t.Fatal(err)
	}
	text := bytes.Repeat([]byte("0123456789"), 10)
	w.Write(text[:50])
	w.Write(text[50:])
	if b, _ := w.Finish(); !bytes.Equal(b.Data, text) {
		t.Errorf("got %q", b.Data)
	}
}

func TestMissingScratchIsAnError(t *testing.T) {
	w := NewArena(t.TempDir()+"/gone", 0).NewWriter()
	w.Write([]byte("x"))
	if _, err := w.Finish(); err == nil {
		t.Error("the blob was lost without a word")
	}
}

func TestSpillingStopsAtTheLimit(t *testing.T) {
	a := NewArena(t.TempDir(), 0).LimitSpill(100)
	defer a.Close()
	w := a.NewWriter()
	if _, err := w.Reserve(100); err != nil {
		t.Fatal(err)
	}
	w.Write([]byte("x"))
	if _, err := w.Finish(); err == nil {
		t.Error("scratch took more than its limit")
	}
}
