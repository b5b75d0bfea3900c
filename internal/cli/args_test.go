package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
)

func TestFlagsMoveAheadOfOperands(t *testing.T) {
	for given, want := range map[string]string{
		"run a -o out b --quiet c":   "run -o out --quiet -- a b c",
		"run a --output=x -- -o b":   "run --output=x -- a -o b",
		"run help -o -weird -":       "run -o -weird -- help -",
		"run a -k5,6 -j2":            "run -k 5,6 -j 2 -- a",
		"run a --help":               "run --help",
		"bench generate x --count 3": "bench generate --count 3 -- x",
		"--version":                  "--version",
	} {
		got, err := flagsFirst(NewApp(), strings.Fields("allpairs "+given))
		if err != nil || strings.Join(got[1:], " ") != want {
			t.Errorf("%s: got %q and %v", given, got, err)
		}
	}
}

func TestMistakesAreRefusedByName(t *testing.T) {
	for given, want := range map[string]string{
		"run q --against a b -o x":             "b would be a query",
		"run a b -o x -k 5 -k 6":               "-k is given twice",
		"runn":                                 `no command "runn"`,
		"run a b -o":                           "-o needs a value",
		"run a b --outptu x":                   "outptu",
		"run a b":                              "-o DIR",
		"run a b -o x --memory 1,5G":           "not a size",
		"run a b -o x --read-limit fast":       "not a rate",
		"run a b -o x --format csv":            "csv",
		"run a b -o x --exchange yes":          "auto, on or off",
		"run a b -o x --kernel mash":           "--kernel takes",
		"run a b -o x --ordered":               "--ordered is for the exec kernel",
		"run a b -o x --kernel vectors -k 5":   "-k is for the cvtree kernel",
		"run a b -o x --bootstrap 9 --no-tree": "--no-tree",
	} {
		err := Run(t.Context(), strings.Fields("allpairs "+given), io.Discard, io.Discard)
		if exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal that says %q", given, err, want)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(prefix string, commands []*cli.Command)
	visit = func(prefix string, commands []*cli.Command) {
		for _, c := range commands {
			var help strings.Builder
			line := prefix + " " + c.Name
			if err := Run(t.Context(), strings.Fields(line+" --help"), &help, io.Discard); err != nil {
				t.Fatal(err)
			}
			if _, examples, _ := strings.Cut(help.String(), "Example"); !strings.Contains(examples, line) {
				t.Errorf("%s --help has no example", line)
			}
			visit(line, c.Subcommands)
		}
	}
	visit("allpairs", NewApp().Commands)
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"256M": 256 << 20, "1.5g": 3 << 29, "4GB": 4e9, "2 GiB": 2 << 30, "100": 100, "1,5G": 0, "-1G": 0, "G": 0, "0": 0} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %d and %v", text, got, err)
		}
	}
}
