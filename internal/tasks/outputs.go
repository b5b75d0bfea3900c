package tasks

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
)

// An outputDir is the path of a job's output folder.
type outputDir string

func (d outputDir) path(name string) string { return string(d) + "/" + name }

// incomingOutputs are the outputs of one attempt, whole and on disk, under
// names in incomingDir that no other attempt of any run has.
type incomingOutputs struct {
	Stdout string
	Folder string // "" if the command left no files
}

// copyIn copies a task's outputs from scratch: the file stdout, and the folder out unless that is "".
func (d outputDir) copyIn(ctx context.Context, stdout, out string) (in incomingOutputs, made outputSize, err error) {
	info, err := os.Stat(stdout)
	if err != nil {
		return in, made, err
	}
	made.StdoutBytes, in.Stdout = info.Size(), incomingName()
	if out != "" {
		made.Files, err = countFiles(out)
	}
	if err == nil && made.Files > 0 {
		in.Folder = incomingName()
		err = copyTree(ctx, out, d.path(in.Folder))
	}
	if err == nil {
		err = copyTree(ctx, stdout, d.path(in.Stdout))
	}
	if err != nil {
		d.discard(in) // or they would keep a full disk full
	}
	return in, made, err
}

// publish moves a task's outputs into place. Each appears whole, and stdout comes last.
func (d outputDir) publish(name string, in incomingOutputs) error {
	if dir := path.Dir(name); dir != "." {
		if err := os.MkdirAll(d.path(dir), 0o777); err != nil {
			return err
		}
	}
	if in.Folder != "" {
		if err := os.Rename(d.path(in.Folder), d.path(name)); err != nil {
			return err
		}
	}
	return os.Rename(d.path(in.Stdout), d.path(name+stdoutSuffix))
}

// discard frees the space of outputs that will not be published. Anything left goes with incomingDir.
func (d outputDir) discard(in incomingOutputs) {
	for _, name := range []string{in.Stdout, in.Folder} {
		if name != "" {
			rank.RemoveAll(d.path(name))
		}
	}
}

// incomingName returns an unused path, relative to the output folder.
func incomingName() string { return incomingDir + "/" + rand.Text() }

// copyTree copies a file or folder, and has it on disk when it returns. Renaming
// would keep the group and ACL of scratch, instead of taking the output folder's.
func copyTree(ctx context.Context, from, to string) error {
	return filepath.WalkDir(from, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + path[len(from):]
		switch e.Type() {
		case fs.ModeDir:
			return os.Mkdir(target, 0o777)
		case fs.ModeSymlink:
			link, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case 0:
			return copyFile(ctx, path, target)
		}
		return nil // a pipe or socket holds nothing
	})
}

func copyFile(ctx context.Context, from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	if _, err = shell.Copy(ctx, dst, src); err == nil {
		err = dst.Sync()
	}
	return errors.Join(err, dst.Close())
}

// countFiles counts the files, folders and links under dir.
func countFiles(dir string) (int, error) {
	n := 0
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && path != dir && e.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 {
			n++
		}
		return err
	})
	return n, err
}

// hasOutputs reports whether a finished task has kept all its outputs.
func (d outputDir) hasOutputs(e entry) bool {
	info, err := os.Stat(d.path(e.Name + stdoutSuffix))
	if err != nil || info.Size() != e.Done.StdoutBytes {
		return false
	}
	if e.Done.Files == 0 {
		return true
	}
	files, err := countFiles(d.path(e.Name) + "/")
	return err == nil && files >= e.Done.Files
}

// removeOutputs removes a task's outputs, each atomically, and the folders that only they needed.
func (d outputDir) removeOutputs(e entry) error {
	for _, p := range e.paths() {
		aside := d.path(incomingName())
		err := os.Rename(d.path(p), aside)
		if err == nil {
			err = rank.RemoveAll(aside)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for dir := path.Dir(e.Name); dir != "." && syscall.Rmdir(d.path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}
