package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
)

// play runs b's script in bash. In place of Slurm's programs, srun runs its
// command, squeue prints $STATE, scontrol prints its arguments, and scancel notes them.
func play(t *testing.T, b Batch, env ...string) testbed.Result {
	t.Helper()
	text, err := b.Script()
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	for name, body := range map[string]string{
		"srun":     `while [[ $1 = -* ]]; do shift; done; exec "$@"`,
		"squeue":   `echo "${STATE:-RUNNING}"`,
		"scontrol": `echo "$@"`,
		"scancel":  `echo scancel "$@" >&2`,
		"sleep":    `[ "$HANGS" ] || while kill -0 $SCRIPT 2>/dev/null; do /bin/sleep 0.01; done`, // the grace ends at once, or after the script
		"module":   `printf '%s\0' "$2"`,
	} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/bash\n"+body), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	cmd := testbed.Command(t, "bash", "-c", "export SCRIPT=$$\n"+text)
	cmd.Env = append([]string{"PATH=" + bin + ":" + os.Getenv("PATH"), "SLURM_JOB_ID=7", "LC_ALL=C"}, env...)
	return testbed.Run(t, cmd)
}

var awkwardWords = []string{"", " ", "a b", "it's", `"`, `\`, `\n`, "$HOME", "$(id)", "`id`", "%j", "*", "~", "a=~", "{a,b}", "!", "#x",
	"x;y", "1\n#SBATCH --nodes=9\n", "\r\n", "\t'\\", "é\u00a0\u2028", "\xff\x01a", "{{.Dir}}", "--", "a:b"}

func TestWordsArriveAsTyped(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's 100% $dir\n")
	os.Mkdir(dir, 0o777)
	command := append([]string{"bash", "-c", `printf '%s\0' "$PWD" "$@"`, "bash"}, awkwardWords...)
	r := play(t, Batch{Modules: []string{"mpi/4 $x"}, Dir: dir, Command: command})
	if got, want := strings.Split(r.Stdout, "\x00"), slices.Concat([]string{"mpi/4 $x", dir}, awkwardWords, []string{""}); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\n%s", got, want, r.Stderr)
	}
}

func TestRequeueing(t *testing.T) {
	// warned has the batch shell signalled, as Slurm does near the time limit,
	// once that shell has set its trap.
	warned := func(reaction string) string {
		return `trap '` + reaction + `' USR1
			until (( 0x$(awk '/SigCgt/ {print $2}' /proc/$PPID/status) & 512 )); do /bin/sleep 0.01; done
			kill -USR1 $PPID; while :; do /bin/sleep 0.01; done`
	}
	for name, c := range map[string]struct {
		job, env string
		status   int
		requeued bool
	}{
		"finished":               {job: "exit 0"},
		"some pairs failed":      {job: "exit 1", status: 1},
		"refused":                {job: "exit 2", status: 2},
		"ranks signalled":        {job: "exit 75", status: 75, requeued: true},
		"warned":                 {job: warned("exit 75"), status: 75, requeued: true},
		"warned, status lost":    {job: warned("exit 143"), status: 143, requeued: true},
		"warned twice":           {job: warned(`trap "exit 0" USR1; kill -USR1 $PPID`)},
		"warned, and finished":   {job: warned("exit 0")},
		"warned, and hangs":      {job: warned(":"), env: "HANGS=yes", status: 143, requeued: true},
		"one more attempt":       {job: "exit 75", env: "SLURM_RESTART_COUNT=2", status: 75, requeued: true},
		"no more attempts":       {job: "exit 75", env: "SLURM_RESTART_COUNT=3", status: 75},
		"cancelled by its owner": {job: "exit 75", env: "STATE=COMPLETING", status: 75},
	} {
		r := play(t, Batch{Requeues: 3, Dir: "/", Command: []string{"bash", "-c", c.job}}, c.env)
		if r.Status != c.status || (r.Stdout == "requeue 7\n") != c.requeued ||
			strings.Contains(r.Stderr, "scancel --signal=TERM 7") != (c.env == "HANGS=yes") {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOnlyTheJobsOwnMemoryVariableIsKept(t *testing.T) {
	for _, c := range []struct {
		memory       int64
		option, kept string
	}{
		{1 << 30, "--mem-bind=local", "NODE"},
		{0, "--mem-bind=local", ""},
		{0, "--mem 4G", "NODE"},
		{1 << 30, "--mem=0G", ""},
		{0, "--mem-per-cpu=100", "CPU"},
		{1 << 30, "--mem-per-gpu=10G", "GPU"},
	} {
		b := Batch{Memory: c.memory, Options: []string{c.option}, Dir: "/",
			Command: []string{"bash", "-c", `printf %s "$SLURM_MEM_PER_NODE$SLURM_MEM_PER_CPU$SLURM_MEM_PER_GPU"`}}
		if r := play(t, b, "SLURM_MEM_PER_NODE=NODE", "SLURM_MEM_PER_CPU=CPU", "SLURM_MEM_PER_GPU=GPU"); r.Stdout != c.kept {
			t.Errorf("%+v: %+v", c, r)
		}
	}
}

func TestTimeLimits(t *testing.T) {
	for text, want := range map[string]struct {
		limit  string
		notice time.Duration
	}{
		"":        {"", 2 * time.Minute},
		"2":       {"2", 75 * time.Second},
		"5m":      {"0:05:00", 100 * time.Second},
		"6":       {"6", 2 * time.Minute},
		"40:00":   {"40:00", 2 * time.Minute},
		"1:20:00": {"1:20:00", 4 * time.Minute},
		"0-1":     {"0-1", 3 * time.Minute},
		"0-0:40":  {"0-0:40", 2 * time.Minute},
		"36h5m":   {"36:05:00", 5 * time.Minute},
	} {
		if limit, notice, err := readLimit(text); limit != want.limit || notice != want.notice || err != nil {
			t.Errorf("%q gives %q, %v, %v", text, limit, notice, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, b := range []Batch{
		{Time: "1:00"}, {Time: "0"}, {Time: "soon"}, {Time: "-5m"}, {Time: "1:2:3:4"},
		{Account: "a\nrm x"}, {Options: []string{"qos=long"}}, {Command: []string{"run", ":"}},
	} {
		if text, err := b.Script(); err == nil {
			t.Errorf("%+v gives\n%s", b, text)
		}
	}
}
