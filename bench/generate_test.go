package bench_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/test/testbed"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func write(t *testing.T, content string, path ...string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(path...), []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(path...)
}

func names(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// refused checks that a command ends with status 2 and says why.
func refused(t *testing.T, why string, args ...string) {
	t.Helper()
	if r := testbed.Run(t, testbed.Allpairs(t, args...)); r.Status != 2 || !strings.Contains(r.Stderr, why) {
		t.Errorf("%q: status %d and %q, want 2 and %q", args, r.Status, r.Stderr, why)
	}
}

func TestTheExamplesCommandReproducesIt(t *testing.T) {
	example := filepath.Join(testbed.Root(t), "examples", "proteomes")
	command := regexp.MustCompile(`(?m)^allpairs (bench generate .*)$`).FindStringSubmatch(read(t, example, "README.md"))
	cmd := testbed.Allpairs(t, strings.Fields(command[1])...)
	cmd.Dir = t.TempDir()
	testbed.Succeed(t, cmd)
	made := filepath.Join(cmd.Dir, "proteomes")
	if got, want := append([]string{"README.md"}, names(t, made)...), names(t, example); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for _, name := range names(t, made) {
		if read(t, made, name) != read(t, example, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestRunRecoversTheExamplesTree(t *testing.T) {
	example, out := filepath.Join(testbed.Root(t), "examples", "proteomes"), t.TempDir()
	testbed.Succeed(t, testbed.Allpairs(t, "run", example, "-o", out))
	parse := func(path ...string) *tree.Tree {
		parsed, err := tree.Parse(read(t, path...))
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	support := tree.NewSupport(parse(out, "tree.nwk"))
	support.Add(parse(example, evolve.TreeFile))
	if got := support.Tree().Newick(); strings.Count(got, ")100:") != 5 {
		t.Errorf("not all 5 inner branches are in the true tree: %s", got)
	}
}

func TestAncestorsAsPeopleSaveThem(t *testing.T) {
	descendant := func(name, content string) string {
		out := t.TempDir()
		testbed.Succeed(t, testbed.Allpairs(t, "bench", "generate", write(t, content, t.TempDir(), name), "-o", out, "--count", "2", "--divergence", "0.3"))
		return read(t, out, "s2_a.faa")
	}
	const clean = ">one\nMKVLAAGIVGLLLAQ\n>two\nMWWHHPPEEDD\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(clean))
	w.Close()
	want := descendant("a.faa", clean)
	for name, content := range map[string]string{
		"a.faa.gz": packed.String(),
		"a.FASTA":  "\ufeff>one\r\nmkvlaagi\r\n\r\nvg-lllaq*\r\n>none\r\n>stop\r\n*\r\n>two\r\nMWWHH.PPEEDD",
	} {
		if got := descendant(name, content); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestGenerateRefuses(t *testing.T) {
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	protein, dna := write(t, ">a\nMKVLEEQ\n", dir, "p.faa"), write(t, ">a\nACGTTGCA\n", dir, "d.fna")
	for why, args := range map[string][]string{
		"name a folder":          {},
		"is not empty":           {"-o", dir},
		"number of residues":     {"-o", out, "--size", "1,5M"},
		"protein or dna":         {"-o", out, "--alphabet", "rna"},
		"leave out --size":       {"-o", out, protein, "--size", "1k"},
		"all protein or all DNA": {"-o", out, protein, dna},
		"made from proteins":     {"-o", out, "--genes", dna},
		"missing.faa":            {"-o", out, filepath.Join(dir, "missing.faa")},
		"text.faa":               {"-o", out, write(t, "hello, world\n", dir, "text.faa")},
	} {
		refused(t, why, append([]string{"bench", "generate"}, args...)...)
	}
}
