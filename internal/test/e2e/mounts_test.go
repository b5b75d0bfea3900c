package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
)

// withoutMount runs a job on two hosts, one of which sees an empty folder at dir.
func withoutMount(t *testing.T, dir string, rank int, args ...string) testbed.Result {
	if exec.Command("unshare", "-m", "mount", "-t", "tmpfs", "empty", t.TempDir()).Run() != nil {
		testbed.Lacks(t, "the right to mount a tmpfs in a namespace of its own")
	}
	script := fmt.Sprintf(`[ $OMPI_COMM_WORLD_RANK = %d ] || exec "$@"
		exec unshare -m sh -c 'mount -t tmpfs empty "$0" && exec "$@"' "$0" "$@"`, rank)
	args = slices.Concat([]string{"-c", script, dir, testbed.Binary(t)}, args, []string{"--separate-hosts"})
	return testbed.Run(t, testbed.MPIRun(t, testbed.OpenMPI, 2, "sh", args...))
}

func TestAHostThatLacksAMountIsNamedAndNothingIsSkipped(t *testing.T) {
	t.Parallel()
	everywhere, mounted := testbed.Proteomes(t, 12, 500), t.TempDir()
	for _, path := range filesIn(t, everywhere)[:10] {
		writeText(t, filepath.Join(mounted, "x"+filepath.Base(path)), readText(t, path)+"\n")
	}
	renameAfterRun := func(out string) {
		runInto(t, out, everywhere, mounted)
		for _, path := range filesIn(t, mounted) {
			os.Rename(path, path+".faa")
		}
	}
	for _, c := range []struct {
		name   string
		rank   int
		args   []string
		before func(out string)
	}{
		{"staging", 1, []string{"run", "--exchange", "off", "--skip-bad"}, nil},
		{"staging, with no --skip-bad", 1, []string{"run", "--exchange", "off"}, nil},
		{"listing", 0, []string{"run", "--skip-bad"}, nil},
		{"map's listing", 0, []string{"map", "--skip-bad", "--exec", "true"}, nil},
		{"files added", 1, []string{"run", "--skip-bad"}, func(out string) { runInto(t, out, append(filesIn(t, mounted)[2:], everywhere)...) }},
		{"files renamed", 1, []string{"run", "--skip-bad"}, renameAfterRun},
	} {
		out := t.TempDir()
		if c.before != nil {
			c.before(out)
		}
		r := withoutMount(t, mounted, c.rank, append(c.args, mounted, everywhere, "-o", out)...)
		host, _ := os.Hostname()
		if r.Status != 1 || !strings.Contains(r.Stderr, "on "+host) || !strings.Contains(r.Stderr, mounted) || strings.Contains(r.Stderr, "add --skip-bad") {
			t.Errorf("%s: status %d\n%s", c.name, r.Status, r.Stderr)
		}
	}

	// The command's own data may be what a host lacks, for all files or for a few new ones.
	data := filesIn(t, mounted)[0]
	job := []string{"--skip-bad", "--prepare", "cat " + data, "--exec", "echo 1"}
	for _, out := range []string{t.TempDir(), runInto(t, t.TempDir(), append(filesIn(t, everywhere)[2:], job...)...)} {
		r := withoutMount(t, mounted, 1, append([]string{"run", everywhere, "-o", out}, job...)...)
		if r.Status != 1 || !strings.Contains(r.Stderr, "--prepare failed") || !strings.Contains(r.Stderr, "the file is good") {
			t.Errorf("--prepare: status %d\n%s", r.Status, r.Stderr)
		}
	}

	if r := withoutMount(t, mounted, 1, "run", everywhere, "-o", mounted+"/out"); r.Status != 0 || !strings.Contains(r.Stderr, "does not see the output folder") {
		t.Errorf("the output folder: status %d\n%s", r.Status, r.Stderr)
	}

	// A file that no host has is still only a bad file.
	out := t.TempDir()
	r := withoutMount(t, mounted, 1, "run", everywhere, everywhere+"/absent.faa", "--skip-bad", "-o", out)
	if r.Status != 0 || len(readRecord(t, out).Skipped) != 1 {
		t.Errorf("status %d\n%s", r.Status, r.Stderr)
	}
}

func TestAMissingOrKilledProgramMakesNoFileBad(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 4, 100)
	for _, fault := range []string{"no-such-program", "sh -c 'kill -9 $$'"} {
		r := testbed.Run(t, testbed.Allpairs(t, "run", inputs, "-o", t.TempDir(), "--skip-bad", "--exec", "echo 1",
			"--prepare", "case {in} in */s2.faa) "+fault+";; esac"))
		if r.Status != 2 || !strings.Contains(r.Stderr, "s2.faa: the file may be good, but --prepare failed") {
			t.Errorf("%s: status %d\n%s", fault, r.Status, r.Stderr)
		}
	}
}

// The two sets have the same sizes and modification times, and the first task of
// a job switches the link, so that the job lists one set and reads some of the other.
func TestALinkThatIsSwitchedLeavesNoWrongValue(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for set, text := range map[string]string{"one": "1", "two": "2"} {
		os.Mkdir(filepath.Join(dir, set), 0o777)
		for name := range strings.SplitSeq("a b c d e f g h i j k l", " ") {
			os.Chtimes(writeText(t, filepath.Join(dir, set, name), text), time.Time{}, time.Unix(1e9, 0))
		}
	}
	switchOnce := "cd " + dir + "; ! [ -e switch ] || { rm switch; ln -sfn two data; }; "
	for result, job := range map[string][]string{
		"run/pairs.tsv": {"run", "--format", "pairs", "--prepare", switchOnce, "--exec", "cat {a} {b}"},
		"map/l.out":     {"map", "--exec", switchOnce + "cat {in}"},
	} {
		writeText(t, dir+"/switch", "")
		for _, mixed := range []bool{true, false} {
			os.Remove(dir + "/data")
			os.Symlink("one", dir+"/data")
			testbed.Succeed(t, testbed.Allpairs(t, append(job, dir+"/data", "-o", filepath.Join(dir, job[0]), "--threads", "1", "--scratch", t.TempDir())...))
			if got := readText(t, dir, result); strings.Contains(got, "2") != mixed {
				t.Errorf("%s is %q, when the link was switched: %v", result, got, mixed)
			}
		}
	}
}
