package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// TestKernelConformance holds every built-in kernel to the contract of
// spmd.Kernel: a pair's value depends on nothing but its two files.
func TestKernelConformance(t *testing.T) {
	proteomes, genomes, numbers := filesIn(t, testbed.Proteomes(t, 70, 4000)), filesIn(t, testbed.Genomes(t, 9, 30_000)), randomVectors(t, 70, 301)
	for name, c := range map[string]struct{ files, flags []string }{
		"hao":        {proteomes, []string{"-k", "5"}},
		"hao dna":    {genomes, []string{"-k", "9"}},
		"interlist":  {proteomes, []string{"-k", "4", "--metric", "interlist"}},
		"euclidean":  {numbers, []string{"--kernel", "vectors", "--metric", "euclidean"}},
		"covariance": {numbers, []string{"--kernel", "vectors", "--metric", "covariance"}},
		"exec":       {proteomes[:7], []string{"--exec", "cat {a} {b} | cksum", "--field", "1", "--ordered"}},
	} {
		t.Run(name, func(t *testing.T) {
			job := func(out string, files []string, more ...string) string {
				return runInto(t, out, slices.Concat(files, c.flags, more, []string{"--format", "tsv,npy", "--no-report"})...)
			}
			whole := job(t.TempDir(), c.files, "--threads", "1")
			same := func(what, out string) {
				if readText(t, out, "matrix.npy") != readText(t, whole, "matrix.npy") {
					t.Errorf("%s changes the bits", what)
				}
			}
			same("using 3 threads", job(t.TempDir(), c.files, "--threads", "3"))
			same("using 3 ranks", job(t.TempDir(), c.files, "--ranks", "3", "--memory", "65M"))
			same("using 8 hosts", job(t.TempDir(), c.files, "--ranks", "8", "--separate-hosts"))

			part := slices.Clone(c.files[2 : len(c.files)-2])
			slices.Reverse(part)
			out, want := job(t.TempDir(), part), readCells(t, whole, "matrix.tsv")
			for what, dir := range map[string]string{"a reversed subset": out, "--against": job(t.TempDir(), c.files[4:], "--against", c.files[1], "--against", c.files[0])} {
				for cell, got := range readCells(t, dir, "matrix.tsv") {
					if got != want[cell] {
						t.Fatalf("%s has %s for %v, and the whole has %s", what, got, cell, want[cell])
					}
				}
			}
			same("growing from a subset", job(out, c.files, "--ranks", "2"))
		})
	}
}

func randomVectors(t *testing.T, files, length int) (paths []string) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range files {
		var text strings.Builder
		for range length {
			fmt.Fprintln(&text, random.NormFloat64())
		}
		paths = append(paths, writeText(t, filepath.Join(dir, fmt.Sprintf("v%02d.txt", i)), text.String()))
	}
	return paths
}

func TestAKernelInAModuleOfItsOwn(t *testing.T) {
	root, module := testbed.Root(t), t.TempDir()
	writeText(t, filepath.Join(module, "main.go"), readText(t, root, "examples", "kernel", "main.go"))
	writeText(t, filepath.Join(module, "go.sum"), readText(t, root, "go.sum"))
	writeText(t, filepath.Join(module, "go.mod"), fmt.Sprintf("module mine\n\ngo 1.26.0\n\nrequire allpairs v0.0.0\n\nreplace allpairs => %q\n", root))
	build := testbed.Command(t, "go", "build", "-mod=mod", "-o", "kernel")
	build.Dir, build.Env = module, append(build.Environ(), "CGO_ENABLED=0", "GOPROXY=off")
	testbed.Succeed(t, build)

	inputs, out := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{"a": "xxxx", "b": "xxxy", "c": "yz", "d": "zzzz"} {
		writeText(t, filepath.Join(inputs, name), text)
	}
	const want = "\ta\tb\tc\td\n" +
		"a\t0.0000000000\t0.2500000000\t1.0000000000\t1.0000000000\n" +
		"b\t0.2500000000\t0.0000000000\t0.7500000000\t1.0000000000\n" +
		"c\t1.0000000000\t0.7500000000\t0.0000000000\t0.5000000000\n" +
		"d\t1.0000000000\t1.0000000000\t0.5000000000\t0.0000000000\n"
	for i, family := range testbed.MPIFamilies() {
		testbed.Succeed(t, testbed.MPIRun(t, family, 3, filepath.Join(module, "kernel"), out, inputs))
		if run := readRecord(t, out); readText(t, out, "matrix.tsv") != want || len(run.Ranks) != 3 || run.PairsReused != int64(6*i) {
			t.Errorf("%s: %d ranks reused %d pairs, and gave\n%s", family, len(run.Ranks), run.PairsReused, readText(t, out, "matrix.tsv"))
		}
	}
	writeText(t, filepath.Join(inputs, "e"), "")
	if r := testbed.Run(t, testbed.Command(t, filepath.Join(module, "kernel"), out, inputs)); r.Status != 2 || !strings.Contains(r.Stderr, "/e: is empty") {
		t.Errorf("with an empty file: %+v", r)
	}
}
