package shell

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

// printed runs a command in dir and returns its output.
func printed(t *testing.T, r *Runner, dir, command string, values Values) (string, error) {
	t.Helper()
	template, err := Parse(command, "a", "b", "threads")
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	var out strings.Builder
	err = r.Run(t.Context(), Call{Template: template, Values: values, Dir: dir, Stdout: &out})
	return out.String(), err
}

var awkwardNames = []string{
	"plain", "two  words", "it's", `say "hi"`, "$(touch made)", "`touch made`", "a;touch made",
	"'; touch made; '", `"; touch made; "`, "*", "$HOME", `back\slash\`, "{b}", "-n", "tab\there", "é ü", "EOF",
	"new\nline",
}

func TestAValueStaysTextHoweverItIsQuoted(t *testing.T) {
	t.Parallel()
	r, dir := newRunner(t, 0), t.TempDir()
	cases := map[string]string{ // @ stands for the value
		`printf '<%s>' {a}`:                                  "<@>",
		`printf '<%s>' "{a}"`:                                "<@>",
		`printf '<%s>' '{a}'`:                                "<@>",
		`printf '<%s>' $'\t{a}\t'`:                           "<\t@\t>",
		`printf '<%s>' x{a}.y{a}`:                            "<x@.y@>",
		`printf '<%s>' "it's {a}" 'a "{a}"'`:                 `<it's @><a "@">`,
		`printf '<%s>' "$(printf '[%s]' {a} '{a}')"`:         "<[@][@]>",
		"printf '<%s>' \"`printf '[%s]' {a} \"{a}\"`\"":      "<[@][@]>",
		`cat <(printf '<%s>' {a})`:                           "<@>",
		`x=1; printf '<%s>' $x{a} ${y:-{a}} "${y:-{a}}"`:     "<1@><@><@>",
		`f={a}; printf '<%s>' "$f" # it's {a}`:               "<@>",
		`printf '<%s>' {a}>&1`:                               "<@>",
		`cat <<< {a}`:                                        "@\n",
		"cat <<EOF\n'{a}' \"{a}\" $(printf '[%s]' {a})\nEOF": "'@' \"@\" [@]\n",
	}
	commands := slices.Sorted(maps.Keys(cases))
	script := strings.Join(commands, "\nprintf '\\0'\n") // one shell runs them all, with NULs between their outputs
	for _, name := range awkwardNames {
		out, err := printed(t, r, dir, script, Values{"a": name})
		got := strings.Split(out, "\x00")
		if err != nil || len(got) != len(commands) {
			t.Fatalf("%q: got %q, %v", name, got, err)
		}
		for i, command := range commands {
			if want := strings.ReplaceAll(cases[command], "@", name); got[i] != want {
				t.Errorf("%s with %q: got %q; want %q", command, name, got[i], want)
			}
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a name was run as a command, and made %v", left)
	}
}

func TestQuotedHereDocument(t *testing.T) {
	r := newRunner(t, 0)
	for _, delimiter := range []string{`'EOF'`, `"EOF"`, `\EOF`} {
		command := "cat <<" + delimiter + "\n$x {a}\nEOF"
		if got, err := printed(t, r, "", command, Values{"a": "/$(echo no)"}); err != nil || got != "$x /$(echo no)\n" {
			t.Errorf("%s: got %q, %v", delimiter, got, err)
		}
		if got, err := printed(t, r, "", command, Values{"a": "/\nEOF\necho no"}); err == nil {
			t.Errorf("%s: a value that ends the document was accepted, and gave %q", delimiter, got)
		}
	}
}

func TestOtherBracesAreLeftAlone(t *testing.T) {
	r := newRunner(t, 0)
	for command, want := range map[string]string{
		`echo 1 2 | awk '{a[$1]=$2} END {print a[1]}'`: "2",
		`a=mine; echo ${a} "${a}" '${a}'`:              "mine mine ${a}",
		`echo \{a} {a,b} {} {c} \\{a}`:                 `{a} a b {} {c} \file`,
		`{ echo {a}; }`:                                "file",
		`echo $(({threads} * 2))`:                      "6",
	} {
		if got, err := printed(t, r, "", command, Values{"a": "file", "threads": "3"}); err != nil || got != want+"\n" {
			t.Errorf("%s: got %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for command, want := range map[string]string{
		" ":               "empty",
		"cat {in}":        "{in} means nothing here; this command may use {a}, {b}",
		"echo '{a}":       "closing quote",
		"cat <<EOF\n{a}":  "here-document",
		"diff {a} {b} | ": "must be followed",
	} {
		if _, err := Parse(command, "a", "b"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", command, err, want)
		}
	}
}

func TestOfferedFilesAreSafeInASecondShell(t *testing.T) {
	t.Parallel()
	r, cwd := newRunner(t, 0), t.TempDir()
	for _, name := range awkwardNames {
		original := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(original, []byte("x"), 0o666); err != nil {
			t.Fatal(err)
		}
		offered, err := Offer(t.Context(), original, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		const command = `sh -c 'cat {a}'; sh -c "cat '{a}'"; eval cat {a}; echo {a} | xargs cat; (cd $(dirname {a}); cat *)`
		if got, err := printed(t, r, cwd, command, Values{"a": offered}); err != nil || got != "xxxxx" {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
	if left, _ := os.ReadDir(cwd); len(left) > 0 {
		t.Errorf("a name was run as a command, and made %v", left)
	}
}

func TestPlainName(t *testing.T) {
	for name, want := range map[string]string{
		"GCF_1.2-x.fna": "GCF_1.2-x.fna", "Müller (2).fa": "Müller__2_.fa", "-rf": "_-rf", "..": "_..", "": "_",
	} {
		if got := PlainName(name); got != want {
			t.Errorf("PlainName(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzPlainName(f *testing.F) {
	for _, name := range append(awkwardNames, "", "..", "\xff", strings.Repeat("é", 150), strings.Repeat("-", 300)) {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got := PlainName(name + ".fa")
		if len(got) > maxName+1 || !strings.HasSuffix(got, ".fa") || got[0] == '-' || strings.ContainsAny(got, " \t\n/\\'\"`$;&|<>()*?[]{}!#~=%:,\x00") {
			t.Errorf("got %q", got)
		}
	})
}

// FuzzParse runs nothing: it looks only at the script that bash would get.
func FuzzParse(f *testing.F) {
	for _, command := range []string{
		`cmp {a} "{b}" '{a}' $'\t{b}'`, `echo \{a} ${a} \\{a} {c}`, "cat <<EOF\n{a}\nEOF", "cat <<'EOF'\n{a}\nEOF",
		"echo \"`cat {a}`\" $(({b}+1)) # {a}", `cat <(sort {a}) ${x:-{b}}`, "cat {in}", "echo '{a}", " ",
	} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		template, err := Parse(command, "a", "b")
		if err != nil {
			return
		}
		const value = "\x01 a value"
		source, want := "", strings.Count(command, value)
		for _, h := range template.holes {
			source += h.before + "{" + h.name + "}"
			if h.quoting == verbatim {
				want++
			}
		}
		if source += template.tail; source != command {
			t.Errorf("the pieces make %q", source)
		}
		// Only a quoted here-document gets the value itself.
		if script, err := template.script(Values{"a": value, "b": value}); err != nil || strings.Count(script, value) != want {
			t.Errorf("the script is %q, %v", script, err)
		}
	})
}

// FuzzValueStaysText expands a placeholder in each kind of quotes, beside any other text.
func FuzzValueStaysText(f *testing.F) {
	for _, name := range awkwardNames {
		f.Add(name, "x ")
	}
	f.Fuzz(func(t *testing.T, value, beside string) {
		beside = PlainName(beside)
		template, err := Parse(fmt.Sprintf(`%[1]s{a} "%[1]s{a}" '%[1]s{a}' $'%[1]s{a}'`, beside), "a")
		if err != nil {
			t.Fatal(err)
		}
		script, _ := template.script(nil)
		got, err := shell.Fields(script, func(name string) string { return Values{variable("a"): value}[name] })
		if err != nil || !slices.Equal(got, slices.Repeat([]string{beside + value}, 4)) {
			t.Errorf("%s expands to %q, %v", script, got, err)
		}
	})
}
