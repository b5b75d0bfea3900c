package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
	"allpairs/io/journal"
)

// folderContents returns a folder's files. It leaves out the journals, and the
// text of the files that describe a run and not its results.
func folderContents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, _ error) error {
		if e.IsDir() || e.Name() == "run.json" || e.Name() == "report.html" {
			files[name] = ""
		} else if !strings.HasSuffix(name, ".journal") {
			files[name] = readText(t, dir, name)
		}
		return nil
	})
	return files
}

func TestOneKIsWidenedToSeveral(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 5, 20_000)
	for _, several := range []string{"5,6", "6,7"} {
		out := runInto(t, t.TempDir(), inputs, "--bootstrap", "2")
		single := folderContents(t, out)

		r := testbed.Run(t, testbed.Allpairs(t, "run", inputs, writeText(t, t.TempDir()+"/bad.faa", "bad"), "-o", out, "-k", several))
		refused := folderContents(t, out)
		maps.DeleteFunc(refused, func(name, _ string) bool { return strings.HasPrefix(name, "k5") || strings.HasPrefix(name, "k7") })
		if r.Status != 2 || !maps.Equal(refused, single) {
			t.Errorf("a refused job left %q\n%s", slices.Sorted(maps.Keys(refused)), r.Stderr)
		}

		args := []string{inputs, "--bootstrap", "2", "-k", several, "--ranks", "2"}
		widened, fresh := folderContents(t, runInto(t, out, args...)), folderContents(t, runInto(t, t.TempDir(), args...))
		if run := readRecord(t, out, "k6"); !maps.Equal(widened, fresh) || run.PairsComputed != 0 || run.PairsReused != 30 {
			t.Errorf("-k %s computed %d pairs of k6 and reused %d, and left\n%q, not\n%q", several, run.PairsComputed, run.PairsReused, widened, fresh)
		}
	}
}

func TestWideningCompletesAfterAKill(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 4, 2000)
	out := runInto(t, t.TempDir(), inputs)
	os.Mkdir(out+"/k6", 0o777)
	writeText(t, out+"/k6/settings.json", readText(t, out, "settings.json"))
	os.Rename(out+"/run.json", out+"/k6/run.json")
	widened := folderContents(t, runInto(t, out, inputs, "-k", "5,6"))
	if !maps.Equal(widened, folderContents(t, runInto(t, t.TempDir(), inputs, "-k", "5,6"))) || readRecord(t, out, "k6").PairsReused != 6 {
		t.Errorf("the folder has %q", widened)
	}
}

func TestWideningToFewerFilesIsRefusedBeforeAnythingMoves(t *testing.T) {
	t.Parallel()
	inputs := filesIn(t, testbed.Proteomes(t, 4, 2000))
	out := runInto(t, t.TempDir(), inputs...)
	os.RemoveAll(out + "/journal")
	matrix := readText(t, out, "matrix.tsv")
	r := testbed.Run(t, testbed.Allpairs(t, "run", inputs[0], inputs[1], "-o", out, "-k", "5,6"))
	if r.Status != 2 || !strings.Contains(r.Stderr, "lack 5 of its pairs") || readText(t, out, "matrix.tsv") != matrix {
		t.Errorf("status %d\n%s", r.Status, r.Stderr)
	}
}

func TestAnEditedTreeOutlastsRerunsOfTheSameMatrix(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 5, 20_000)
	out := runInto(t, t.TempDir(), inputs, "--bootstrap", "2")
	os.Remove(out + "/settings.json") // and with it the hash
	edited := strings.Replace(readText(t, out, "tree.nwk"), "s1:", "Escherichia:", 1)
	os.Chtimes(writeText(t, out+"/tree.nwk", edited), time.Time{}, time.Now().Add(time.Second))
	for i, flags := range [][]string{{"--bootstrap", "2"}, nil, nil, {"--bootstrap", "2"}} {
		if i == 3 {
			os.Remove(out + "/run.json") // as a stop among the replicates leaves it
		}
		if readText(t, runInto(t, out, append(flags, inputs)...), "tree.nwk") != edited {
			t.Fatalf("rerun %d replaced the tree", i+1)
		}
	}
}

func TestARootedTreeIsKeptOrRenamed(t *testing.T) {
	t.Parallel()
	inputs := filesIn(t, testbed.Proteomes(t, 6, 20_000))
	five := inputs[:5:5]
	for name, c := range map[string]struct {
		args []string
		kept bool
	}{
		"the same job": {five, true},
		"no tree":      {append(five, "--no-tree"), true},
		"a file more":  {inputs, false},
		"support":      {append(five, "--bootstrap", "2"), false},
		"--overwrite":  {append(five, "--overwrite"), false},
	} {
		for _, hashSaved := range []bool{true, false} { // the first release saved none
			out := runInto(t, t.TempDir(), five...)
			if !hashSaved {
				writeText(t, out+"/settings.json", strings.Replace(readText(t, out, "settings.json"), "tree_xxh3", "unknown", 1))
			}
			testbed.Succeed(t, testbed.Allpairs(t, "tree", out, "--midpoint", "-o", out+"/tree.nwk"))
			rooted := readText(t, out, "tree.nwk")
			log := testbed.Succeed(t, testbed.Allpairs(t, append([]string{"run", "-o", out}, c.args...)...)).Stderr
			files := folderContents(t, out)
			if (files["tree.nwk"] == rooted) != c.kept || (files["tree.earlier.nwk"] == rooted) == c.kept || strings.Contains(log, "tree.earlier.nwk") == c.kept {
				t.Errorf("%s: the folder has %q, after\n%s", name, slices.Sorted(maps.Keys(files)), log)
			}
		}
	}

	out := runInto(t, t.TempDir(), five...)
	writeText(t, out+"/settings.json", strings.Replace(readText(t, out, "settings.json"), "tree_xxh3", "unknown", 1))
	for _, files := range [][]string{inputs, five} {
		if _, renamed := folderContents(t, runInto(t, out, files...))["tree.earlier.nwk"]; renamed {
			t.Error("a tree that the user never touched was renamed")
		}
	}
}

func TestReplicatesAreSavedAsTrees(t *testing.T) {
	t.Parallel()
	inputs := filesIn(t, testbed.Proteomes(t, 7, 20_000))
	job := func(out, replicates string, files []string) string {
		return runInto(t, out, append([]string{"--bootstrap", replicates}, files...)...)
	}
	want := folderContents(t, job(t.TempDir(), "5", inputs))
	if trees := strings.Split(want["replicates.nwk"], ";\n"); len(trees) != 6 || trees[0] == trees[1] {
		t.Errorf("replicates.nwk is\n%s", want["replicates.nwk"])
	}

	// With no journal, the replicates can have come only from their trees. One is damaged.
	out := job(t.TempDir(), "3", inputs)
	journals, _ := journal.List(out)
	os.Remove(journals[0])
	damaged := filesIn(t, out+"/journal")[0]
	writeText(t, damaged, strings.Replace(readText(t, damaged), "s1", "s9", 1))
	if run := readRecord(t, job(out, "5", inputs)); !maps.Equal(folderContents(t, out), want) || run.PairsReused != 2*21 || run.PairsComputed != 4*21 {
		t.Errorf("the results differ, or %d pairs were reused and %d computed", run.PairsReused, run.PairsComputed)
	}

	if got := folderContents(t, job(job(t.TempDir(), "5", inputs[:6]), "5", inputs)); !maps.Equal(got, want) {
		t.Error("trees of fewer files were reused")
	}
	if left := filesIn(t, runInto(t, out, append(inputs, "--overwrite")...)+"/journal"); len(left) != 1 {
		t.Errorf("--overwrite left %q", left)
	}
}

func TestACommandResumedFromAnotherFolder(t *testing.T) {
	t.Parallel()
	dir, inputs := t.TempDir(), filesIn(t, testbed.Proteomes(t, 3, 100))
	for _, step := range []struct {
		folder, script string
		status         int
		says           string
	}{
		{"first", "echo 1", 0, ""},
		{"second", "echo 2", 2, "the score.sh in " + dir + "/first"},
		{"empty", "", 0, "and now runs in " + dir + "/empty"},
		{"second", "echo 2", 2, "differs"},
		{"copy", "echo 1", 0, "and now runs in " + dir + "/copy"},
		{"copy", "echo 1 # edited", 0, "score.sh has changed"},
		{"copy", "echo 1 # edited", 0, ""},
	} {
		cmd := testbed.Allpairs(t, append([]string{"run", "-o", dir + "/out", "--quiet", "--exec", `sh "score.sh" {a} {b}`}, inputs...)...)
		cmd.Dir = filepath.Join(dir, step.folder)
		if os.Mkdir(cmd.Dir, 0o777); step.script != "" {
			writeText(t, cmd.Dir+"/score.sh", step.script)
		}
		if r := testbed.Run(t, cmd); r.Status != step.status || !strings.Contains(r.Stderr, step.says) || step.says == "" && r.Stderr != "" {
			t.Errorf("%+v: status %d\n%s", step, r.Status, r.Stderr)
		}
	}
}

func TestEveryFileTakesItsFoldersGroup(t *testing.T) {
	t.Parallel()
	const group = 4321
	shared, inputs := t.TempDir(), testbed.Proteomes(t, 4, 20_000)
	if os.Chown(shared, -1, group) != nil || os.Chmod(shared, 0o770|os.ModeSetgid) != nil {
		testbed.Lacks(t, "the right to give a folder to another group")
	}
	runInto(t, shared+"/run", inputs, "--bootstrap", "2", "--format", "tsv,npy")
	testbed.Succeed(t, testbed.Allpairs(t, "map", inputs, "-o", shared+"/map", "--exec", "cat {in} > {out}/copy", "--scratch", t.TempDir()))
	files := 0
	filepath.Walk(shared, func(path string, info fs.FileInfo, _ error) error {
		if files++; info.Sys().(*syscall.Stat_t).Gid != group {
			t.Errorf("%s has another group", path)
		}
		return nil
	})
	if files < 30 {
		t.Errorf("there are only %d files", files)
	}
}
