package slurm

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"
)

func FuzzTimeLimit(f *testing.F) {
	for _, text := range []string{"2", "40:00", "1:20:00", "0-1", "9999-999999:99:99", "36h5m", "119s", "120.5s", "-5m", "1:2:3:4", "2562047h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		limit, notice, err := readLimit(text)
		if err != nil || text == "" {
			return
		}
		if strings.Trim(limit, "0123456789:-") != "" || grace(notice) <= time.Minute || notice > 5*time.Minute {
			t.Fatalf("got %q, with a warning %v before its end", limit, notice)
		}
		if !slurmTime.MatchString(limit) { // over a million hours, which is for sbatch to refuse
			return
		}
		if again, noticeAgain, err := readLimit(limit); again != limit || (notice-noticeAgain).Abs() >= time.Second {
			t.Errorf("%q and %v read back as %q and %v, %v", limit, notice, again, noticeAgain, err)
		}
	})
}

func FuzzNodeAllocation(f *testing.F) {
	f.Add("8", "4096", "")
	f.Add("8", "", "512")
	f.Add("2(x3)", "4G", "-1")
	f.Add("1", "9223372036854775807", "")
	f.Add("4", "0", "2199023255552")
	f.Fuzz(func(t *testing.T, cpus, perNode, perCPU string) {
		if strings.Contains(cpus+perNode+perCPU, "\x00") {
			return
		}
		t.Setenv("SLURM_CPUS_ON_NODE", cpus)
		t.Setenv("SLURM_MEM_PER_NODE", perNode)
		t.Setenv("SLURM_MEM_PER_CPU", perCPU)
		a := NodeAllocation()
		if a.CPUs < 0 || a.Memory < 0 || a.Memory%(1<<20) != 0 {
			t.Errorf("got %+v", a)
		}
		if n, err := strconv.ParseInt(perNode, 10, 32); err == nil && n > 0 && a.Memory != n<<20 {
			t.Errorf("%d MiB a node gives %+v", n, a)
		}
	})
}

func FuzzShellWord(f *testing.F) {
	for _, word := range awkwardWords {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if strings.Contains(word, "\x00") { // no argument can hold one
			return
		}
		quoted := shellWord(word)
		got, err := shell.Fields("x "+quoted, func(string) string { return "expanded" })
		if err != nil || !slices.Equal(got, []string{"x", word}) || strings.ContainsAny(quoted, "\r\n") {
			t.Errorf("%s reads back as %q, %v", quoted, got, err)
		}
	})
}

// splitDirective reads an #SBATCH line by sbatch's rules.
func splitDirective(line string) []string {
	var quote byte
	words := []string{""}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line):
			i++
			words[len(words)-1] += line[i : i+1]
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#':
			return words
		case quote == 0 && (c == ' ' || c == '\t'):
			words = append(words, "")
		default:
			words[len(words)-1] += line[i : i+1]
		}
	}
	return words
}

func FuzzDirective(f *testing.F) {
	for _, option := range []string{"--qos=long", "-C fast", "--qos long", "--comment=a b", `--comment="it's" #1\`, "-Ja#b=c", `-J"a b`} {
		f.Add(option)
	}
	f.Fuzz(func(t *testing.T, option string) {
		words := splitDirective(directive(option))
		if len(words) > 2 || strings.Join(words, " ") != option {
			t.Errorf("sbatch reads %s as %q", directive(option), words)
		}
	})
}
