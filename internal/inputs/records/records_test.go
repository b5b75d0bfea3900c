package records

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allpairs/internal/inputs/change"
	"allpairs/io/input"
)

func listText(t *testing.T, text string) []input.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "all")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	found, err := input.Find(input.Request{Paths: []string{path}})
	if err == nil {
		found, err = Split(t.Context(), found)
	}
	if err != nil || found.Problems != nil {
		t.Fatal(err, found.Problems)
	}
	return found.Files
}

func copyWhole(ctx context.Context, f input.File, to string) (string, error) {
	return change.Hash(ctx, f, to, nil)
}

func TestGenBankIDs(t *testing.T) {
	for header, want := range map[string]string{
		"":                                     "name",
		"ACCESSION   \nVERSION\n":              "name",
		"ACCESSION   A1; A2\n":                 "A1",
		"ACCESSION   A1\nVERSION  A1.2 GI:3\n": "A1.2",
		"ACCESSION   A1\nVERSION  B1.2\n":      "A1.2",
		"ACCESSION   A1\nVERSION  other\n":     "other",
	} {
		if got := listText(t, "LOCUS       name 4 bp\n"+header+"ORIGIN\n 1 acgt\n//\n")[0].Label; got != want {
			t.Errorf("%q has the ID %q, want %q", header, got, want)
		}
	}
}

func TestRecordsWithLongLinesAreExtractedWhole(t *testing.T) {
	want := []string{">a " + strings.Repeat("x>", 70000) + "\r\n" + strings.Repeat("A", 200000), ">b\r;>c\rAC\r", ">d\nGT"}
	files, store := listText(t, "\ufeff; a comment\n"+strings.Join(want, "")), NewStore(t.TempDir())
	if len(files) != len(want) {
		t.Fatalf("found %d records", len(files))
	}
	for i, f := range files {
		if err := store.Stage(t.Context(), f, copyWhole); err != nil {
			t.Fatal(err)
		}
		path, err := store.Extract(t.Context(), f)
		if got, _ := os.ReadFile(path); err != nil || string(got) != want[i] {
			t.Errorf("record %d is %.40q, %v", i, got, err)
		}
	}
}

func TestChangeWithTheSameSizeAndTimeIsCaught(t *testing.T) {
	f := listText(t, ">a\nACGT\n")[0]
	listed := time.Unix(0, f.ModTime)
	if err := errors.Join(os.WriteFile(f.Path, []byte(">a\nTTTT\n"), 0o666), os.Chtimes(f.Path, listed, listed)); err != nil {
		t.Fatal(err)
	}
	if err := NewStore(t.TempDir()).Stage(t.Context(), f, copyWhole); !errors.Is(err, errChanged) {
		t.Errorf("staging gave %v", err)
	}
}
