package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// packers are the programs that users compress with.
func packers() []string {
	return []string{"gzip", "bgzip", "zstd", "pzstd -q -c", "xz", "xz -T2 --block-size=100", "bzip2"}
}

// smallPackers are the same programs with their smallest windows, since each
// failed read costs a new decoder, which clears its window.
func smallPackers() []string {
	const xz = "xz --lzma2=dict=4KiB"
	return []string{"gzip", "bgzip", "zstd --zstd=wlog=10", "pzstd -1 -q -c", xz, xz + " -T2 --block-size=100", "bzip2 -1"}
}

func pack(t testing.TB, packer string, data []byte) []byte {
	t.Helper()
	words := strings.Fields(packer)
	cmd := testbed.Command(t, testbed.Need(t, words[0]), words[1:]...)
	cmd.Stdin = bytes.NewReader(data)
	return []byte(testbed.Succeed(t, cmd).Stdout)
}

func bases(n int) []byte {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	data := make([]byte, n)
	for i := range data {
		data[i] = "ACGT"[rng.IntN(4)]
	}
	return data
}

func decompressAll(stored []byte, limit int64) ([]byte, error) {
	r, err := decompress(bufio.NewReader(bytes.NewReader(stored)), limit)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func TestOpenGoesByContentsNotName(t *testing.T) {
	first, second := bases(70_000), bases(300)
	for _, packer := range append(packers(), "cat") {
		path := filepath.Join(t.TempDir(), "a.fna.gz")
		joined := slices.Concat(pack(t, packer, first), pack(t, packer, nil), pack(t, packer, second))
		if err := os.WriteFile(path, joined, 0o444); err != nil {
			t.Fatal(err)
		}
		r, err := Open(path)
		if err != nil {
			t.Fatalf("%s: %v", packer, err)
		}
		got, err := io.ReadAll(r)
		if err := errors.Join(err, r.Close()); err != nil || !bytes.Equal(got, slices.Concat(first, second)) {
			t.Errorf("%s: got %d bytes of %d, and %v", packer, len(got), len(first)+len(second), err)
		}
	}
}

func TestShortTextIsNotTakenForCompressedData(t *testing.T) {
	for _, text := range []string{"", "P", "\x1f", "BZh9 is a strain", "P*M"} {
		if got, err := decompressAll([]byte(text), maxDecompressed); err != nil || string(got) != text {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	const longestMagic = 10
	data := bases(300)
	for _, packer := range smallPackers() {
		stream := pack(t, packer, data)
		whole := slices.Concat(stream, stream)
		for size := longestMagic; size < len(whole); size++ {
			// Nothing can tell a file that ends between two streams from a whole one.
			if rest := size % len(stream); rest == 0 || strings.HasPrefix(packer, "pzstd") && rest == 12 {
				continue
			}
			cut := whole[:size]
			padded := slices.Concat(cut, make([]byte, len(whole)-size))
			for _, stored := range [][]byte{cut, padded} {
				got, err := decompressAll(stored, maxDecompressed)
				if err == nil && bytes.Equal(got, slices.Concat(data, data)) {
					continue // only zeros were lost
				}
				if err == nil || !strings.Contains(err.Error(), "truncated") || errors.Is(err, io.ErrUnexpectedEOF) {
					t.Errorf("%s cut at %d of %d, stored in %d: %v", packer, size, len(whole), len(stored), err)
				}
			}
		}
	}
}

func TestDamageNeverGivesOtherData(t *testing.T) {
	data := bases(300)
	for _, packer := range smallPackers() {
		stored := pack(t, packer, data)
		for i := 10; i < len(stored); i++ {
			stored[i] ^= 0x10
			if got, err := decompressAll(stored, maxDecompressed); err == nil && !bytes.Equal(got, data) {
				t.Errorf("%s: a flipped bit in byte %d went unnoticed", packer, i)
			}
			stored[i] ^= 0x10
		}
	}
}

func TestUnpackedSizeIsLimited(t *testing.T) {
	for _, packer := range packers() {
		stored := pack(t, packer, make([]byte, 5000))
		if _, err := decompressAll(stored, 5000); err != nil {
			t.Errorf("%s at the limit: %v", packer, err)
		}
		if _, err := decompressAll(stored, 4999); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s past the limit: %v", packer, err)
		}
	}
}

func TestDecoderMemoryIsLimited(t *testing.T) {
	for _, packer := range []string{"zstd --long=29", "xz --lzma2=dict=384MiB,mf=hc3"} {
		if _, err := decompressAll(pack(t, packer, bases(300_000)), maxDecompressed); err == nil || !strings.Contains(err.Error(), "256 MiB") {
			t.Errorf("%s: %v", packer, err)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for name, size := range map[string]int{"tiny": 300, "genome": 4 << 20} {
		for _, packer := range []string{"cat", "gzip", "zstd", "xz", "bzip2"} {
			b.Run(name+"/"+packer, func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "a.fna")
				if err := os.WriteFile(path, pack(b, packer, bases(size)), 0o666); err != nil {
					b.Fatal(err)
				}
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					r, err := Open(path)
					if err != nil {
						b.Fatal(err)
					}
					if _, err := io.Copy(io.Discard, r); errors.Join(err, r.Close()) != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
