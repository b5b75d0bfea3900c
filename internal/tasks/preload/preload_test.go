package preload

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allpairs/internal/sys/exit"
	"allpairs/internal/test/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadInTemp(t *testing.T, source string, exclude ...string) (Copy, error) {
	return load(t.Context(), source, filepath.Join(t.TempDir(), "copy"), false, anySize, exclude...)
}

func save(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o666))
	return path
}

// A member is a file that holds text, or a link to it.
type member struct {
	kind       byte
	name, text string
}

func tarOf(t *testing.T, members ...member) []byte {
	data, err := packTar(members)
	must(t, err)
	return data
}

func packTar(members []member) ([]byte, error) {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, m := range members {
		h := &tar.Header{Typeflag: m.kind, Name: m.name, Mode: 0o644}
		if m.kind == tar.TypeReg {
			h.Size = int64(len(m.text))
		} else {
			h.Linkname = m.text
		}
		if err := w.WriteHeader(h); err != nil {
			return nil, err
		}
		w.Write([]byte(m.text[:h.Size]))
	}
	err := w.Close()
	return b.Bytes(), err
}

func zipOf(t *testing.T, members ...member) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, m := range members {
		h := &zip.FileHeader{Name: m.name, Method: zip.Deflate}
		if m.kind == tar.TypeSymlink {
			h.SetMode(fs.ModeSymlink | 0o777)
		}
		f, err := w.CreateHeader(h)
		must(t, err)
		f.Write([]byte(m.text))
	}
	must(t, w.Close())
	return b.Bytes()
}

func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write(data)
	w.Close()
	return b.Bytes()
}

func TestEveryFormGivesTheSameData(t *testing.T) {
	source, packed := t.TempDir(), t.TempDir()
	then := time.Unix(1e9, 0)
	must(t, os.Mkdir(source+"/sub", 0o777))
	must(t, os.WriteFile(source+"/sub/data", []byte("data"), 0o444))
	must(t, os.WriteFile(source+"/tool", []byte("tool"), 0o755))
	must(t, os.Chtimes(source+"/tool", then, then))
	forms := []string{source, save(t, "db.ZIP", zipOf(t, member{tar.TypeReg, "tool", "tool"}, member{tar.TypeReg, `sub\data`, "data"}))}
	for _, name := range []string{"db.tar", "db.tar.gz", "db.tgz", "db.tar.xz"} {
		forms = append(forms, filepath.Join(packed, name))
		testbed.Succeed(t, testbed.Command(t, testbed.Need(t, "tar"), "-caf", filepath.Join(packed, name), "-C", source, "."))
	}

	first, err := loadInTemp(t, source)
	must(t, err)
	for i, form := range forms {
		c, err := loadInTemp(t, form)
		must(t, err)
		if data, _ := os.ReadFile(c.Path + "/sub/data"); string(data) != "data" || c.Hash != first.Hash || c.Bytes != 8 {
			t.Errorf("%s: got %q, %+v", form, data, c)
		}
		if info, err := os.Stat(c.Path + "/tool"); i != 1 && (err != nil || info.Mode()&0o100 == 0 || !info.ModTime().Equal(then)) {
			t.Errorf("%s: the tool lost its mode or time: %v, %v", form, info, err)
		}
	}
	must(t, os.WriteFile(source+"/tool", []byte("Tool"), 0o755))
	if c, err := loadInTemp(t, source); err != nil || c.Hash == first.Hash {
		t.Errorf("a change went unnoticed: %v", err)
	}
}

func TestOneFileIsUnpacked(t *testing.T) {
	c, err := loadInTemp(t, save(t, "my model.json.gz", gzipOf([]byte("{}"))))
	must(t, err)
	if data, _ := os.ReadFile(c.Path); filepath.Base(c.Path) != "my_model.json" || string(data) != "{}" {
		t.Errorf("got %q in %q", data, c.Path)
	}
}

func TestAFoldersLinksAreFollowed(t *testing.T) {
	source := t.TempDir()
	must(t, os.Symlink(save(t, "far", []byte("far")), source+"/link"))
	must(t, os.MkdirAll(source+"/out/results", 0o777))
	c, err := loadInTemp(t, source, source+"/out")
	must(t, err)
	if got, _ := os.ReadDir(c.Path); len(got) != 1 || !got[0].Type().IsRegular() {
		t.Errorf("got %v, want only a copy of the linked file", got)
	}
	must(t, os.Symlink("..", source+"/out/up"))
	if _, err := loadInTemp(t, source); err == nil || !strings.Contains(err.Error(), "a folder that holds it") {
		t.Errorf("a loop: got %v", err)
	}
}

func TestLinksWithinAnArchiveAreKept(t *testing.T) {
	c, err := loadInTemp(t, save(t, "db.tar", tarOf(t,
		member{tar.TypeReg, "v2/db", "old"}, member{tar.TypeReg, "v2/db", "new"},
		member{tar.TypeSymlink, "latest/db", "../v2/db"}, member{tar.TypeLink, "same", "v2/db"})))
	must(t, err)
	for _, name := range []string{"v2/db", "latest/db", "same"} {
		if data, err := os.ReadFile(filepath.Join(c.Path, name)); string(data) != "new" {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
}

func TestATarCutBetweenMembersIsRefused(t *testing.T) {
	whole := tarOf(t, member{tar.TypeReg, "first", "1"}, member{tar.TypeReg, "second", "2"})
	for _, size := range []int{600, 1024} { // in the first member's padding, and after it
		if _, err := loadInTemp(t, save(t, "db.tar", whole[:size])); err == nil || !strings.Contains(err.Error(), "not a whole tar") {
			t.Errorf("cut at %d: got %v", size, err)
		}
	}
}

func TestAnArchiveCannotReachOutside(t *testing.T) {
	const file, symlink = tar.TypeReg, tar.TypeSymlink
	around := t.TempDir()
	kept := filepath.Join(around, "kept")
	must(t, os.WriteFile(kept, []byte("kept"), 0o666))
	for name, members := range map[string][]member{
		"dots":             {{file, "../kept", "x"}},
		"inner dots":       {{file, "a/../../new", "x"}},
		"absolute":         {{file, kept, "x"}},
		"through a link":   {{symlink, "up", ".."}, {file, "up/new", "x"}},
		"absolute link":    {{symlink, "up", around}, {file, "up/kept", "x"}},
		"chain of links":   {{symlink, "a/here", ".."}, {symlink, "up", "a/here/.."}, {file, "up/new", "x"}},
		"link left behind": {{symlink, "up", "../kept"}},
		"hard link":        {{tar.TypeLink, "same", "../kept"}, {file, "other", "x"}},
		"pipe":             {{tar.TypeFifo, "pipe", ""}},
	} {
		sources := []string{save(t, "db.tar", tarOf(t, members...))}
		if kind := members[0].kind; kind == file || kind == symlink {
			sources = append(sources, save(t, "db.zip", zipOf(t, members...)))
		}
		for _, source := range sources {
			_, err := load(t.Context(), source, filepath.Join(around, "copy"), false, anySize)
			must(t, os.RemoveAll(filepath.Join(around, "copy")))
			left, _ := os.ReadDir(around)
			if data, _ := os.ReadFile(kept); exit.Status(err) != exit.Refused || len(left) != 1 || string(data) != "kept" {
				t.Fatalf("%s in %s: got %v, and outside %v with %q", name, filepath.Base(source), err, left, data)
			}
		}
	}
}

// FuzzArchiveMembers takes members, one to a line: a tar type flag, a name, a
// space, and the contents or the link's target. Nothing may be written outside
// the folder, and an accepted archive leaves no link that leads out of it.
func FuzzArchiveMembers(f *testing.F) {
	for _, seed := range []string{
		"0a/b x\n0a/b y\n2c a/b\n1d a/b", "0../kept x", "0/kept x", `0..\kept x`, "0./a//b/ x", "2up ..\n0up/new x",
		"2a/here ..\n2up a/here/..", "2a/l ../kept\n1l a/l", "2l /kept", "2l l", "2l a/../../kept\n5a ",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, asZip bool) {
		// Even if a check is broken, no path can leave the test's own folder.
		const depth = 4
		if len(text) > 1000 || strings.Count(text, "..") > depth {
			t.Skip()
		}
		top, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		confine := func(name string) string {
			if strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) {
				return top + strings.Repeat("/d", depth) + "/" + name
			}
			return name
		}
		around := confine("/")
		dir, kept := filepath.Join(around, "copy"), filepath.Join(around, "kept")
		must(t, os.MkdirAll(around, 0o777))
		must(t, os.WriteFile(kept, []byte("kept"), 0o666))

		var members []member
		for line := range strings.Lines(text) {
			name, contents, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
			members = append(members, member{line[0], confine(name), confine(contents)})
		}
		packed, err := packTar(members)
		source := "db.tar"
		if asZip {
			source, packed = "db.zip", zipOf(t, members...)
		} else if err != nil {
			t.Skip()
		}
		_, loadErr := load(t.Context(), save(t, source, packed), dir, false, anySize)
		if loadErr != nil && exit.Status(loadErr) != exit.Refused {
			t.Fatalf("a bad archive was blamed on the machine: %v", loadErr)
		}

		must(t, filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if !strings.HasPrefix(path+"/", dir+"/") {
				if path != kept && !strings.HasPrefix(dir, path+"/") {
					t.Errorf("%s was written outside", path)
				}
				return err
			}
			if target, err := filepath.EvalSymlinks(path); loadErr == nil && err == nil && !strings.HasPrefix(target+"/", dir+"/") {
				t.Errorf("%s leads to %s", path, target)
			}
			return nil
		}))
		if data, _ := os.ReadFile(kept); string(data) != "kept" {
			t.Errorf("a file outside now holds %q", data)
		}
	})
}

func TestBadSourcesAreRefused(t *testing.T) {
	whole := tarOf(t, member{tar.TypeReg, "db", strings.Repeat("data", 1000)})
	packed := gzipOf(whole)
	for source, want := range map[string]string{
		filepath.Join(t.TempDir(), "none"):            "no such file",
		t.TempDir():                                   "no files",
		save(t, "empty.tar", tarOf(t)):                "no files",
		save(t, "cut.tar", whole[:2000]):              "unexpected EOF",
		save(t, "cut.tar.gz", packed[:len(packed)-4]): "truncated",
		save(t, "text.zip", []byte("<html>")):         "not a valid zip",
	} {
		if _, err := loadInTemp(t, source); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), source) {
			t.Errorf("%s: got %v, want %q", filepath.Base(source), err, want)
		}
	}
}

func anySize(int64) error { return nil }
