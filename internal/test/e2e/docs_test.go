package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	commands "allpairs/internal/cli"
	"allpairs/internal/test/testbed"
)

// A block marked sh is run. One marked bash needs a cluster or a user's own
// data, so only its commands and flags are checked. A block marked stdout must
// appear in what the page's sh blocks print.

func docPages(t *testing.T) map[string]string {
	root, pages := testbed.Root(t), map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			name, _ := filepath.Rel(root, path)
			pages[name] = readText(t, path)
		}
	}
	return pages
}

func docBlocks(page, languages string) (blocks []string) {
	for _, m := range regexp.MustCompile("(?ms)^ *```(?:"+languages+")\n(.*?)^ *```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

// docAnchors returns the anchors that GitHub gives to a page's headings.
func docAnchors(page string) (anchors []string) {
	prose := regexp.MustCompile("(?ms)^ *```.*?^ *```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheManualsCommandsRun(t *testing.T) {
	for name, page := range docPages(t) {
		script := strings.Join(docBlocks(page, "sh"), "")
		if script == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, bin := t.TempDir(), t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testbed.Root(t), "examples"))); err != nil {
				t.Fatal(err)
			}
			os.Symlink(testbed.Binary(t), filepath.Join(bin, "allpairs"))
			if strings.Contains(script, "mpirun") {
				os.Symlink(testbed.Launcher(t, testbed.OpenMPI), filepath.Join(bin, "mpirun"))
			}
			for _, tool := range []string{"mash", "fastANI", "blastp", "velveth", "quicktree"} {
				if strings.Contains(script, tool+" ") {
					testbed.Need(t, tool)
				}
			}
			if strings.Contains(script, "python3") {
				script = `python3() { ` + testbed.Python(t) + ` "$@"; }` + "\n" + script
			}
			cmd := testbed.Command(t, "bash", "-eo", "pipefail", "-c", script)
			cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), testbed.MPIEnv(), []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
			stdout := testbed.Succeed(t, cmd).Stdout
			for _, want := range docBlocks(page, "stdout") {
				if !strings.Contains(stdout, want) {
					t.Errorf("the page shows\n%sbut its commands print\n%s", want, stdout)
				}
			}
		})
	}
}

func TestTheManualNamesRealCommandsAndFlags(t *testing.T) {
	for name, page := range docPages(t) {
		file, err := syntax.NewParser().Parse(strings.NewReader(strings.Join(docBlocks(page, "sh|bash"), "")), name)
		if err != nil {
			t.Error(err)
			continue
		}
		for node := range syntax.Preorder(file) {
			if call, ok := node.(*syntax.CallExpr); ok {
				var words []string
				for _, w := range call.Args {
					words = append(words, w.Lit())
				}
				if i := slices.IndexFunc(words, func(w string) bool { return filepath.Base(w) == "allpairs" }); i >= 0 && words[0] != "go" {
					docCheckWords(t, name, words[i+1:])
				}
			}
		}
	}
}

func docCheckWords(t *testing.T, page string, words []string) {
	top := &cli.Command{Subcommands: commands.NewApp().Commands}
	command := top
	for _, word := range words {
		flag, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch {
		case word == "--":
			command = top
		case word == "--help" || word == "--version" || word == "-":
		case strings.HasPrefix(word, "-"):
			if !slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), flag) }) {
				t.Errorf("%s: %s has no flag %s", page, command.Name, word)
			}
		case command.Subcommands != nil:
			if command = command.Command(word); command == nil {
				t.Errorf("%s: there is no command %s", page, word)
				return
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := docPages(t)
	for name, page := range pages {
		if strings.HasPrefix(name, "docs/") && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target, anchor := name, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			if _, err := os.Stat(filepath.Join(testbed.Root(t), target)); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(docAnchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
}

func TestTheReadmesFirstCommandNeedsOnlyGo(t *testing.T) {
	const command = "go run . run examples/proteomes -o out"
	if readme := docPages(t)["README.md"]; !strings.Contains(readme, command) {
		t.Fatalf("the README lacks %q", command)
	}
	out := t.TempDir()
	cmd := testbed.Command(t, "go", append(strings.Fields(command)[1:6], out)...)
	cmd.Dir, cmd.Env = testbed.Root(t), append(os.Environ(), "CGO_ENABLED=0")
	testbed.Succeed(t, cmd)
	if got := readRecord(t, out).Outputs; !slices.Equal(got, []string{"matrix.tsv", "tree.nwk", "report.html", "run.json"}) {
		t.Errorf("it wrote %v", got)
	}
}
