package vector

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/isa"
	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

func python(t testing.TB, script string, args ...string) {
	t.Helper()
	testbed.Succeed(t, testbed.Command(t, testbed.Python(t), append([]string{"-c", script}, args...)...))
}

// saveVectors writes vectors that are related in pairs, with means of their own.
const saveVectors = `
import numpy as np, sys
folder, count, n = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng(1)
for i in range(count):
    x = (x if i % 2 else random.normal()) + random.normal(size=n)
    name = f"{folder}/v{i:05}"
    if i == 1: np.savetxt(name + ".txt", x)
    elif i == 2: np.savetxt(name + ".csv.gz", [x], delimiter=",")
    else: np.save(name, x)
`

const loadVectors = `
import glob, numpy as np, sys
load = lambda f: np.load(f) if f.endswith(".npy") else np.loadtxt(f, delimiter=",")
X = np.array([load(f) for f in sorted(glob.glob(sys.argv[1] + "/*"))])
`

func vectorFolder(t testing.TB, count, n int) string {
	dir := t.TempDir()
	python(t, saveVectors, dir, strconv.Itoa(count), strconv.Itoa(n))
	return dir
}

func run(t testing.TB, metric Metric, set isa.Set, o spmd.Options) (out string) {
	t.Helper()
	o.Output, o.NoTree, o.NoReport, o.Log = t.TempDir(), true, true, io.Discard
	if err := spmd.Run(t.Context(), o, New(metric, set)); err != nil {
		t.Fatal(err)
	}
	return o.Output
}

func TestCommandMatchesNumPy(t *testing.T) {
	in, out := vectorFolder(t, 61, 777), t.TempDir()
	for name, flags := range map[string][]string{
		"cosine": nil, "pearson": {"--metric", "pearson"}, "covariance": {"--metric", "covariance"}, "euclidean": {"--metric", "euclidean"},
		"cos": {"--similarity"}, "r": {"--metric", "pearson", "--similarity"},
	} {
		args := slices.Concat([]string{"run", in, "--kernel", "vectors", "-o", filepath.Join(out, name)}, flags)
		testbed.Succeed(t, testbed.Allpairs(t, args...))
		if _, err := os.Stat(filepath.Join(out, name, "tree.nwk")); flags == nil && err != nil || name == "covariance" && err == nil {
			t.Errorf("%s: looking for a tree gives %v", name, err)
		}
	}
	python(t, loadVectors+`
from scipy.spatial.distance import cdist
for name, want in dict(cosine=cdist(X, X, "cosine"), pearson=cdist(X, X, "correlation"), covariance=np.cov(X),
                       euclidean=cdist(X, X), cos=1 - cdist(X, X, "cosine"), r=np.corrcoef(X)).items():
    got = np.loadtxt(f"{sys.argv[2]}/{name}/matrix.tsv", skiprows=1, usecols=range(1, len(X) + 1))
    np.testing.assert_allclose(got, want, rtol=0, atol=5.1e-11, err_msg=name)
`, in, out)
}

func TestSameBytesOnAnyLayout(t *testing.T) {
	in, sets := []string{vectorFolder(t, 70, 70_001)}, isa.Supported() // 37 MiB
	for _, metric := range []Metric{Pearson, Euclidean} {
		var want []byte
		for i, o := range []spmd.Options{
			{Threads: 1},
			{Ranks: 3, Threads: 2, SeparateHosts: true, Exchange: "on"},
			{Threads: 2, Memory: 65 << 20},
		} {
			o.Inputs, o.Format = in, "npy"
			got, err := os.ReadFile(filepath.Join(run(t, metric, sets[i%len(sets)], o), "matrix.npy"))
			if i == 0 {
				want = got
			}
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s with %+v gives other bytes: %v", metric, o, err)
			}
		}
	}
}

func runOn(t *testing.T, files map[string]string) testbed.Result {
	in := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(in, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return testbed.Run(t, testbed.Allpairs(t, "run", in, "--kernel", "vectors", "--metric", "pearson", "-o", t.TempDir()))
}

func TestBadFilesAreNamed(t *testing.T) {
	r := runOn(t, map[string]string{"a.txt": "1 2 3", "b.txt": "2 1 3", "short.txt": "1 2", "flat.txt": "4 4 4", "typo.csv": "1\n2\n3x\n"})
	for _, want := range []string{"short.txt", "a vector of 2 numbers", "flat.txt", "are equal", "typo.csv", `line 3: "3x"`} {
		if r.Status != exit.Refused || !strings.Contains(r.Stderr, want) {
			t.Errorf("status %d, and no %q in:\n%s", r.Status, want, r.Stderr)
		}
	}
}

func TestReorderedColumnsAreRefused(t *testing.T) {
	files := map[string]string{"a.csv": "x,y,z\n1,2,3", "b.tsv": "x\ty\tz\n2\t1\t3", "bare.txt": "1 1 2", "own.csv": "p,q,r\n3,2,1"}
	if r := runOn(t, files); r.Status != exit.OK {
		t.Errorf("names that agree, or are unrelated, give:\n%s", r.Stderr)
	}
	files["turned.csv"] = "z,y,x\n3,2,1"
	if r := runOn(t, files); r.Status != exit.Refused || !strings.Contains(r.Stderr, "turned") || !strings.Contains(r.Stderr, "different orders") {
		t.Errorf("status %d:\n%s", r.Status, r.Stderr)
	}
}

// timeProduct prints the CPU time of the one product from which NumPy gets any
// of the metrics. NumPy sees that it is symmetric, and computes one triangle.
const timeProduct = loadVectors + `
import time
times = []
for _ in range(2):
    start = time.process_time()
    X @ X.T
    times.append(time.process_time() - start)
print(min(times))
`

// BenchmarkAgainstNumPy sets the comparison phase of a job on one thread beside
// OpenBLAS on the same instruction set, which ALLPAIRS_ISA can lower.
func BenchmarkAgainstNumPy(b *testing.B) {
	set, err := isa.Choose()
	if err != nil {
		b.Fatal(err)
	}
	in := vectorFolder(b, 8192, 4096)
	cmd := testbed.Command(b, testbed.Python(b), "-c", timeProduct, in)
	// OpenBLAS falls back to slow kernels on a processor newer than itself.
	core := map[isa.Set]string{isa.AVX2: "Haswell", isa.AVX512: "SkylakeX"}[set]
	if cmd.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OPENBLAS_VERBOSE=2"); core != "" {
		cmd.Env = append(cmd.Env, "OPENBLAS_CORETYPE="+core)
	}
	peer := testbed.Succeed(b, cmd)
	if !strings.Contains(peer.Stderr, "Core: "+core) {
		testbed.Lacks(b, "NumPy on OpenBLAS with its "+core+" kernels")
	}
	numpy, err := strconv.ParseFloat(strings.TrimSpace(peer.Stdout), 64)
	if err != nil {
		b.Fatal(err)
	}
	for _, metric := range metrics {
		b.Run(string(metric), func(b *testing.B) {
			seconds := 0.0
			for b.Loop() {
				r, err := record.Read(run(b, metric, set, spmd.Options{Inputs: []string{in}, Format: "npy", Threads: 1}))
				if err != nil {
					b.Fatal(err)
				}
				seconds += r.Ranks[0].Phases[record.Compare].CPU
			}
			b.ReportMetric(seconds/float64(b.N), "compare-s")
			b.ReportMetric(numpy, "numpy-s")
			b.ReportMetric(seconds/float64(b.N)/numpy, "x-numpy")
		})
	}
}
