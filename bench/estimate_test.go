package bench_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"allpairs/internal/test/testbed"
)

// BenchmarkEstimates sets what plan says of a job beside what the job then takes.
// The inputs are the folder $ALLPAIRS_ESTIMATE_INPUTS, or else the 64 Shigella.
func BenchmarkEstimates(b *testing.B) {
	dir := os.Getenv("ALLPAIRS_ESTIMATE_INPUTS")
	if dir == "" {
		dir = shigella(b)
	}
	for _, nodes := range []int{1, 2, 4, 8} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			runs := oneThread(b, dir)
			if nodes > 1 {
				runs.onRanks(b, nodes)
			}
			var memory, seconds float64
			for b.Loop() {
				e := planEstimate(b, dir, nodes)
				memory, seconds = max(memory, e.Memory), seconds+e.Seconds.Total
				runs.run(b)
			}
			b.ReportMetric(runs.peakMiB(), "peak-MiB")
			b.ReportMetric(memory/float64(runs.peak), "memory/peak")
			if nodes <= runtime.NumCPU() { // ranks that share a core are slower than nodes
				b.ReportMetric(seconds/runs.seconds, "time/measured")
			}
		})
	}
}

type estimate struct {
	Memory  float64 `json:"memory_bytes"`
	Seconds struct{ Total float64 }
}

func planEstimate(b *testing.B, dir string, nodes int) estimate {
	var plan struct{ Estimate estimate }
	out, err := exec.Command(testbed.Binary(b), "plan", dir, "--nodes", fmt.Sprint(nodes), "--json").Output()
	if err == nil {
		err = json.Unmarshal(out, &plan)
	}
	if err != nil {
		b.Fatal(err)
	}
	return plan.Estimate
}
