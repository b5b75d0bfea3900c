// Package outfile writes results atomically: a file gets its name only once it
// is complete. It grows in its own folder, whose group and ACL it thus takes.
//
// The hidden name under which a file grows is always the same, so that the
// gigabytes of a killed writer go when the next one starts.
package outfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/sys/exit"
)

// A File is a result that is being written.
type File struct {
	file   *os.File
	path   string      // as the user knows it
	target string      // path, through any link
	hidden fs.FileInfo // nil for a pipe or a device, which is written in place
}

// Create starts a file. Follow it with Discard, whether or not it is published.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	var err error
	if isStream(path) {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	} else {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			f.target = target
		}
		err = f.createHidden()
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

// Write creates a file, fills it through a buffer and publishes it. A path that
// cannot be created gives an error with the exit status badPath.
func Write(path string, badPath int, fill func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return exit.With(badPath, err)
	}
	defer file.Discard()
	w := bufio.NewWriterSize(file, 1<<17)
	if err := cmp.Or(fill(w), w.Flush()); err != nil {
		return err
	}
	return Publish(file)
}

// CheckNotInput refuses a path that leads to one of a command's own inputs.
func CheckNotInput(path string, inputs ...string) error {
	out, err := os.Stat(path)
	if err != nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("%s is an input too; choose another name for the output", path)
		}
	}
	return nil
}

// WriteBytes writes one of a job's own small files. It replaces a link of that
// name, and leaves alone what the link leads to.
func WriteBytes(path string, contents []byte) error {
	f := &File{path: path, target: path}
	if err := f.createHidden(); err != nil {
		return f.explain(err)
	}
	defer f.Discard()
	if _, err := f.Write(contents); err != nil {
		return err
	}
	return Publish(f)
}

// isStream knows that /dev/stdout is one, even when it leads to a file.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/"))
}

func (f *File) createHidden() (err error) {
	Sweep(f.target) // if it stays, the next line says so
	if f.file, err = os.OpenFile(hiddenName(f.target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return err
	}
	if f.hidden, err = f.file.Stat(); err != nil {
		f.file.Close()
	}
	return err
}

func hiddenName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".part")
}

// Sweep removes what a killed writer of path has left.
func Sweep(path string) { os.Remove(hiddenName(path)) }

// IsStream says whether what is written goes straight to a pipe or a device.
func (f *File) IsStream() bool { return f.hidden == nil }

func (f *File) Write(b []byte) (int, error) {
	n, err := f.file.Write(b)
	return n, f.explain(err)
}

func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("writing %s: %w", f.path, err)
}

// ours is false once the file is published, or another writer has taken the hidden name.
func (f *File) ours() bool {
	info, err := os.Lstat(f.file.Name())
	return err == nil && os.SameFile(info, f.hidden)
}

// Discard closes the file, and removes it unless it was published.
func (f *File) Discard() {
	if f.ours() {
		os.Remove(f.file.Name())
	}
	f.file.Close()
}

// Publish renames the files once all are on disk. The first is never there
// without the others that it was written with.
func Publish(files ...*File) error {
	files = slices.DeleteFunc(slices.Clone(files), (*File).IsStream)
	for _, f := range files {
		// A network file system may report a full disk only now.
		if err := f.file.Sync(); err != nil {
			return f.explain(err)
		}
		if !f.ours() {
			return f.explain(errors.New("another program is writing it too"))
		}
	}
	if len(files) > 1 {
		os.Remove(files[0].target)
	}
	for _, f := range slices.Backward(files) {
		if err := os.Rename(f.file.Name(), f.target); err != nil {
			return f.explain(err)
		}
	}
	return nil
}
