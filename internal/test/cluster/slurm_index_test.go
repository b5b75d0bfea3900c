package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func slurmIndexesAndQueries(t *testing.T, c *testbed.Cluster) {
	inputs, dir := testbed.Proteomes(t, 6, 3000), t.TempDir()
	slurmCompletes(t, c, slurmSubmit(t, c, dir, "--nodes", "3", "--cpus", "1", "--", "index", inputs, "-o", "refs.db"))
	slurmCompletes(t, c, slurmSubmit(t, c, dir, "--nodes", "2", "--cpus", "1", "--", "query", inputs, "--db", "refs.db", "-o", "hits.tsv"))
	table, _ := os.ReadFile(filepath.Join(dir, "hits.tsv"))
	for i := 1; i <= 6; i++ {
		if !strings.Contains(string(table), fmt.Sprintf("s%d\ts%[1]d\t0.0000000000\tyes\n", i)) {
			t.Errorf("s%d did not find itself:\n%s", i, table)
		}
	}
}
