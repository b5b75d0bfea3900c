// Package layers holds the source to the table of layers in docs/architecture.md.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var project = os.DirFS("../../..")

// readLayers returns the row of each folder that the table names, counted from the top.
func readLayers(t *testing.T) map[string]int {
	page, err := fs.ReadFile(project, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Layers\n")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, line := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(section, -1) {
		for _, folder := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(line, -1) {
			if _, err := fs.Stat(project, folder[1]); err != nil {
				t.Errorf("the table of layers names %s: %v", folder[1], err)
			}
			rows[folder[1]] = row
		}
	}
	return rows
}

// folderOf returns the innermost folder of the table that holds a file or package.
func folderOf(t *testing.T, rows map[string]int, name string) string {
	for folder := name; folder != "."; folder = path.Dir(folder) {
		if _, ok := rows[folder]; ok {
			return folder
		}
	}
	t.Fatalf("%s is in no layer; nest it in one of the table's folders", name)
	return ""
}

// onlyIn names the folders that alone may use some libraries.
var onlyIn = map[string]*regexp.Regexp{
	"github.com/ebitengine/purego": regexp.MustCompile(`^spmd/mpi/`),
	"github.com/urfave/cli/v2":     regexp.MustCompile(`^(internal/cli|packaging)/`),
}

func TestImportsPointDown(t *testing.T) {
	rows := readLayers(t)
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		from := folderOf(t, rows, name)
		for _, imported := range importsOf(t, name) {
			if ours, ok := strings.CutPrefix(imported, "allpairs/"); ok {
				if to := folderOf(t, rows, ours); to != from && rows[to] <= rows[from] {
					t.Errorf("%s imports %s, which is not below it", name, ours)
				}
			} else if allowed := onlyIn[imported]; allowed != nil && !allowed.MatchString(name) {
				t.Errorf("%s imports %s, which is only for %s", name, imported, allowed)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func importsOf(t *testing.T, name string) (paths []string) {
	text, err := fs.ReadFile(project, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

func TestInternalHasAtMostTenFolders(t *testing.T) {
	if folders, err := fs.ReadDir(project, "internal"); err != nil || len(folders) > 10 {
		t.Errorf("internal/ has %d folders (%v); nest a new package in the layer that it belongs to", len(folders), err)
	}
}
