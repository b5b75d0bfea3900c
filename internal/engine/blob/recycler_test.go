package blob

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"
)

func TestARecyclerKeepsLiveBlobsAndReusesTheRest(t *testing.T) {
	const blobs, largest, live = 200, 1 << 20, 4
	for _, memory := range []int64{0, 4 << 20, 32 << 20} {
		random := rand.New(rand.NewPCG(1, 2))
		arena := NewArena(t.TempDir(), memory)
		r := arena.NewRecycler()
		var made []*Blob
		for i := range blobs {
			r.Write(bytes.Repeat([]byte{byte(i)}, random.IntN(largest)))
			b, err := r.Finish()
			if err != nil || memory == 32<<20 && b.OnDisk() {
				t.Fatalf("blob %d does not fit in %d bytes: %v", i, memory, err)
			}
			if made = append(made, b); i < live {
				continue
			}
			old := made[i-live]
			if got, err := io.ReadAll(old.Reader()); err != nil || int64(bytes.Count(got, []byte{byte(i - live)})) != old.Size {
				t.Fatalf("with %d bytes, blob %d has changed: %v", memory, i-live, err)
			}
			old.Release()
		}
		arena.Close()
	}
}
