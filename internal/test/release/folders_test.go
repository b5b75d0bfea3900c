package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"allpairs/internal/test/testbed"
)

// jobs are run in a folder that has proteomes/, references/, genomes/, numbers/ and a bad file.
// Between them they give every field of run.json a value.
var jobs = map[string][]string{
	"run":       {"run", "proteomes", "bad.faa", "--skip-bad", "--ranks", "2", "--format", "tsv,phylip,npy,pairs"},
	"against":   {"run", "proteomes", "--against", "references"},
	"dna":       {"run", "genomes"},
	"vectors":   {"run", "numbers", "--kernel", "vectors"},
	"jackknife": {"run", "proteomes", "--jackknife", "0.5", "--replicates", "2"},
	"exec":      {"run", "proteomes", "--exec", "cat {a} {b} {b} | wc -c", "--ordered"},
	"bootstrap": {"run", "proteomes", "--bootstrap", "3"},
	"several k": {"run", "proteomes", "-k", "4,5"},
	"map":       {"map", "proteomes", "--exec", "wc -c < {in}"},
}

// checkFolders has the release write a folder for each job. Today's program
// must resume it with nothing computed, and write the same fields and choose the
// same defaults when it starts afresh.
func checkFolders(t *testing.T, release, today version) {
	dir := t.TempDir()
	must(t, os.Rename(testbed.Proteomes(t, 5, 20_000), filepath.Join(dir, "proteomes")))
	must(t, os.Rename(testbed.Proteomes(t, 2, 10_000), filepath.Join(dir, "references")))
	must(t, os.Rename(testbed.Genomes(t, 3, 20_000), filepath.Join(dir, "genomes")))
	must(t, os.CopyFS(filepath.Join(dir, "numbers"), fstest.MapFS{
		"a.txt": {Data: []byte("1 2 3\n")}, "b.txt": {Data: []byte("2 0 1\n")}, "c.txt": {Data: []byte("5 1 1\n")},
	}))
	must(t, os.WriteFile(filepath.Join(dir, "bad.faa"), []byte("no FASTA\n"), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "references", "x.faa"), []byte(">x\nMKVLXXAAGIVGLLLAEWQ\n"), 0o666))

	for name, args := range jobs {
		t.Run(name, func(t *testing.T) {
			stored, fresh := filepath.Join(dir, name), filepath.Join(dir, name+" afresh")
			release.run(t, dir, slices.Concat(args, []string{"-o", stored})...)
			before := readFolder(t, stored)
			today.run(t, dir, slices.Concat(args, []string{"-o", stored})...)
			today.run(t, dir, slices.Concat(args, []string{"-o", fresh})...)
			resumed, afresh := readFolder(t, stored), readFolder(t, fresh)

			if before["run.json"] == nil && before["k4/run.json"] == nil {
				t.Fatal("the release wrote no run.json")
			}
			for file, was := range before {
				if _, ok := resumed[file]; !ok {
					t.Fatalf("%s is lost", file)
				}
				switch filepath.Base(file) {
				case "run.json":
					checkNothingComputed(t, was, resumed[file])
					checkFields(t, was, afresh[file])
					checkDefaults(t, was, afresh[file])
				case "report.html", "tasks.tsv", "settings.json", "ledger": // these describe the run, not its results
				default:
					if !bytes.Equal(resumed[file], was) {
						t.Errorf("%s has changed", file)
					}
				}
			}
		})
	}
}

func checkNothingComputed(t *testing.T, first, second []byte) {
	var was, now struct {
		Computed    int `json:"pairs_computed"`
		Reused      int `json:"pairs_reused"`
		TasksRun    int `json:"tasks_run"`
		TasksReused int `json:"tasks_reused"`
	}
	must(t, json.Unmarshal(first, &was))
	must(t, json.Unmarshal(second, &now))
	if work := was.Computed + was.TasksRun; work == 0 || now.Computed+now.TasksRun != 0 || now.Reused+now.TasksReused != work {
		t.Errorf("the release's run was %+v, and the resumed one %+v", was, now)
	}
}

// checkDefaults compares what a job chose when its flags did not say. The help
// only describes these defaults, so it could stay the same while they change.
func checkDefaults(t *testing.T, release, today []byte) {
	var was, now struct {
		Settings                    map[string]string
		Outputs                     []string
		Values, Placement, Schedule string
		Ordered, Exchange           bool
	}
	must(t, json.Unmarshal(release, &was))
	must(t, json.Unmarshal(today, &now))
	// New settings and outputs break nothing.
	maps.DeleteFunc(now.Settings, func(name, _ string) bool { _, known := was.Settings[name]; return !known })
	now.Outputs = slices.DeleteFunc(now.Outputs, func(name string) bool { return !slices.Contains(was.Outputs, name) })
	if !reflect.DeepEqual(was, now) {
		t.Errorf("the release chose %+v, and today's program %+v", was, now)
	}
}

func checkFields(t *testing.T, release, today []byte) {
	if today == nil {
		t.Fatal("a new job no longer writes run.json there")
	}
	now := fields(t, "run.json", today)
	for _, field := range fields(t, "run.json", release) {
		if !slices.Contains(now, field) {
			t.Errorf("this field is gone: %s", field)
		}
	}
}

// fields lists the path and the type of every value in a JSON text.
func fields(t *testing.T, path string, text json.RawMessage) (all []string) {
	switch text[0] {
	case '{':
		var members map[string]json.RawMessage
		must(t, json.Unmarshal(text, &members))
		for _, name := range slices.Sorted(maps.Keys(members)) {
			all = append(all, fields(t, path+"."+name, members[name])...)
		}
	case '[':
		var elements []json.RawMessage
		must(t, json.Unmarshal(text, &elements))
		for _, element := range elements {
			all = append(all, fields(t, path+"[]", element)...)
		}
	}
	kind, ok := map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}[text[0]]
	if !ok {
		kind = "number"
	}
	return append(all, fmt.Sprintf("%s (%s)", path, kind))
}

// readFolder returns the contents of every file, by its path in the folder.
func readFolder(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir+"/")], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
