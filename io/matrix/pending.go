package matrix

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A pendingFile is written under a hidden name. That name is always the same,
// so that the gigabytes of a killed writer go when the next one starts.
type pendingFile struct {
	file *os.File
	info fs.FileInfo
	path string // where it will be
}

func createPending(path string) (*pendingFile, error) {
	p := &pendingFile{path: path}
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".part")
	os.Remove(hidden) // if it stays, the next line says so
	var err error
	if p.file, err = os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, p.explain(err)
	}
	if p.info, err = p.file.Stat(); err != nil {
		p.file.Close()
		return nil, p.explain(err)
	}
	return p, nil
}

func (p *pendingFile) Write(b []byte) (int, error) {
	n, err := p.file.Write(b)
	return n, p.explain(err)
}

// explain names the file as the user knows it.
func (p *pendingFile) explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("writing %s: %w", p.path, err)
}

// ours is false once the file is published, or another writer has taken the hidden name.
func (p *pendingFile) ours() bool {
	info, err := os.Lstat(p.file.Name())
	return err == nil && os.SameFile(info, p.info)
}

func (p *pendingFile) discard() {
	if p.ours() {
		os.Remove(p.file.Name())
	}
	p.file.Close()
}

// publish names the files once all are on disk, the first of them last.
func publish(files []*pendingFile) error {
	for _, p := range files {
		// Network file systems may report a full disk only now.
		if err := p.file.Sync(); err != nil {
			return p.explain(err)
		}
		if !p.ours() {
			return p.explain(errors.New("another program is writing it too"))
		}
	}
	if len(files) > 1 {
		os.Remove(files[0].path) // old values must never meet new labels
	}
	for _, p := range slices.Backward(files) {
		if err := os.Rename(p.file.Name(), p.path); err != nil {
			return p.explain(err)
		}
	}
	return nil
}
