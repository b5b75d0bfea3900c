package packaging

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"allpairs/internal/test/testbed"
)

// arm64Root is where Debian's libc6-arm64-cross puts the dynamic loader.
const arm64Root = "/usr/aarch64-linux-gnu"

// testARM64 runs the same jobs with both released programs. On arm64 the kernels
// are portable Go, and the compiler may fuse a multiplication with an addition.
func testARM64(t *testing.T, dist string) {
	if runtime.GOARCH != "amd64" {
		t.Skip("this test runs on amd64, and emulates arm64")
	}
	qemu := testbed.Need(t, "qemu-aarch64")
	if _, err := os.Stat(arm64Root + "/lib/ld-linux-aarch64.so.1"); err != nil {
		testbed.Lacks(t, "the C library for arm64 (on Debian, libc6-arm64-cross)")
	}
	amd64, arm64 := t.TempDir(), t.TempDir()
	unpack(t, dist, "amd64", amd64)
	unpack(t, dist, "arm64", arm64)

	vectors := randomVectors(t, 20, 1001)
	for name, job := range map[string][]string{
		"protein":           {testbed.Proteomes(t, 20, 20_000), "-k", "5", "--bootstrap", "2"},
		"DNA":               {testbed.Genomes(t, 9, 30_000), "-k", "9"},
		"euclidean vectors": {vectors, "--kernel", "vectors", "--metric", "euclidean"},
		"cosine vectors":    {vectors, "--kernel", "vectors", "--metric", "cosine"},
	} {
		t.Run(name, func(t *testing.T) {
			args := slices.Concat([]string{"run", "--ranks", "2", "--format", "npy"}, job)
			native, emulated := t.TempDir(), t.TempDir()
			run(t, amd64+"/bin/allpairs", slices.Concat(args, []string{"-o", native})...)
			run(t, qemu, slices.Concat([]string{"-L", arm64Root, arm64 + "/bin/allpairs"}, args, []string{"-o", emulated})...)
			for _, file := range []string{"matrix.npy", "tree.nwk"} {
				if read(t, emulated, file) != read(t, native, file) {
					t.Errorf("%s differs between arm64 and amd64", file)
				}
			}
		})
	}
}

// randomVectors returns a folder of files of numbers.
func randomVectors(t *testing.T, count, length int) string {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range count {
		var text []byte
		for range length {
			text = fmt.Appendln(text, random.NormFloat64())
		}
		check(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("v%02d.txt", i)), text, 0o666))
	}
	return dir
}
