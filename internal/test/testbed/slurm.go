package testbed

import (
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

//go:embed slurm.sh
var startSlurm string

// An empty configuration keeps every test away from the machine's own Slurm, and
// stops Slurm's programs from looking for one on the network.
func init() { os.Setenv("SLURM_CONF", os.DevNull) }

// A Cluster is a real Slurm with eight virtual nodes, n1 to n8, each with four
// CPUs and 4,000 MiB. It has a network of its own, with nothing but loopback.
type Cluster struct{ dir, network string }

// Slurm starts a cluster that ends with the test, even if the test is killed.
func Slurm(t testing.TB) *Cluster {
	t.Helper()
	for _, program := range []string{"slurmctld", "slurmd", "sbatch", "munged", "mungekey", "unshare", "nsenter", "ip"} {
		Need(t, program)
	}
	if exec.Command("unshare", "--net", "--pid", "--mount-proc", "--fork", "true").Run() != nil {
		Lacks(t, "root, to make namespaces")
	}
	// Sockets go in here, and t.TempDir is too long a path for them.
	dir, err := os.MkdirTemp("", "slurm")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })

	// The script is process 1 of its namespace, so all daemons and jobs end when
	// it does, which is when its input is closed.
	cmd := exec.Command("unshare", "--net", "--pid", "--mount-proc", "--fork", "bash", "-ec", startSlurm)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		input.Close()
		cmd.Wait()
		if t.Failed() {
			logs, _ := exec.Command("grep", "-rhE", "-m", "20", "error|fatal", "--include=*.log", dir).Output()
			t.Logf("Slurm said:\n%s%s", &stderr, logs)
		}
	})
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "ready\n" {
		t.Fatal("Slurm did not start")
	}
	if log, _ := os.ReadFile(filepath.Join(dir, "slurmctld.log")); bytes.Contains(log, []byte("can not load PMIx")) {
		Lacks(t, "Slurm's pmix plugin (on Debian, libpmix-dev)")
	}
	return &Cluster{dir, fmt.Sprintf("/proc/%d/ns/net", cmd.Process.Pid)}
}

// Command prepares a program on the cluster's login node.
func (c *Cluster) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	cmd := Command(t, "nsenter", append([]string{"--net=" + c.network, program}, args...)...)
	cmd.Env = append(append(os.Environ(), mpiSettings...),
		"SLURM_CONF="+filepath.Join(c.dir, "slurm.conf"), "TMPDIR="+filepath.Join(c.dir, "scratch"),
		"OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo")
	return cmd
}

// WithoutPlugin returns a variable that hides the plugins whose names begin with
// prefix from Slurm's commands, and from the jobs that those submit.
func (c *Cluster) WithoutPlugin(t testing.TB, prefix string) string {
	t.Helper()
	config := Succeed(t, c.Command(t, "scontrol", "show", "config")).Stdout
	plugins, _ := filepath.Glob(regexp.MustCompile(`PluginDir += (\S+)`).FindStringSubmatch(config)[1] + "/*.so")
	dir := t.TempDir()
	for _, plugin := range plugins {
		if name := filepath.Base(plugin); !strings.HasPrefix(name, prefix) {
			os.Symlink(plugin, filepath.Join(dir, name))
		}
	}
	path := filepath.Join(dir, "slurm.conf")
	if err := os.WriteFile(path, fmt.Appendf(nil, "Include %s/slurm.conf\nPluginDir=%s\n", c.dir, dir), 0o666); err != nil {
		t.Fatal(err)
	}
	return "SLURM_CONF=" + path
}

// Job returns one of the fields that scontrol shows for a job, such as JobState.
func (c *Cluster) Job(t testing.TB, id, field string) string {
	t.Helper()
	_, rest, _ := strings.Cut(Succeed(t, c.Command(t, "scontrol", "-o", "show", "job", id)).Stdout, " "+field+"=")
	value, _, _ := strings.Cut(rest, " ")
	return value
}

// Wait returns a job's state once it has ended and will not be requeued.
func (c *Cluster) Wait(t testing.TB, id string) (state string) {
	t.Helper()
	Await(t, "the end of job "+id, func() bool {
		state = c.Job(t, id, "JobState")
		return state == "COMPLETED" || state == "FAILED" || state == "CANCELLED" || state == "TIMEOUT"
	})
	return state
}
