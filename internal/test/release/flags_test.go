package release

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkCommand compares the help of a command, and of those below it. Wording
// may change, but not names, whether a flag takes a value, or a literal default.
func checkCommand(t *testing.T, release, today version, command ...string) {
	args := slices.Concat(command, []string{"--help"})
	commands, flags := parseHelp(release.run(t, "", args...).Stdout)
	commandsNow, flagsNow := parseHelp(today.run(t, "", args...).Stdout)
	if len(flags) == 0 {
		t.Fatalf("found no flags in the release's %v", args)
	}
	for name, was := range flags {
		now, ok := flagsNow[name]
		if !ok || now.takesValue != was.takesValue || was.byDefault != "" && now.byDefault != was.byDefault {
			t.Errorf("%v: %s was %+v, and is now %+v (present: %t)", command, name, was, now, ok)
		}
	}
	for _, name := range commands {
		if !slices.Contains(commandsNow, name) {
			t.Errorf("%v has lost the command %s", command, name)
			continue
		}
		checkCommand(t, release, today, slices.Concat(command, []string{name})...)
	}
}

type flag struct {
	takesValue bool
	byDefault  string // empty unless it is one word
}

var (
	commandSection = regexp.MustCompile(`(?s)\nCOMMANDS:\n(.*?)\n\n`)
	commandLine    = regexp.MustCompile(`(?m)^   (\w+)  `)
	flagLine       = regexp.MustCompile(`(?m)^   (-.*?)  (.*)$`)
	flagName       = regexp.MustCompile(`(--?[\w-]+)( [^\s\[\]-])?`)
	literalDefault = regexp.MustCompile(`\(default: (\S+)\)$`)
)

func parseHelp(help string) (commands []string, flags map[string]flag) {
	for _, line := range commandLine.FindAllStringSubmatch(commandSection.FindString(help), -1) {
		commands = append(commands, line[1])
	}
	flags = map[string]flag{}
	_, options, _ := strings.Cut(help, "OPTIONS:")
	for _, line := range flagLine.FindAllStringSubmatch(options, -1) {
		for _, name := range flagName.FindAllStringSubmatch(line[1], -1) {
			flags[name[1]] = flag{name[2] != "", literalDefault.FindString(line[2])}
		}
	}
	return commands, flags
}
