package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
)

// estimateFigures names the JSON fields again, since they are a promise.
type estimateFigures struct {
	Memory  int64 `json:"memory_bytes"`
	Scratch int64 `json:"scratch_bytes"`
	Seconds *struct{ Prepare, Compare, Output, Total float64 }
	Notes   []string
}

func planEstimate(t *testing.T, line string) *estimateFigures {
	t.Helper()
	var row struct{ Estimate *estimateFigures }
	out, err := runPlan(t, line+" --json")
	if err != nil || json.Unmarshal([]byte(out), &row) != nil {
		t.Fatalf("%s: got %v and %s", line, err, out)
	}
	return row.Estimate
}

func TestPlanAndSlurmAgree(t *testing.T) {
	inputs := testbed.Proteomes(t, 12, 30_000)
	for _, flags := range []string{"-j 3", "-j 40 -k 5,9 --bootstrap 2", "-j 1 --memory 2G", "-j 2 --exec true", "-j 2 --against " + testbed.Proteomes(t, 3, 300)} {
		job := inputs + " -o out " + flags
		e := planEstimate(t, job+" --nodes 3")
		var script bytes.Buffer
		err := Run(t.Context(), strings.Fields("allpairs slurm --nodes 3 -- run "+job), &script, new(bytes.Buffer))
		mem := regexp.MustCompile(`--mem=(\S+)`).FindStringSubmatch(script.String())
		if err != nil || mem == nil {
			t.Fatalf("%s: got %v and %s", flags, err, &script)
		}
		if asked, _ := parseSize(mem[1]); asked < e.Memory || asked >= e.Memory+1<<20 {
			t.Errorf("%s: slurm asks for %s, and plan says %d", flags, mem[1], e.Memory)
		}
	}
}

func TestPlanEstimates(t *testing.T) {
	inputs := testbed.Proteomes(t, 12, 30_000) + " --nodes 1 "
	one := planEstimate(t, inputs)
	if s := one.Seconds; s == nil || s.Total <= 0 || !strings.Contains(fmt.Sprint(one.Notes), "1 core for each rank (--threads) and links of 10Gbit/s") {
		t.Errorf("%+v", one)
	}
	if e := planEstimate(t, inputs+"-k 5,6 --jackknife 0.5 --replicates 50"); e.Scratch < 2*one.Scratch || e.Seconds.Output < 50*one.Seconds.Output {
		t.Errorf("files that are read again stay on scratch, and each replicate has a tree: %+v, against %+v", e, one)
	}
	if e := planEstimate(t, inputs+"--ranks-per-node 2"); e.Memory < 2*one.Memory {
		t.Errorf("two ranks need %d, and one %d", e.Memory, one.Memory)
	}
	if e := planEstimate(t, inputs+"--scratch /dev/shm"); e.Memory < one.Memory+one.Scratch {
		t.Errorf("scratch on tmpfs is not counted: %+v, against %+v", e, one)
	}
	for _, line := range []string{inputs + "--no-estimate", "--files 9 --nodes 1 -k 5"} {
		if e := planEstimate(t, line); e != nil {
			t.Errorf("%s: %+v", line, e)
		}
	}
}

func TestPlanEstimatesWhatItCannotTry(t *testing.T) {
	planInputs(t)
	if e := planEstimate(t, "new --nodes 1"); e.Seconds != nil || e.Memory == 0 || !strings.Contains(fmt.Sprint(e.Notes), "only a guess") {
		t.Errorf("no file is FASTA: %+v", e)
	}
	if e := planEstimate(t, "old/d.faa "+testbed.Proteomes(t, 3, 300)+" --nodes 1"); e.Seconds == nil || !strings.Contains(fmt.Sprint(e.Notes), "d.faa") {
		t.Errorf("one file is not FASTA: %+v", e)
	}

	mark, _ := filepath.Abs("ran")
	command := "new --nodes 1 -j 2 --exec >" + mark + " --prepare >" + mark + "<{in}"
	if e := planEstimate(t, command); e.Seconds != nil || !strings.Contains(fmt.Sprint(e.Notes), "--pair-time") {
		t.Errorf("a command: %+v", e)
	}
	// A command takes all 4 files, whatever their names.
	if e := planEstimate(t, command+" --pair-time 10m"); e.Seconds == nil || e.Seconds.Compare != 3*600 {
		t.Errorf("6 pairs of 10 minutes on 2 threads: %+v", e.Seconds)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command was run")
	}
}

func TestPlanKeepsTheEstimateFromOldScripts(t *testing.T) {
	line := testbed.Proteomes(t, 4, 300) + " --nodes 1,2 --threads 4 "
	table, _ := runPlan(t, line+"--no-estimate")
	estimates := regexp.MustCompile(`^\n +nodes +memory +scratch +time +prepare +compare +output\n +1 .* s\n +2 .* s\n\nnote: this is an estimate`)
	var out, log bytes.Buffer
	if err := Run(t.Context(), strings.Fields("allpairs plan "+line), &out, &log); err != nil || out.String() != table || !estimates.Match(log.Bytes()) {
		t.Errorf("got %v,\n%s\nand\n%s", err, &out, &log)
	}
	if out, err := runPlan(t, line+"-k 5"); err != nil || !estimates.MatchString(strings.TrimPrefix(out, table)) {
		t.Errorf("got %v and\n%s", err, out)
	}
}

func TestPlanTakesAndChecksTheFlagsOfRun(t *testing.T) {
	var names []string
	for _, f := range planCommand().Flags {
		names = append(names, f.Names()...)
	}
	for _, f := range runCommand().Flags {
		for _, name := range f.Names() {
			if !slices.Contains(names, name) && name != "ranks" && name != "separate-hosts" {
				t.Errorf("plan lacks --%s", name)
			}
		}
	}
	planInputs(t)
	for flags, want := range map[string]string{
		"-k 99": "k is 99", "--bootstrap 5 --no-tree": "--no-tree", "--exchange maybe": "--exchange takes", "--format xls": "xls",
		"--network fast": "not a rate", "--network=": "needs a rate", "--pair-time 1s": "goes with --exec", "--exec true --pair-time soon": "not a time",
	} {
		if out, err := runPlan(t, "new --nodes 2 "+flags); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("%s: got %v and %q", flags, err, out)
		}
	}
}

func TestRoughly(t *testing.T) {
	for seconds, want := range map[float64]string{0.04: "0.0 s", 9.96: "10 s", 89: "89 s", 90: "1.5 min", 5399: "90 min", 5400: "1.5 h", 1e6: "278 h"} {
		if got := roughly(seconds); got != want {
			t.Errorf("%v seconds are %s, not %s", seconds, got, want)
		}
	}
}
