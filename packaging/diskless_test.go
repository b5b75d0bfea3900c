package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// onDisklessNode runs allpairs in a container that has a real memory limit, and
// tmpfs for /tmp. It may write there and in its working folder, dir.
func onDisklessNode(t *testing.T, memory, dir string, mounts []string, args ...string) testbed.Result {
	options := []string{"run", "--rm", "--network=none", "--read-only", "--tmpfs=/tmp:size=4g", "--memory=" + memory, "--memory-swap=" + memory,
		"--volume=" + testbed.Binary(t) + ":/bin/allpairs:ro", "--volume=" + dir + ":/work", "--workdir=/work"}
	for _, mount := range mounts {
		options = append(options, "--volume="+mount)
	}
	return testbed.Run(t, testbed.Command(t, "docker", slices.Concat(options, []string{baseImage, "allpairs"}, args)...))
}

func TestADisklessNodeRefusesAJobOrFitsIt(t *testing.T) {
	needBaseImage(t)
	t.Parallel()
	proteomes, large := testbed.Proteomes(t, 24, 1_000_000), t.TempDir()
	for _, name := range []string{"a", "b"} {
		os.WriteFile(filepath.Join(large, name), nil, 0o666)
		if err := os.Truncate(filepath.Join(large, name), 80<<20); err != nil {
			t.Fatal(err)
		}
	}
	mounts := []string{proteomes + ":/proteomes:ro", large + ":/large:ro"}
	for _, job := range [][]string{
		{"run", "/proteomes", "-o", "out", "--scratch", "/tmp"},
		{"run", "/large", "-o", "out", "--exec", "echo 1"},
		{"map", "/large", "-o", "out", "--exec", "true", "--threads", "2"},
		{"map", "/proteomes/s01.faa", "-o", "out", "--exec", "true", "--preload", "/large"},
	} {
		dir := t.TempDir()
		r := onDisklessNode(t, "100M", dir, mounts, job...)
		advice := regexp.MustCompile(`is held in memory.* --scratch.* --mem=(\d+M)`).FindStringSubmatch(r.Stderr)
		if r.Status != 2 || advice == nil {
			t.Errorf("%v: %+v", job, r)
		} else if r = onDisklessNode(t, advice[1], dir, mounts, job...); r.Status != 0 {
			t.Errorf("%v, with the %s that it asked for: %+v", job, advice[1], r)
		}
	}

	r := onDisklessNode(t, "100M", t.TempDir(), []string{t.TempDir() + ":/var/tmp"}, "doctor")
	if !strings.Contains(r.Stdout, " /var/tmp\n") {
		t.Errorf("a disk should come before tmpfs: %+v", r)
	}
}
