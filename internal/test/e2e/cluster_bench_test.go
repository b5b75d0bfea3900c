package e2e

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// largeSparseResult writes the result of a job with --max-distance 0.05, with 100,000
// files and a million pairs, each within a family of files. The families are interleaved.
func largeSparseResult(b *testing.B) string {
	const files, families, pairsEach = 100_000, 100, 11
	dir, r := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	run := &record.Run{Values: "distance", Settings: map[string]string{"kernel": "cvtree", "metric": "mash"},
		Outputs: []string{"pairs.tsv"}, Sparse: &record.Sparse{MaxDistance: new(0.05)}}
	for i := range files {
		label := fmt.Sprintf("GCF_%09d.1_genomic", i)
		run.Inputs = append(run.Inputs, record.Input{Label: label, Path: "/genomes/" + label + ".fna.gz", Hash: fmt.Sprintf("%016x", r.Uint64())})
	}
	file, err := os.Create(filepath.Join(dir, "pairs.tsv"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	for i := range files {
		steps := r.Perm(min(50, (files-1-i)/families))
		steps = steps[:min(len(steps), pairsEach, 1_000_000-int(run.Sparse.Lines))]
		slices.Sort(steps)
		for _, step := range steps {
			fmt.Fprintf(w, "%s\t%s\t%.10f\n", run.Inputs[i].Label, run.Inputs[i+(step+1)*families].Label, 0.05*r.Float64())
			run.Sparse.Lines++
		}
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	if err := run.Write(dir); err != nil {
		b.Fatal(err)
	}
	return dir
}

const componentsScript = `
import json, sys, pandas, scipy.sparse as sparse
labels = pandas.Index([i["label"] for i in json.load(open(sys.argv[1] + "/run.json"))["inputs"]])
pairs = pandas.read_csv(sys.argv[1] + "/pairs.tsv", sep="\t", names=["a", "b", "d"]).query("d <= 0.01")
graph = sparse.coo_matrix((pairs.d + 1, (labels.get_indexer(pairs.a), labels.get_indexer(pairs.b))), shape=(len(labels),) * 2)
for label, number in zip(labels, sparse.csgraph.connected_components(graph, directed=False)[1]):
    print(label, number + 1, sep="\t")
`

// BenchmarkClusterSparse clusters 100,000 files from a million pairs, beside SciPy's connected components.
func BenchmarkClusterSparse(b *testing.B) {
	dir := largeSparseResult(b)
	measure := func(cmd *exec.Cmd) (table string, seconds, mebibytes float64) {
		// Linux starts a child's peak from its parent's, so this process resets its own.
		debug.FreeOSMemory()
		if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
			b.Log("the peak may be too high:", err)
		}
		start := time.Now()
		table = testbed.Succeed(b, cmd).Stdout
		return table, time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	}
	components, peerSeconds, peerMemory := measure(testbed.Command(b, testbed.Python(b), "-c", componentsScript, dir))
	for _, linkage := range []string{"single", "greedy"} {
		b.Run(linkage, func(b *testing.B) {
			for b.Loop() {
				table, seconds, memory := measure(testbed.Allpairs(b, "cluster", dir, "--max-distance", "0.01", "--linkage", linkage))
				b.ReportMetric(seconds, "s")
				b.ReportMetric(memory, "peak-MiB")
				b.ReportMetric(seconds/peerSeconds, "time/SciPy")
				b.ReportMetric(memory/peerMemory, "memory/SciPy")
				ours := slices.Collect(strings.Lines(table))[1:]
				if linkage == "single" && !slices.EqualFunc(ours, slices.Collect(strings.Lines(components)), func(ours, theirs string) bool {
					return strings.HasPrefix(ours, strings.TrimSpace(theirs)+"\t")
				}) {
					b.Fatal("the clusters are not SciPy's connected components")
				}
			}
		})
	}
}
