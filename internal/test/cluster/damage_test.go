package cluster

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

var damageReport = regexp.MustCompile(`between \S+ and \S+: a message from rank \d to rank \d arrived damaged`)

// noteStatus is a shell command that runs its arguments, and adds their status to the file $0.
// It waits for two statuses, since a launcher kills all ranks when one has failed.
const noteStatus = `"$@"; status=$?; echo $status >> "$0"; until [ "$(wc -l < "$0")" = 2 ]; do sleep 0.05; done; exit $status`

func TestADamagedMessageFailsTheJobAndSpoilsNothing(t *testing.T) {
	forEachMPI(t, func(t *testing.T, family testbed.MPI, j heldJob) {
		inputs, shim := testbed.Proteomes(t, 6, 20_000), testbed.MPIShim(t, family)
		testbed.Succeed(t, testbed.Allpairs(t, "run", inputs, "-o", j.path("clean")))
		want, _ := os.ReadFile(j.path("clean/matrix.tsv"))
		for _, damage := range []string{
			"1 Ialltoallw 1 middle", "0 Ialltoallw 1 stale", "1 Ibcast 12 last", "0 Igatherv 12 last", "1 Iallgather 25 first",
			"1 Iallgather 25 every", "0 Irecv 2 middle", "1 Get_count 1 first",
		} {
			dir := t.TempDir()
			out, statuses := filepath.Join(dir, "out"), filepath.Join(dir, "statuses")
			job := []string{"run", inputs, "-o", out, "--exchange", "on"}
			if strings.Contains(damage, "Irecv") || strings.Contains(damage, "Get_count") {
				job = []string{"map", inputs, "-o", out, "--exec", "wc -l < {in}"}
			}
			cmd := testbed.MPIRun(t, family, 2, "sh", append([]string{"-c", noteStatus, statuses, testbed.Binary(t)}, job...)...)
			cmd.Env = append(cmd.Env, "ALLPAIRS_MPI_LIBRARY="+shim, "SHIM_DAMAGE="+damage, "SLURM_TMPDIR="+dir)
			r := testbed.Run(t, cmd)
			if r.Status != 1 || len(damageReport.FindAllString(r.Stderr, -1)) != 1 {
				t.Errorf("%s: %+v", damage, r)
			}
			// Without a sound header or length, the rank has to abort the job.
			aborted := strings.Contains(damage, "every") || strings.Contains(damage, "Get_count")
			got, _ := os.ReadFile(statuses)
			if left, _ := filepath.Glob(dir + "/*.scratch"); !aborted && (string(got) != "1\n1\n" || len(left) > 0) {
				t.Errorf("%s: the ranks ended with %q, and left %v", damage, got, left)
			}
			if !aborted && job[0] == "run" {
				testbed.Succeed(t, testbed.Allpairs(t, job...))
				if got, _ := os.ReadFile(filepath.Join(out, "matrix.tsv")); !bytes.Equal(got, want) {
					t.Errorf("%s: the resumed job gave\n%s\nand not\n%s", damage, got, want)
				}
			}
		}
	})
}

func slurmFailsOnADamagedMessage(t *testing.T, c *testbed.Cluster) {
	cmd := c.Command(t, "srun", "-N2", "--mpi=pmix", testbed.Binary(t), "doctor", "--mpi-library", testbed.MPIShim(t, testbed.OpenMPI))
	cmd.Env = append(cmd.Env, "SHIM_DAMAGE=1 Ialltoallw 1 middle")
	if r := testbed.Run(t, cmd); r.Status != 1 || !regexp.MustCompile(`between n\d and n\d: a message from rank 0 to rank 1`).MatchString(r.Stderr) {
		t.Errorf("%+v", r)
	}
}
