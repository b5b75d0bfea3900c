package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// jobs are run in a folder that has proteomes/, references/ and a bad file.
// Between them they give every field of run.json a value.
var jobs = map[string][]string{
	"run":       {"run", "proteomes", "bad.faa", "--skip-bad", "--ranks", "2", "--format", "tsv,phylip,npy,pairs"},
	"against":   {"run", "proteomes", "--against", "references"},
	"exec":      {"run", "proteomes", "--exec", "cat {a} {b} {b} | wc -c", "--ordered"},
	"bootstrap": {"run", "proteomes", "--bootstrap", "3"},
	"several k": {"run", "proteomes", "-k", "4,5"},
	"map":       {"map", "proteomes", "--exec", "wc -c < {in}"},
}

// checkFolders has the release write a folder for each job. Today's program
// must resume it with nothing computed, and write the same fields when it
// starts afresh.
func checkFolders(t *testing.T, release, today version) {
	dir := t.TempDir()
	must(t, os.Rename(testbed.Proteomes(t, 5, 20_000), filepath.Join(dir, "proteomes")))
	must(t, os.Rename(testbed.Proteomes(t, 2, 10_000), filepath.Join(dir, "references")))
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

			for file, was := range before {
				switch filepath.Base(file) {
				case "run.json":
					checkNothingComputed(t, was, resumed[file])
					checkFields(t, was, afresh[file])
				case "report.html", "tasks.tsv", "settings.json", "ledger": // these describe the run, not its results
				default:
					if now, ok := resumed[file]; !ok || !bytes.Equal(now, was) {
						t.Errorf("%s is lost or changed", file)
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

func checkFields(t *testing.T, release, today []byte) {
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
