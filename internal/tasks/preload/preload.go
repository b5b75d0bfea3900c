// Package preload puts the data that tasks share on a node's own disk.
//
// Nothing is written outside the folder given, and no link is left that leads
// out of it. The hash depends on names and contents alone, not on times or on
// how the data was packed.
package preload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"allpairs/internal/rank"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A Copy is a host's preloaded data.
type Copy struct {
	Path  string // the value of {preload}
	Hash  stage.Hash
	Bytes int64 // that this rank has copied
}

// A command may name a single file as {preload}, or as {preload}/NAME like the members of a folder.
var namedAsFolder = regexp.MustCompile(`\{preload\}["']?/`)

// OnHosts has the first rank of each host copy source, if there is one, for a
// command to use. It is collective. The job's output folder is never copied.
func OnHosts(ctx context.Context, rt *rank.Runtime, source, command, output string) (mine Copy, err error) {
	if source == "" {
		return mine, nil
	}
	first := rt.HostRanks()[0]
	err = rt.OnAll(ctx, record.Stage, func(ctx context.Context) (err error) {
		if rt.Rank() == first {
			mine, err = load(ctx, source, filepath.Join(rt.Scratch, "preload"), namedAsFolder.MatchString(command), rt.CheckScratchInMemory, output, rt.Scratch)
		}
		if err != nil && ctx.Err() == nil && len(rt.Hosts) > 1 {
			return rt.OnThisHost(err)
		}
		return err
	})
	if err != nil {
		return mine, err
	}
	copies, err := rank.AllGather(rt, record.Stage, mine)
	if err != nil {
		return mine, err
	}
	for _, ranks := range rt.Hosts {
		if copies[ranks[0]].Hash != copies[0].Hash {
			return mine, exit.Refuse(fmt.Errorf("--preload %s differs between %s and %s; keep it on shared storage, and unchanged while the job starts",
				source, rt.Members[0].Host, rt.Members[ranks[0]].Host))
		}
	}
	return Copy{copies[first].Path, copies[first].Hash, mine.Bytes}, nil
}

// load copies or unpacks a file, folder or archive into the new folder dir, and
// skips the folders in exclude. A single file gets a plain name, unless asFolder.
func load(ctx context.Context, source, dir string, asFolder bool, fits func(bytes int64) error, exclude ...string) (Copy, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return Copy{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Copy{}, err
	}
	defer root.Close()
	l := &loader{ctx: ctx, root: root, dir: dir, fits: fits, sums: map[string]xxh3.Uint128{}}
	for _, path := range exclude {
		if info, err := os.Stat(path); err == nil {
			l.exclude = append(l.exclude, info)
		}
	}

	switch err := l.load(source); {
	case ctx.Err() != nil:
		return Copy{}, context.Cause(ctx)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EIO):
		return Copy{}, fmt.Errorf("--preload %s: %w", source, err)
	case err != nil:
		return Copy{}, exit.Refuse(fmt.Errorf("--preload %s: %w", source, err))
	}
	// Adding the sums makes the hash independent of the order of an archive.
	var total xxh3.Uint128
	for _, sum := range l.sums {
		total.Hi, total.Lo = total.Hi+sum.Hi, total.Lo+sum.Lo
	}
	if l.file == "" || asFolder {
		return Copy{dir, total.Bytes(), l.bytes}, nil
	}
	plain := shell.PlainName(l.file)
	return Copy{filepath.Join(dir, plain), total.Bytes(), l.bytes}, root.Rename(l.file, plain)
}

type loader struct {
	ctx     context.Context
	root    *os.Root
	exclude []fs.FileInfo
	dir     string
	file    string // its name in dir, if the source is one file and no archive
	bytes   int64
	fits    func(bytes int64) error // in memory, if scratch is held there
	sums    map[string]xxh3.Uint128 // by name, of that name and what it holds
}

func (l *loader) load(source string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return errors.Unwrap(err)
	case info.IsDir():
		err = l.copyFolder(source, info)
	case !info.Mode().IsRegular():
		return errors.New("it is a pipe or device; save its contents to a file")
	case isTar(source):
		err = l.unpackTar(source)
	case isZip(source):
		err = l.unpackZip(source)
	default:
		l.file = input.UnpackedName(source)
		err = l.copyFile(source, info)
	}
	if err == nil && len(l.sums) == 0 {
		return errors.New("it holds no files")
	}
	return err
}

func (l *loader) copyFile(source string, info fs.FileInfo) error {
	if err := l.checkSpace(info.Size()); err != nil {
		return err
	}
	return l.add(l.file, info, func() (io.ReadCloser, error) { return shell.Open(source) })
}

// An entry is a file or folder, by its name under the source.
type entry struct {
	name string
	info fs.FileInfo
}

// copyFolder copies a folder as it is, compressed files and all, but follows links:
// a database is often a folder of links into shared storage.
func (l *loader) copyFolder(source string, info fs.FileInfo) error {
	entries, err := l.list(source, ".", []fs.FileInfo{info})
	if err != nil {
		return err
	}
	var size int64
	for _, e := range entries {
		size += e.info.Size()
	}
	if err := l.checkSpace(size); err != nil {
		return err
	}
	for _, e := range entries {
		err := l.add(e.name, e.info, func() (io.ReadCloser, error) { return os.Open(source + "/" + e.name) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) list(source, dir string, ancestors []fs.FileInfo) ([]entry, error) {
	children, err := os.ReadDir(source + "/" + dir)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, child := range children {
		name := path.Join(dir, child.Name())
		info, err := os.Stat(source + "/" + name)
		if err != nil {
			return nil, err
		}
		same := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		if slices.ContainsFunc(l.exclude, same) {
			continue
		}
		if slices.ContainsFunc(ancestors, same) {
			return nil, fmt.Errorf("%q is a link to a folder that holds it", name)
		}
		entries = append(entries, entry{name, info})
		if info.IsDir() {
			below, err := l.list(source, name, append(ancestors, info))
			if err != nil {
				return nil, err
			}
			entries = append(entries, below...)
		}
	}
	return entries, l.ctx.Err()
}

// add makes a folder or a regular file. A file keeps its execute permission,
// and its mtime, by which programs judge whether an index is up to date.
func (l *loader) add(name string, info fs.FileInfo, open func() (io.ReadCloser, error)) error {
	if info.IsDir() {
		return l.root.MkdirAll(name, 0o777)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%q is a pipe or device, which cannot be copied", name)
	}
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()
	if err := l.makeWay(name); err != nil {
		return err
	}
	f, err := l.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	hash := xxh3.New()
	hash.WriteString(name + "\x00")
	n, err := shell.Copy(l.ctx, io.MultiWriter(f, hash), r)
	if err := errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	l.bytes += n
	l.sums[name] = hash.Sum128()
	return l.root.Chtimes(name, time.Time{}, info.ModTime())
}

// makeWay prepares for a new file at name. Of two members with one name, the later counts.
func (l *loader) makeWay(name string) error {
	if _, again := l.sums[name]; again {
		return l.root.Remove(name)
	}
	return l.root.MkdirAll(path.Dir(name), 0o777)
}

func (l *loader) checkSpace(size int64) error {
	free, _, err := stage.Free(l.dir)
	if err == nil && uint64(size) > uint64(free) {
		err = fmt.Errorf("it needs at least %s, and %s has %s free; name a larger folder with --scratch",
			humanize.IBytes(uint64(l.bytes)+uint64(size)), filepath.Dir(l.dir), humanize.IBytes(uint64(l.bytes+free)))
	}
	return cmp.Or(err, l.fits(l.bytes+size))
}
