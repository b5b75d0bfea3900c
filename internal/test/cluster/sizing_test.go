package cluster

import (
	"regexp"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// Each thread needs memory, and the cluster's nodes have 4 CPUs.
func slurmSizesWholeNodes(t *testing.T, c *testbed.Cluster) {
	inputs := testbed.Proteomes(t, 4, 300)
	memory := func(flag string) string {
		r := testbed.Succeed(t, c.Command(t, testbed.Binary(t), "slurm", flag, "--", "run", inputs, "-o", "out"))
		if guessed := strings.Contains(r.Stderr, "sinfo does not say"); guessed != (flag == "--partition=none") {
			t.Errorf("%s: %s", flag, r.Stderr)
		}
		return regexp.MustCompile(`--mem=\w+`).FindString(r.Stdout)
	}
	memory("--partition=none")
	if whole, four, many := memory("--partition=main"), memory("--cpus=4"), memory("--cpus=8"); whole != four || whole != memory("--nodes=1") || whole == many {
		t.Errorf("a whole node has %s, 4 CPUs %s and 8 CPUs %s", whole, four, many)
	}
}
