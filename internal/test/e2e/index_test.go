package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/inputs/index"
	"allpairs/internal/test/testbed"
)

// wantIndexed runs allpairs index, and checks what it says it has done.
func wantIndexed(t *testing.T, db, summary string, args ...string) testbed.Result {
	t.Helper()
	return wantMessage(t, 0, summary, append([]string{"index", "-o", db}, args...)...)
}

// indexedVectors returns the label and the vector's checksum of each genome, in order.
func indexedVectors(t *testing.T, db string) (genomes []string) {
	t.Helper()
	x, err := index.Open(db)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range x.Genomes {
		genomes = append(genomes, g.Label+" "+g.Vector.Checksum)
	}
	return genomes
}

func newIndex(t *testing.T, args ...string) string {
	t.Helper()
	db := filepath.Join(t.TempDir(), "refs.db")
	wantIndexed(t, db, "0 reused", args...)
	return db
}

func wantSameIndex(t *testing.T, db string, args ...string) {
	t.Helper()
	if got, want := indexedVectors(t, db), indexedVectors(t, newIndex(t, args...)); !slices.Equal(got, want) {
		t.Errorf("the index has %v, and a new one %v", got, want)
	}
}

func packsOf(db string) []string {
	packs, _ := filepath.Glob(filepath.Join(db, "*.vectors"))
	return packs
}

func TestAnIndexFollowsItsInputs(t *testing.T) {
	t.Parallel()
	in, others := testbed.Proteomes(t, 6, 3000), testbed.Proteomes(t, 3, 4000)
	db := newIndex(t, in, "-k", "5")
	wantIndexed(t, db, "0 prepared, 6 reused and 0 removed", in) // with the index's own k

	os.Remove(filepath.Join(in, "s1.faa"))
	os.Rename(filepath.Join(in, "s2.faa"), filepath.Join(in, "renamed.faa"))
	writeText(t, filepath.Join(in, "s3.faa"), readText(t, others, "s1.faa"))
	writeText(t, filepath.Join(in, "new.faa"), readText(t, others, "s2.faa"))
	wantIndexed(t, db, "2 prepared, 4 reused and 1 removed", in, "--ranks", "3")
	wantSameIndex(t, db, in, "-k", "5")

	wantMessage(t, 2, "k is 5 in the index, and 6 in this job", "index", in, "-k", "6", "-o", db)
	wantIndexed(t, db, "6 prepared", in, "--overwrite")
	wantSameIndex(t, db, in)
	if len(packsOf(db)) != 1 {
		t.Errorf("the old vectors are still there: %v", packsOf(db))
	}
}

func TestAnIndexGrowsWithoutItsOriginalFiles(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 14, 2000)
	files, want := filesIn(t, in), indexedVectors(t, newIndex(t, in))
	db := newIndex(t, files[0], files[1])
	wantMessage(t, 2, "name the index as an input too", "index", files[2], "-o", db)
	for i := 2; i < len(files); i++ {
		os.Remove(files[i-1])
		wantIndexed(t, db, fmt.Sprintf("1 prepared, %d reused and 0 removed", i), db, files[i])
	}
	if got := indexedVectors(t, db); !slices.Equal(got, want) {
		t.Errorf("the index has %v, not %v", got, want)
	}
	if packs := packsOf(db); len(packs) > 9 {
		t.Errorf("it has %d packs", len(packs))
	}
	wantSameIndex(t, db, db)
}

func TestAnIndexGivesBackTheSpaceOfRemovedGenomes(t *testing.T) {
	t.Parallel()
	files := filesIn(t, testbed.Proteomes(t, 8, 2000))
	db := newIndex(t, files...)
	wantIndexed(t, db, "2 reused and 6 removed", files[3], files[6])
	wantSameIndex(t, db, files[3], files[6])
	if got, want := packsOf(db), packsOf(newIndex(t, files[3], files[6])); len(got) != 1 || len(readText(t, got[0])) != len(readText(t, want[0])) {
		t.Errorf("%v is larger than a new index", got)
	}
	wantMessage(t, 0, "", "query", files[0], "--db", db)
}

func TestIndexingResumesUnderMPI(t *testing.T) {
	t.Parallel()
	in, db := testbed.Proteomes(t, 40, 100_000), filepath.Join(t.TempDir(), "refs.db")
	saved := func() (genomes int) {
		packs, _ := index.Unfinished(db)
		for _, pack := range packs {
			genomes += len(pack.Genomes)
		}
		return genomes
	}
	// The bad file keeps the job from finishing, however late the kill comes.
	bad := writeText(t, filepath.Join(in, "bad.faa"), "no sequence\n")
	cmd := testbed.Allpairs(t, "index", in, "-o", db, "--threads", "1", "--scratch", t.TempDir())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testbed.Await(t, "some vectors", func() bool { return saved() >= 3 })
	cmd.Process.Kill()
	cmd.Wait()
	wantMessage(t, 2, "is not finished", "query", in, "--db", db)

	os.Remove(bad)
	summary := fmt.Sprintf("%d prepared, %d reused", 40-saved(), saved())
	r := testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 3, testbed.Binary(t), "index", in, "-o", db, "--separate-hosts"))
	if !strings.Contains(r.Stderr, summary) {
		t.Errorf("want %q:\n%s", summary, r.Stderr)
	}
	wantSameIndex(t, db, in)
}

func TestAnUpdateThatFailsLeavesTheIndexWhole(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 4, 3000)
	db := newIndex(t, filesIn(t, in)[:2]...)
	before := indexedVectors(t, db)
	bad := writeText(t, filepath.Join(in, "bad.faa"), "no sequence\n")
	wantMessage(t, 2, bad, "index", in, "-o", db)
	wantMessage(t, 2, bad, "index", in, "-o", db, "-k", "4", "--overwrite")
	if got := indexedVectors(t, db); !slices.Equal(got, before) {
		t.Errorf("the index has %v, not %v", got, before)
	}
	wantMessage(t, 0, "", "query", filesIn(t, in)[1], "--db", db)
	wantIndexed(t, db, "0 prepared, 4 reused", in, "--skip-bad")
}

func TestIndexingOntoAFullDisk(t *testing.T) {
	t.Parallel()
	r := onSmallDisk(t, `
		head -c 1500000 /dev/zero >"$DISK/filler"
		"$0" index "$1" -o "$DISK/refs.db" || echo "status $?"
		rm "$DISK/filler"
		"$0" index "$1" -o "$DISK/refs.db"
		mount -o remount,ro "$DISK"
		"$0" query "$1/s1.faa" --db "$DISK/refs.db" --top 1`, testbed.Proteomes(t, 6, 15_000))
	if !strings.HasPrefix(r.Stdout, "status 1\n") || !strings.Contains(r.Stdout, "s1\ts1\t0.0000000000\tyes") ||
		!strings.Contains(r.Stderr, "no space left") || strings.Contains(r.Stderr, " 0 reused") {
		t.Errorf("%+v", r)
	}
}

func TestDamageToAnIndexIsReportedAndRepaired(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 4, 3000)
	flip := func(text string) string {
		return text[:len(text)/2] + string([]byte{text[len(text)/2] ^ 1}) + text[len(text)/2+1:]
	}
	halve := func(text string) string { return text[:len(text)/2] }
	dropLine := func(text string) string { return text[:strings.LastIndex(text[:len(text)-1], "\n")+1] }
	for name, damage := range map[string]struct {
		pattern string
		change  func(string) string // nil removes the file
	}{
		"a bit of a vector":  {"*.vectors", flip},
		"half a pack":        {"*.vectors", halve},
		"a lost pack":        {"*.vectors", nil},
		"a bit of a line":    {"allpairs.index", flip},
		"half the contents":  {"allpairs.index", halve},
		"the last line lost": {"allpairs.index", dropLine},
	} {
		t.Run(name, func(t *testing.T) {
			db := newIndex(t, in)
			paths, _ := filepath.Glob(filepath.Join(db, damage.pattern))
			if damage.change == nil {
				os.Remove(paths[0])
			} else {
				writeText(t, paths[0], damage.change(readText(t, paths[0])))
			}
			if r := wantMessage(t, 2, "is damaged", "query", in, "--db", db); r.Stdout != "" {
				t.Errorf("it printed %s", r.Stdout)
			}
			wantMessage(t, 2, "is damaged", "run", db, "-o", t.TempDir())
			wantIndexed(t, db, "damaged", in)
			wantSameIndex(t, db, in)
			wantMessage(t, 0, "", "query", in, "--db", db)
		})
	}
}

func TestIndexRefusals(t *testing.T) {
	t.Parallel()
	in, dna := testbed.Proteomes(t, 3, 3000), testbed.Genomes(t, 1, 20_000)
	db, fresh := newIndex(t, in), filepath.Join(t.TempDir(), "new.db")
	wantMessage(t, 2, "is not an index", "index", in, "-o", dna)
	wantMessage(t, 2, "-o INDEX", "index", in)
	wantMessage(t, 2, "one k-mer length", "index", in, "-k", "5,6", "-o", fresh)
	wantMessage(t, 2, "one job compares files of one kind", "index", in, filepath.Join(dna, "s1.fna"), "-o", fresh)
	wantMessage(t, 2, "both labelled", "index", db, filepath.Join(testbed.Proteomes(t, 1, 2000), "s1.faa"), "-o", fresh)
	wantMessage(t, 2, "part of an index", "query", in, "--db", db, "-o", filepath.Join(db, "allpairs.index"))
	wantMessage(t, 2, "part of an index", "query", in, "--db", db, "-o", packsOf(db)[0])
}

func TestAnIndexGivesTheSameResultAsItsFiles(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]struct {
		dir   string
		flags []string
	}{
		"protein": {testbed.Proteomes(t, 6, 30_000), []string{"-k", "5"}},
		"sampled": {testbed.Proteomes(t, 6, 50_000), []string{"--sample", "4"}},
		"snp":     {testbed.Genomes(t, 6, 30_000), []string{"--metric", "snp"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := filesIn(t, set.dir)
			references := t.TempDir()
			for _, file := range files[2:] {
				writeText(t, filepath.Join(references, filepath.Base(file)), readText(t, file))
			}
			square := runInto(t, t.TempDir(), slices.Concat(set.flags, files)...)
			rectangle := runInto(t, t.TempDir(), slices.Concat(set.flags, files[:2], []string{"--against", references})...)
			db := newIndex(t, append(set.flags, references)...)
			os.RemoveAll(references)

			mixed, against := t.TempDir(), runInto(t, t.TempDir(), files[0], files[1], "--against", db)
			testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 3, testbed.Binary(t), "run", files[0], files[1], db, "-o", mixed, "--separate-hosts"))
			if readText(t, mixed, "matrix.tsv") != readText(t, square, "matrix.tsv") || readText(t, mixed, "tree.nwk") != readText(t, square, "tree.nwk") ||
				readText(t, against, "matrix.tsv") != readText(t, rectangle, "matrix.tsv") {
				t.Error("the index gives another result")
			}
			// A genome is the same input, whether it comes from its file or from an index.
			if run := readRecord(t, runInto(t, square, files[0], files[1], db)); run.PairsComputed != 0 {
				t.Errorf("%d pairs were computed again", run.PairsComputed)
			}
			if run := readRecord(t, runInto(t, mixed, slices.Concat(set.flags, files)...)); run.PairsComputed != 0 {
				t.Errorf("%d pairs were computed again from the files", run.PairsComputed)
			}
		})
	}
}

func TestAJobRefusesWhatAnIndexCannotGive(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 4, 3000)
	db, other := newIndex(t, in), newIndex(t, in, "-k", "4")
	for message, args := range map[string][]string{
		"k is 6 in the index, and 5 in this job": {"-k", "5"},
		"k is 6 in the index, and 7 in this job": {"-k", "6,7"},
		"k is 4 in the index":                    {"--against", other},
		"sample is not set in the index":         {"--sample", "2"},
		"metric is hao in the index":             {"--metric", "cosine"},
		"kernel is cvtree in the index":          {"--exec", "echo 1 {a} {b}"},
		"resampling needs the sequences":         {"--bootstrap", "5"},
	} {
		wantMessage(t, 2, message, append([]string{"run", db, "-o", t.TempDir()}, args...)...)
	}
	runInto(t, t.TempDir(), db, "-k", "auto", "--translate")
	wantMessage(t, 0, "", "plan", db, "--nodes", "2")
	wantMessage(t, 0, "", "slurm", "--", "run", db, "-o", t.TempDir())
	wantMessage(t, 2, "k is 6 in the index", "slurm", "--", "run", db, "-k", "5", "-o", t.TempDir())
}

func TestAnIndexKeepsWhatCannotBeMadeAgain(t *testing.T) {
	t.Parallel()
	in, more := testbed.Proteomes(t, 4, 2000), t.TempDir()
	writeText(t, filepath.Join(more, "late.faa"), readText(t, testbed.Proteomes(t, 1, 2500), "s1.faa"))
	db := newIndex(t, in, more)
	all := slices.Sorted(slices.Values(indexedVectors(t, db)))
	os.RemoveAll(more)
	wantMessage(t, 2, `might be lost for good: "late"`, "index", in, "-o", db)

	writeText(t, filepath.Join(in, "s3.faa"), "")
	wantIndexed(t, db, `keeps the vectors that it had of these skipped inputs: "s3"`, db, in, "--skip-bad")
	if got := slices.Sorted(slices.Values(indexedVectors(t, db))); !slices.Equal(got, all) {
		t.Errorf("the index has %v, not %v", got, all)
	}
	if r := wantIndexed(t, db, `removed from the index: "late"`, db, "--exclude", "late"); strings.Contains(r.Stderr, "matches nothing") {
		t.Error(r.Stderr)
	}

	contents := filepath.Join(db, "allpairs.index")
	writeText(t, contents, strings.Replace(readText(t, contents), `"s2"`, `"s9"`, 1))
	wantMessage(t, 2, "is damaged", "index", db, "-o", db)
	wantIndexed(t, db, "has 3 genomes", db, "--skip-bad")
}

func TestAnUnfinishedIndexKeepsItsSettings(t *testing.T) {
	t.Parallel()
	in, db := testbed.Proteomes(t, 3, 2000), filepath.Join(t.TempDir(), "refs.db")
	bad := writeText(t, filepath.Join(in, "bad.faa"), "no sequence\n")
	wantMessage(t, 2, bad, "index", in, "-k", "5", "-o", db)
	os.Remove(bad)
	wantMessage(t, 2, "k is 5 in the index", "index", in, "-o", db)
	wantIndexed(t, db, "0 prepared, 3 reused", in, "-k", "5")
}

func TestFilesAddedToAnIndexAreLabelledAsTheOthers(t *testing.T) {
	t.Parallel()
	lab, moved := t.TempDir(), t.TempDir()
	var files []string
	for i, file := range filesIn(t, testbed.Proteomes(t, 3, 2000)) {
		for _, root := range []string{lab, moved} {
			os.Mkdir(fmt.Sprintf("%s/S%d", root, i), 0o777)
			writeText(t, fmt.Sprintf("%s/S%d/protein.faa", root, i), readText(t, file))
		}
		files = append(files, fmt.Sprintf("%s/S%d/protein.faa", lab, i))
	}
	db := newIndex(t, files[:2]...)
	for _, again := range []string{files[2], files[2], moved} {
		wantIndexed(t, db, "has 3 genomes", db, again)
		wantSameIndex(t, db, lab)
	}
}

func TestAnIndexRemembersItsDownloads(t *testing.T) {
	t.Parallel()
	files, db := filesIn(t, testbed.Proteomes(t, 3, 2000)), filepath.Join(t.TempDir(), "refs.db")
	list := writeText(t, filepath.Join(t.TempDir(), "urls.txt"), "file://"+files[0]+"\nfile://"+files[1]+"\n")
	wantIndexed(t, db, "2 prepared", "--list", list, "--download", testbed.Need(t, "curl")+" -fsS {url} -o {out}")
	wantIndexed(t, db, "1 prepared", db, files[2])
	wantIndexed(t, db, "0 prepared, 3 reused", db, "--list", list, "--download", "false {url} {out}")
}

func TestAnIndexOfProteomesGoesWithATranslatedOne(t *testing.T) {
	t.Parallel()
	assembly := filepath.Join(testbed.Generate(t, evolve.Set{Count: 3, Size: 20_000, Divergence: 0.06, Seed: 1, Genes: true}), "s3.fna")
	proteomes, translated := newIndex(t, testbed.Proteomes(t, 2, 2000)), newIndex(t, assembly, "--translate")
	wantMessage(t, 2, "use --translate", "index", proteomes, assembly, "-o", proteomes)
	wantIndexed(t, proteomes, "has 3 genomes", proteomes, translated)
	if rows := queryRows(t, assembly, "--db", proteomes, "--genetic-code", "11"); fmt.Sprint(rows[0]) != "[s3 s3 0.0000000000 yes]" {
		t.Errorf("got %v", rows)
	}
}
