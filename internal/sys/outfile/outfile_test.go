package outfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// Failures and rival writers are in the conformance suite of io/matrix.

func publish(t *testing.T, path, text string) {
	f, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Discard()
	if _, err := io.WriteString(f, text); err != nil {
		t.Fatal(err)
	}
	if err := Publish(f); err != nil {
		t.Fatal(err)
	}
}

func TestALinkStaysALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	publish(t, target, "old")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	publish(t, link, "new")
	if text, err := os.ReadFile(target); string(text) != "new" {
		t.Errorf("the target has %q, %v", text, err)
	}
}

func TestAPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(path, 0o666); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	publish(t, path, "text")
	if text, err := io.ReadAll(pipe); string(text) != "text" {
		t.Errorf("the pipe gave %q, %v", text, err)
	}
}
