package protect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheFilesOfAnIndexAreProtected(t *testing.T) {
	index, other := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(index, indexFile), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(index, indexFile), filepath.Join(other, "link")); err != nil {
		t.Fatal(err)
	}
	for path, refused := range map[string]bool{
		index + "/" + indexFile: true, index + "/1.vectors": true, index + "/1.contents": true, other + "/link": true,
		index + "/hits.tsv": false, other + "/1.vectors": false,
	} {
		if err := Check(nil, Output{Path: path}); (err != nil) != refused || refused && !strings.Contains(err.Error(), "is part of an index") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
