package catalog

import (
	"slices"
	"testing"

	"allpairs/io/input"
	"allpairs/io/journal"
)

func TestMatching(t *testing.T) {
	saved := []journal.File{
		{ID: 2, Path: "/d/a", Size: 10, ModTime: 1, ChangeTime: 1, Hash: "aa"},
		{ID: 4, Path: "/d/b\uFFFD", Size: 20, ModTime: 1, ChangeTime: 1, Hash: "bb"},
	}
	const fresh = 1 // new IDs are odd
	for name, c := range map[string]struct {
		file   input.File
		hash   string
		byName bool
		hashed bool
		id     journal.ID
	}{
		"unchanged":              {input.File{Path: "/d/a", Size: 10, ModTime: 1, ChangeTime: 1}, "aa", true, false, 2},
		"name not UTF-8":         {input.File{Path: "/d/b\xe9", Size: 20, ModTime: 1, ChangeTime: 1}, "bb", true, false, 4},
		"touched":                {input.File{Path: "/d/a", Size: 10, ModTime: 5, ChangeTime: 5}, "aa", true, true, 2},
		"edited, mtime restored": {input.File{Path: "/d/a", Size: 10, ModTime: 1, ChangeTime: 5}, "ax", true, true, fresh},
		"another inode":          {input.File{Path: "/d/a", Size: 10, ModTime: 1, ChangeTime: 1, Inode: 7}, "aa", true, true, 2},
		"another file, as old":   {input.File{Path: "/d/a", Size: 10, ModTime: 1, ChangeTime: 1, Inode: 7}, "ax", true, true, fresh},
		"grown":                  {input.File{Path: "/d/a", Size: 11, ModTime: 1, ChangeTime: 1}, "ax", true, false, fresh},
		"moved":                  {input.File{Path: "/e/a", Size: 10, ModTime: 1, ChangeTime: 5}, "aa", true, true, 2},
		"renamed":                {input.File{Path: "/d/z", Size: 10, ModTime: 1, ChangeTime: 5}, "aa", false, true, 2},
		"renamed, names matter":  {input.File{Path: "/d/z", Size: 10, ModTime: 1, ChangeTime: 5}, "aa", true, false, fresh},
	} {
		files := []File{newFile(c.file, 0, false)}
		m := matcher{files, saved, c.byName, map[journal.ID]bool{}}
		hashes := m.matchStamps()
		for _, i := range hashes {
			files[i].Hash = c.hash
		}
		m.matchHashes()
		id := files[0].ID
		if id%2 == fresh {
			id = fresh
		}
		if id != c.id || (len(hashes) > 0) != c.hashed || files[0].Source() != c.file {
			t.Errorf("%s: ID %d after hashing %d files, as %+v", name, id, len(hashes), files[0].Source())
		}
	}
}

func TestCopiesKeepApart(t *testing.T) {
	saved := []journal.File{{ID: 2, Path: "/a", Size: 10, Hash: "aa"}}
	files := []File{{File: journal.File{Path: "/copy", Size: 10}}, {File: journal.File{Path: "/a", Size: 10, ModTime: 5}}}
	m := matcher{files, saved, false, map[journal.ID]bool{}}
	if unsure := m.matchStamps(); !slices.Equal(unsure, []int{0, 1}) {
		t.Fatalf("the files to hash are %v", unsure)
	}
	files[0].Hash, files[1].Hash = "aa", "aa"
	m.matchHashes()
	if files[1].ID != 2 || files[0].ID == 2 {
		t.Errorf("the copy has ID %d and the original %d", files[0].ID, files[1].ID)
	}
}
