package packaging

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
	"allpairs/io/journal"
)

const baseImage = "allpairs-base"

func needBaseImage(t *testing.T) {
	t.Helper()
	if testbed.Run(t, testbed.Command(t, testbed.Need(t, "docker"), "image", "inspect", baseImage)).Status != 0 {
		testbed.Lacks(t, "Docker, with the image that packaging/base-image builds")
	}
}

// A cluster is the hosts of compose.yaml.
type cluster struct {
	hosts           []string
	containers      map[string]string
	inputs, outputs string
}

func testCluster(t *testing.T, dist string) {
	needBaseImage(t)
	if os.Getuid() != 0 {
		testbed.Lacks(t, "root, to watch what containers open")
	}
	c := startCluster(t, dist)
	t.Run("each host opens only its own files", c.testOwnFiles)
	t.Run("a job outlives a host", c.testLostHost)
}

func startCluster(t *testing.T, dist string) *cluster {
	c := &cluster{
		hosts:      []string{"host1", "host2", "host3", "host4"},
		containers: map[string]string{},
		inputs:     publicCopy(t, testbed.Proteomes(t, 20, 20_000)),
		outputs:    publicDir(t),
	}
	name := "allpairs-test-" + strings.ToLower(rand.Text()[:8])
	compose := []string{"ALLPAIRS_IMAGE=" + name, "ALLPAIRS_INPUTS=" + c.inputs, "ALLPAIRS_OUTPUTS=" + c.outputs,
		"COMPOSE_HTTP_TIMEOUT=300", testbed.Need(t, "docker-compose"), "--file", "compose.yaml", "--project-name", name}
	// The layers that hold MPI have a name of their own, so they stay for the next run.
	build := []string{"build", "--force-rm", "--file", "Dockerfile", "--build-arg", "BASE=" + baseImage, dist}
	run(t, "docker", append(build, "--target", "mpi", "--tag", "allpairs-mpi")...)
	run(t, "docker", append(build, "--tag", name)...)
	t.Cleanup(func() { // t.Context has ended by now
		down := append(compose, "down", "--volumes", "--timeout", "1", "--rmi", "all")
		if out, err := exec.Command("env", down...).CombinedOutput(); err != nil {
			t.Errorf("removing the cluster: %v\n%s", err, out)
		}
	})
	run(t, "env", append(compose, "up", "--detach")...)
	for _, host := range c.hosts {
		c.containers[host] = strings.TrimSpace(run(t, "env", append(compose, "ps", "--quiet", host)...))
		testbed.Await(t, host+" to start", func() bool { return c.runs(t, host, "sshd") })
	}
	return c
}

func (c *cluster) runs(t *testing.T, host, program string) bool {
	return slices.Contains(strings.Fields(run(t, "docker", "top", c.containers[host], "-o", "pid,comm")), program)
}

// job prepares a run with one rank on each of the hosts.
func (c *cluster) job(t *testing.T, hosts []string, out string, flags ...string) *exec.Cmd {
	return testbed.Command(t, "docker", append([]string{"exec", "--user", "mpi", c.containers[hosts[0]],
		"mpirun", "--host", strings.Join(hosts, ","), "-x", "ALLPAIRS_CHECKPOINT=50ms",
		"allpairs", "run", "/inputs", "-o", "/outputs/" + out, "--threads", "1"}, flags...)...)
}

// finish runs a job to its end, and checks its matrix.
func (c *cluster) finish(t *testing.T, want string, hosts []string, out string, flags ...string) *record.Run {
	t.Helper()
	testbed.Succeed(t, c.job(t, hosts, out, flags...))
	if got := read(t, c.outputs, out, "matrix.tsv"); got != want {
		t.Errorf("got\n%s\nbut one process alone gives\n%s", got, want)
	}
	job, err := record.Read(filepath.Join(c.outputs, out))
	check(t, err)
	if len(job.Ranks) != len(hosts) {
		t.Fatalf("%d ranks on %d hosts", len(job.Ranks), len(hosts))
	}
	return job
}

// root returns the host's own view of the file system.
func (c *cluster) root(t *testing.T, host string) string {
	return fmt.Sprintf("/proc/%s/root", strings.TrimSpace(run(t, "docker", "inspect", "--format", "{{.State.Pid}}", c.containers[host])))
}

// watch has the kernel report each file that is opened through one host's mount
// of the inputs. The function returned gives the names since it was last called.
func (c *cluster) watch(t *testing.T, host string) func() []string {
	group, err := unix.FanotifyInit(unix.FAN_CLASS_NOTIF|unix.FAN_NONBLOCK|unix.FAN_CLOEXEC, unix.O_RDONLY)
	if err != nil {
		testbed.Lacks(t, "fanotify: "+err.Error())
	}
	t.Cleanup(func() { unix.Close(group) })
	check(t, unix.FanotifyMark(group, unix.FAN_MARK_ADD|unix.FAN_MARK_MOUNT, unix.FAN_OPEN, unix.AT_FDCWD, c.root(t, host)+"/inputs"))
	return func() []string {
		names := map[string]bool{}
		for {
			var event unix.FanotifyEventMetadata
			raw := make([]byte, unix.FAN_EVENT_METADATA_LEN)
			if _, err := unix.Read(group, raw); err == unix.EAGAIN {
				return slices.Sorted(maps.Keys(names))
			} else {
				check(t, err)
			}
			_, err := binary.Decode(raw, binary.NativeEndian, &event)
			check(t, err)
			path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", event.Fd))
			check(t, err)
			check(t, unix.Close(int(event.Fd)))
			names[filepath.Base(path)] = true
		}
	}
}

func (c *cluster) testOwnFiles(t *testing.T) {
	opened := map[string]func() []string{}
	for _, host := range c.hosts {
		opened[host] = c.watch(t, host)
	}
	want := matrixOf(t, c.inputs)
	for _, exchange := range []string{"off", "on"} {
		job := c.finish(t, want, c.hosts, exchange, "--exchange", exchange)
		readers := map[string]int{}
		for i, rank := range job.Ranks {
			got, own := opened[c.hosts[i]](), heldBy(job, rank)
			t.Logf("with --exchange %s, %s opened %d of %d files", exchange, rank.Host, len(got), len(job.Inputs))
			isForeign := func(name string) bool { return !slices.Contains(own, name) }
			// Four nodes need three fifths of the files each, and a few more for balance.
			if rank.Host != c.hosts[i] || len(own) > len(job.Inputs)*3/4 || slices.ContainsFunc(got, isForeign) || exchange == "off" && len(got) < len(own) {
				t.Errorf("with --exchange %s, %s opened %v, and %s holds %v", exchange, c.hosts[i], got, rank.Host, own)
			}
			for _, name := range got {
				readers[name]++
			}
		}
		if len(readers) != len(job.Inputs) || exchange == "on" && slices.Max(slices.Collect(maps.Values(readers))) > 1 {
			t.Errorf("with --exchange %s, the files had these numbers of readers: %v", exchange, readers)
		}
	}
	for _, host := range c.hosts {
		if left := run(t, "find", c.root(t, host)+"/tmp/", "-name", "allpairs*"); left != "" {
			t.Errorf("%s keeps scratch: %s", host, left)
		}
	}
	info, err := os.Stat(filepath.Join(c.outputs, "on", "matrix.tsv"))
	check(t, err)
	if owner := info.Sys().(*syscall.Stat_t).Uid; owner != nobody {
		t.Errorf("the matrix belongs to user %d, not to the owner of the output folder", owner)
	}
}

func heldBy(job *record.Run, rank record.Rank) []string {
	var names []string
	for _, span := range rank.Held {
		for _, file := range job.Inputs[span[0]:span[1]] {
			names = append(names, filepath.Base(file.Path))
		}
	}
	return names
}

func (c *cluster) testLostHost(t *testing.T) {
	// While the file "hold" exists, each host compares ten pairs and then waits,
	// so the kill comes in mid-run however slow the machine is.
	const value = "cat {a} {b} | sort | cksum"
	flags := []string{"--field", "1", "--exec", `if [ -e /outputs/hold ]; then
		echo >>/outputs/begun-$(hostname)
		while [ -e /outputs/hold ] && [ $(wc -l </outputs/begun-$(hostname)) -gt 10 ]; do sleep 0.2; done
	fi; ` + value}
	want := matrixOf(t, c.inputs, "--field", "1", "--exec", "export LC_ALL=C; "+value)
	hold := filepath.Join(c.outputs, "hold")
	check(t, os.WriteFile(hold, nil, 0o644))

	var log strings.Builder
	interrupted := c.job(t, c.hosts, "lost", flags...)
	interrupted.Stdout, interrupted.Stderr = &log, &log
	check(t, interrupted.Start())
	for _, host := range c.hosts {
		testbed.Await(t, host+" to be held", func() bool {
			begun, _ := os.ReadFile(filepath.Join(c.outputs, "begun-"+host))
			return len(begun) > 10
		})
	}
	testbed.Await(t, "a checkpoint", func() bool {
		paths, _ := journal.List(filepath.Join(c.outputs, "lost"))
		return slices.ContainsFunc(paths, func(path string) bool {
			saved, _ := journal.Scan(t.Context(), path)
			return len(saved.Tiles) > 0
		})
	})
	rest, lost := c.hosts[:3], c.hosts[3]
	run(t, "docker", "kill", c.containers[lost])
	if err := interrupted.Wait(); err == nil {
		t.Fatalf("the job succeeded without %s:\n%s", lost, &log)
	}
	for _, host := range rest {
		testbed.Await(t, "the rank on "+host+" to end", func() bool { return !c.runs(t, host, "allpairs") })
	}
	if _, err := os.Stat(filepath.Join(c.outputs, "lost", "matrix.tsv")); err == nil {
		t.Fatal("the broken job left a matrix")
	}

	check(t, os.Remove(hold))
	job := c.finish(t, want, rest, "lost", flags...)
	t.Logf("%d pairs reused, %d computed", job.PairsReused, job.PairsComputed)
	if pairs := int64(len(job.Inputs) * (len(job.Inputs) - 1) / 2); job.PairsReused == 0 || job.PairsReused+job.PairsComputed != pairs {
		t.Errorf("of %d pairs, %d were reused and %d computed", pairs, job.PairsReused, job.PairsComputed)
	}
}
