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

// publish copies a task's outputs from scratch into place: the file stdout, and
// the folder out unless that is "". Each appears whole, and stdout comes last.
func (d outputDir) publish(ctx context.Context, name, stdout, out string) (outputSize, error) {
	info, err := os.Stat(stdout)
	if err != nil {
		return outputSize{}, err
	}
	made := outputSize{StdoutBytes: info.Size()}
	type move struct{ from, via, to string }
	var moves []move
	if out != "" {
		if made.Files, err = countFiles(out); err != nil {
			return made, err
		}
	}
	if made.Files > 0 {
		moves = append(moves, move{out, d.incoming(), d.path(name)})
	}
	moves = append(moves, move{stdout, d.incoming(), d.path(name + stdoutSuffix)})

	for _, m := range moves {
		if err := copyTree(ctx, m.from, m.via); err != nil {
			rank.RemoveAll(m.via) // or it would keep a full disk full
			return made, err
		}
	}
	if dir := path.Dir(name); dir != "." {
		if err := os.MkdirAll(d.path(dir), 0o777); err != nil {
			return made, err
		}
	}
	for _, m := range moves {
		if err := os.Rename(m.via, m.to); err != nil {
			return made, err
		}
	}
	return made, nil
}

// incoming returns an unused path on the output folder's file system.
func (d outputDir) incoming() string { return d.path(incomingDir + "/" + rand.Text()) }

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
		aside := d.incoming()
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
