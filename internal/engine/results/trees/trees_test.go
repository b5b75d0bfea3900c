package trees

import (
	"testing"

	"allpairs/internal/engine/catalog"
	"allpairs/io/journal"
)

func files(labels ...string) (c catalog.Catalog) {
	for i, label := range labels {
		c.Files = append(c.Files, catalog.File{File: journal.File{Hash: string(rune('0' + i))}, Label: label})
	}
	return c
}

// The tree in testdata/version1 stands for what users have stored. Never make it again.
func TestVersion1IsReadForItsOwnFilesOnly(t *testing.T) {
	const dir, series = "testdata/version1", 0xabc
	same := files("a", "b", "c d")
	if got, ok := Open(dir, same).Load(series); !ok || got != "(a:0.1000000000,b:0.2000000000,'c d':0.3000000000);\n" {
		t.Errorf("got %q, %v", got, ok)
	}
	edited := files("a", "b", "c d")
	edited.Files[1].Hash = "9"
	for _, other := range []catalog.Catalog{edited, files("b", "a", "c d"), files("a", "b", "c d", "e")} {
		if _, ok := Open(dir, other).Load(series); ok {
			t.Errorf("the tree was taken for that of %+v", other.Files)
		}
	}
	if _, ok := Open(dir, same).Load(series + 1); ok || len(List(dir)) != 1 {
		t.Errorf("another replicate has a tree, or the list is %q", List(dir))
	}
}
