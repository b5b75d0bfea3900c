package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestAutoStopsExchangingOnASlowNetwork(t *testing.T) {
	// The ranks talk over the loopback of a network of their own. MPI needs an address besides 127.0.0.1.
	const slowDown = `ip link set lo up mtu 1500; ip address add 127.0.0.2/8 dev lo
		tc qdisc add dev lo root tbf rate 40mbit burst 64kb latency 200ms; exec "$@"`
	if exec.Command("unshare", "-rn", "sh", "-ec", slowDown, "-", "true").Run() != nil {
		testbed.Lacks(t, "ip and tc, and the right to make a network namespace")
	}
	inputs, out := testbed.Proteomes(t, 40, 200_000), t.TempDir()
	want := readText(t, runInto(t, t.TempDir(), inputs), "matrix.tsv")

	job := testbed.MPIRun(t, testbed.OpenMPI, 3, testbed.Binary(t), "run", inputs, "-o", out, "--separate-hosts", "--memory", "64M")
	slow := testbed.Command(t, "unshare", append([]string{"-rn", "sh", "-ec", slowDown, "-"}, job.Args...)...)
	slow.Env = append(job.Env, "OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo")
	r := testbed.Succeed(t, slow)

	run := readRecord(t, out)
	if readText(t, out, "matrix.tsv") != want || run.Exchange || strings.Count(r.Stderr, "network is slower") != 1 {
		t.Errorf("the matrix differs, or the exchange continued:\n%s", r.Stderr)
	}
	// When the ranks stop exchanging depends on the load, but some file is then read by two hosts.
	read := 0
	for _, rank := range run.Ranks {
		read += rank.FilesRead
	}
	if read <= len(run.Inputs) {
		t.Errorf("the hosts read only %d files, so none prepared its own copy", read)
	}
}
