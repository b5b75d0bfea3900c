package tasks

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"allpairs/internal/sys/exit"
)

const storedLedger = "testdata/version1/" + ledgerFile

func TestEntriesAreWrittenAsVersion1WroteThem(t *testing.T) {
	stored, _ := os.ReadFile(storedLedger)
	entries, whole, err := readLedger(storedLedger)
	if err != nil || !whole || len(entries) != 3 {
		t.Fatalf("got %v, %v, %v", entries, whole, err)
	}
	for _, e := range entries {
		if line := appendLine(nil, e); !bytes.Contains(stored, line) {
			t.Errorf("the stored ledger lacks %s", line)
		}
	}
}

// FuzzReadLedger checks that no entry claims a path that is not the job's to
// remove, and that what was read survives being written again.
func FuzzReadLedger(f *testing.F) {
	stored, err := os.ReadFile(storedLedger)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored, false)
	f.Add(stored[:len(stored)-20], false)
	f.Add(append([]byte("\x00\x00"), stored...), false)
	for _, objects := range []string{
		`{"allpairs_map_version":2}`,
		`{"allpairs_map_version":1,"labels":1}` + "\n" + `{"label":"a","name":"x/a","done":{"bytes":1,"seconds":1e-3}}`,
		`{"label":"a","name":"../a"}` + "\n" + `{"label":"b","name":".tasks"}` + "\n" + `{"label":"c","name":"/c","folder":true}`,
		`{"label":"a","name":"a","done":7}` + "\nnull\n[",
	} {
		f.Add([]byte(objects), true)
	}
	path := filepath.Join(f.TempDir(), "ledger")
	read := func(t *testing.T, text []byte) (map[string]entry, bool, error) {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		return readLedger(path)
	}
	f.Fuzz(func(t *testing.T, text []byte, addChecksums bool) {
		if addChecksums { // the fuzzer would never find them
			objects := bytes.Split(text, []byte("\n"))
			text = nil
			for _, object := range objects {
				text = fmt.Appendf(text, "%s %s\n", checksum(object), object)
			}
		}
		entries, _, err := read(t, text)
		if err != nil {
			if exit.Status(err) != exit.Refused {
				t.Fatalf("damage became the error %v", err)
			}
			return
		}
		text = appendLine(nil, header{ledgerVersion, len(entries)})
		for _, label := range slices.Sorted(maps.Keys(entries)) {
			e := entries[label]
			if e.Label != label || !filepath.IsLocal(e.Name) || filepath.Clean(e.Name) != e.Name || e.Name[0] == '.' {
				t.Fatalf("%q has the entry %+v", label, e)
			}
			text = appendLine(text, e)
		}
		if again, whole, err := read(t, text); err != nil || !whole || !reflect.DeepEqual(again, entries) {
			t.Fatalf("got %v, %v, %v from %s", again, whole, err, text)
		}
		if _, whole, _ := read(t, text[:len(text)-2]); whole {
			t.Fatalf("the loss of the last line went unnoticed in %s", text)
		}
	})
}
