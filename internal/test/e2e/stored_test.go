package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// The folders in testdata/format1 stand for what users have stored. Never make
// them again: every release must open them as they are.
func TestFoldersOfFormat1AreWhole(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	for _, stored := range []string{"cvtree", "several/k3", "several/k4", "vectors", "exec"} {
		old := readRecord(t, "testdata/format1", stored)
		for _, args := range [][]string{{"report", stored}, {"export", stored, "-o", "-"}, old.Command[1:]} {
			cmd := testbed.Allpairs(t, args...)
			cmd.Dir = dir
			testbed.Succeed(t, cmd)
		}
		if run := readRecord(t, dir, stored); run.PairsComputed != 0 || run.PairsReused != old.PairsComputed {
			t.Errorf("%s: %d pairs computed and %d reused, of %d", stored, run.PairsComputed, run.PairsReused, old.PairsComputed)
		}
		for _, name := range old.Outputs {
			if !strings.HasSuffix(name, ".json") && readText(t, dir, stored, name) != readText(t, "testdata/format1", stored, name) {
				t.Errorf("%s has changed", filepath.Join(stored, name))
			}
		}
	}
}
