package input

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	"allpairs/io/internal/suffix"
)

// inTree moves the test into a new folder of files ("a/b.faa"), folders ("a/")
// and symbolic links ("a -> target"), and returns its path.
func inTree(t testing.TB, entries ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	t.Chdir(root)
	for _, entry := range entries {
		path, target, isLink := strings.Cut(entry, " -> ")
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if isLink {
			check(t, os.Symlink(target, path))
		} else if !strings.HasSuffix(path, "/") {
			check(t, os.WriteFile(path, []byte(path), 0o666))
		}
	}
	return root
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect compares what Find gives, with paths relative to root, with lines of
// the forms "path = label", "problem: text", "warning: text" and "error: text".
// Of a text, a part will do.
func expect(t *testing.T, root string, r Request, want ...string) {
	t.Helper()
	listing, err := Find(r)
	var got []string
	for _, f := range listing.Files {
		got = append(got, f.Path+" = "+f.Label)
	}
	for _, p := range listing.Problems {
		got = append(got, "problem: "+p.Path+": "+p.Cause)
	}
	for _, w := range listing.Warnings {
		got = append(got, "warning: "+w)
	}
	if err != nil {
		got = append(got, "error: "+err.Error())
	}
	same := slices.EqualFunc(got, want, func(got, want string) bool {
		got = strings.ReplaceAll(got, root+"/", "")
		kind, part, isText := strings.Cut(want, ": ")
		return got == want || isText && strings.HasPrefix(got, kind) && strings.Contains(got, part)
	})
	if !same {
		t.Errorf("%+v\n got %q\nwant %q", r, got, want)
	}
}

func fastaIn(paths ...string) Request { return Request{Paths: paths, Extensions: suffix.Fasta()} }

func TestFoldersAreSearchedInOrder(t *testing.T) {
	root := inTree(t, "z.txt", "d/c.FAA.GZ", "d/a.v2.fasta", "d/b/x.fna.zst", "d/README", "d/a.faa.fai",
		"d/._c.faa", "d/.git/y.faa", "d/__MACOSX/y.faa", "d/dir.faa/y.fa")
	expect(t, root, fastaIn("z.txt", "d/"),
		"z.txt = z.txt", "d/a.v2.fasta = a.v2", "d/b/x.fna.zst = x", "d/c.FAA.GZ = c", "d/dir.faa/y.fa = y",
		"warning: passed over 2 files with other extensions (README, a.faa.fai)")
	expect(t, root, Request{Paths: []string{"d/b", "d/.git"}}, "d/b/x.fna.zst = x", "d/.git/y.faa = y")
	expect(t, root, Request{Paths: []string{"."}, Extensions: []string{".txt"}}, "z.txt = z", "warning: passed over 6 files")
}

func TestFileFactsComeFromALinksTarget(t *testing.T) {
	inTree(t, "store/0123", "a.faa -> store/0123")
	listing, err := Find(fastaIn("a.faa"))
	check(t, err)
	var stat syscall.Stat_t
	check(t, syscall.Stat("store/0123", &stat))
	if f := listing.Files[0]; f.Label != "a" || f.Size != stat.Size || f.ModTime != stat.Mtim.Nano() || f.ChangeTime != stat.Ctim.Nano() {
		t.Errorf("got %+v for %+v", f, stat)
	}
}

func TestAFileReachedTwiceCountsOnce(t *testing.T) {
	root := inTree(t, "d/a.faa", "d/b.faa -> a.faa", "d/loop -> ..", "e -> d", "outside.faa", "x/y -> ../y", "y/x -> ../x", "y/c.faa")
	expect(t, root, fastaIn("d/a.faa", "./d//a.faa"), "d/a.faa = a", "warning: d/a.faa was given twice")
	expect(t, root, fastaIn("d", "e"), "d/a.faa = a",
		"warning: d/b.faa is the same as d/a.faa", "warning: d/loop was skipped", "warning: e is the same as d")
	expect(t, root, fastaIn("x"), "x/y/c.faa = c", "warning: x/y/x is the same as x")

	check(t, os.Link("d/a.faa", "twin.faa"))
	expect(t, root, fastaIn("d/a.faa", "twin.faa", "d/b.faa"), "d/a.faa = a", "twin.faa = twin", "warning: d/b.faa is the same")
}

func TestDotDotFollowsTheSystem(t *testing.T) {
	root := inTree(t, "a.faa", "real/a.faa", "real/work/", "link -> real/work")
	expect(t, root, fastaIn("link/../a.faa"), "real/a.faa = a")
	t.Chdir(root + "/link")
	expect(t, root, fastaIn("../a.faa"), "real/a.faa = a")
}

func TestPathsThatGiveNothingAreProblems(t *testing.T) {
	root := inTree(t, "a.faa", "text/a.txt", "d/gone.faa -> nowhere", "d/self.faa -> self.faa", "d/unmounted -> /nowhere")
	check(t, syscall.Mkfifo("d/pipe.faa", 0o666))
	expect(t, root, fastaIn("missing.faa", "text", "d", "a.faa"),
		"a.faa = a",
		"problem: missing.faa: no such file",
		"problem: text: the folder has no files ending in .fa, .faa",
		`problem: d/gone.faa: it is a link to "nowhere"`,
		"problem: d/pipe.faa: it is a pipe",
		"problem: d/self.faa: too many levels",
		"warning: d/unmounted was skipped",
		"warning: passed over 1 file")
	expect(t, root, fastaIn(), "error: no inputs")
	expect(t, root, fastaIn(""), "error: path is empty")
}

func TestOutputsAreNotInputs(t *testing.T) {
	root := inTree(t, "d/a.csv", "d/out/matrix.tsv", "alias -> d/out", "d/old/run.json", "d/old/settings.json", "d/old/a.out",
		"d/stopped/settings.json", "d/stopped/journal/0")
	expect(t, root, Request{Paths: []string{"d"}, Exclude: "alias"}, "d/a.csv = a.csv", "warning: d/old was skipped", "warning: d/stopped was skipped")
	expect(t, root, Request{Paths: []string{"d/old"}, Extensions: []string{".out"}}, "d/old/a.out = a", "warning: passed over 2 files")
	expect(t, root, Request{Paths: []string{"d"}, Exclude: "d/"}, "error: both an input and the output folder")
}

func TestClashingNames(t *testing.T) {
	root := inTree(t, "n/GCF_1/protein.faa", "n/GCF_2/protein.faa.gz", "n/other.faa",
		"deep/x/out/g.fa", "deep/y/out/g.fa", "deep/z/g.fa", "pair/a.faa", "pair/a.faa.gz", "pair/a.fna", "pair/b.faa")
	expect(t, root, fastaIn("n"), "n/GCF_1/protein.faa = GCF_1/protein", "n/GCF_2/protein.faa.gz = GCF_2/protein", "n/other.faa = other")
	expect(t, root, fastaIn("deep"), "deep/x/out/g.fa = x/out/g", "deep/y/out/g.fa = y/out/g", "deep/z/g.fa = z/g")
	expect(t, root, fastaIn("pair"), "pair/a.faa = a.faa", "pair/a.faa.gz = a.faa.gz", "pair/a.fna = a.fna", "pair/b.faa = b",
		"warning: in pair, a.faa, a.faa.gz and a.fna differ only in their extensions, and each counts")
	expect(t, root, fastaIn("pair/a.faa", "pair/a.faa.gz"), "pair/a.faa = a.faa", "pair/a.faa.gz = a.faa.gz", "warning: leave out the copies")
}

func TestOddNames(t *testing.T) {
	root := inTree(t, "a\tb.faa", "a\nb.faa", "caf\xe9.faa", "café (1) ='x'.faa")
	expect(t, root, fastaIn("."),
		"a\tb.faa = a%09b", "a\nb.faa = a%0Ab", "café (1) ='x'.faa = café (1) ='x'", "caf\xe9.faa = caf%E9",
		"warning: its label is a%09b", "warning: its label is a%0Ab", "warning: its label is caf%E9")
}

func TestLabelsAreAlwaysUniqueText(t *testing.T) {
	names := []string{"a", "a.faa", "a.faa.gz", "a.faa.faa", "a\n", "a%0A", "\xff", "%FF", "a_1", " ", " .faa"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		f := finder{choice: choice{endings: suffix.Fasta()}}
		for range 1 + random.IntN(40) {
			var file File
			for range 1 + random.IntN(3) {
				file.Path += "/" + names[random.IntN(len(names))]
			}
			if !slices.Contains(f.Files, file) {
				f.Files = append(f.Files, file)
			}
		}
		given := []string{"a", "a/a", "a_1"}[random.IntN(3)]
		f.Files[0].Label = given
		if err := f.label(); err != nil || f.Files[0].Label != given {
			t.Fatalf("%v, with %+v", err, f.Files[0])
		}
		seen := map[string]bool{"": true}
		for _, file := range f.Files {
			if seen[file.Label] || !utf8.ValidString(file.Label) || strings.ContainsFunc(file.Label, unicode.IsControl) {
				t.Fatalf("label %q in %+v", file.Label, f.Files)
			}
			seen[file.Label] = true
		}
	}
}

func TestWarningsAreFew(t *testing.T) {
	inTree(t, "a.faa")
	listing, err := Find(fastaIn(slices.Repeat([]string{"a.faa"}, 101)...))
	if err != nil || len(listing.Warnings) != maxWarnings+1 || !strings.Contains(listing.Warnings[maxWarnings], "80 more") {
		t.Errorf("%v, %q", err, listing.Warnings)
	}
}

// manyFiles lists n files of one name, the worst case for labels.
func manyFiles(t testing.TB, n int) Request {
	inTree(t)
	var list []byte
	for i := range n {
		dir := fmt.Sprintf("%d/%d", i%100, i/100)
		check(t, errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(dir+"/protein.faa", nil, 0o666)))
		list = fmt.Appendln(list, dir+"/protein.faa")
	}
	check(t, os.WriteFile("list", list, 0o666))
	return Request{List: "list"}
}

func TestFewDescriptorsAreEnough(t *testing.T) {
	r := manyFiles(t, 200)
	deep := strings.Repeat("d/", 100)
	check(t, errors.Join(os.MkdirAll(deep, 0o777), os.WriteFile(deep+"a.faa", nil, 0o666)))
	r.Paths = []string{"d"}

	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 32, Max: usual.Max}))
	defer syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)
	if listing, err := Find(r); err != nil || len(listing.Files) != 201 {
		t.Errorf("%d files, %v, %v", len(listing.Files), listing.Problems, err)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := manyFiles(b, n)
			for b.Loop() {
				if listing, err := Find(r); err != nil || len(listing.Files) != n {
					b.Fatal(len(listing.Files), err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/file")
		})
	}
}
