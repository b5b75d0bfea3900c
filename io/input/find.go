package input

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"allpairs/internal/sys/plaintext"
)

// A Request says where the inputs are.
type Request struct {
	Paths []string // files and folders

	// List is a file with a path, or a path, a tab and a label, on each line;
	// "-" is standard input. Its files come after those of Paths.
	List string

	// ListDir, if set, makes List a CVTree 3 list: a name and perhaps a label on
	// each line, where names are relative to ListDir and may lack their extension.
	ListDir string

	// Extensions, such as ".faa", pick the files in folders. A compression suffix
	// may follow them. Nil picks every file.
	Extensions []string

	// OtherExtensions are those of files that can be read, but that folders give
	// only if Only asks for them. Labels leave them out.
	OtherExtensions []string

	// Only holds the values of --extension, such as "faa,pep". If there are any,
	// they pick the files in folders instead of Extensions.
	Only []string

	// Omit holds the values of --exclude: shell patterns for files and folders to
	// leave out, even if they are named or listed.
	Omit []string

	// Download lets List hold URLs and remote names: any entry with a colon before its first slash.
	Download bool

	// Exclude is the output folder, which is never searched.
	Exclude string
}

// A Problem is a path that gave no input, and that --skip-bad may drop.
type Problem struct{ Path, Cause string }

// A Listing holds what was found, in the order asked for.
type Listing struct {
	Files    []File
	Problems []Problem
	Warnings []string
}

// Find lists the inputs. An error means that the request itself is at fault.
func Find(r Request) (Listing, error) {
	if len(r.Paths) == 0 && r.List == "" {
		return Listing{}, errors.New("no inputs: name files or folders, or give --list FILE")
	}
	workDir, err := os.Getwd()
	if err != nil {
		return Listing{}, fmt.Errorf("the current folder: %w", err)
	}
	choice, err := newChoice(r)
	if err != nil {
		return Listing{}, err
	}
	f := &finder{Request: r, choice: choice, workDir: workDir, seen: map[fileID]string{}, seenURLs: map[string]bool{}}
	f.output, _ = os.Stat(r.Exclude)
	for _, path := range r.Paths {
		if err := f.add(path, ""); err != nil {
			return Listing{}, err
		}
	}
	if r.List != "" {
		if err := f.addList(); err != nil {
			return Listing{}, fmt.Errorf("list %s: %w", r.List, err)
		}
	}
	if err := f.label(); err != nil {
		return Listing{}, err
	}
	if f.warnings > maxWarnings {
		f.Warnings = append(f.Warnings, fmt.Sprintf("and %d more warnings about the inputs", f.warnings-maxWarnings))
	}
	f.warnOfCompanions()
	f.warnOfLeftOut()
	return f.Listing, nil
}

const maxWarnings = 20

type finder struct {
	Request
	Listing
	choice
	workDir  string
	output   fs.FileInfo       // nil if there is none yet
	seen     map[fileID]string // the path by which each file or folder was first reached
	seenURLs map[string]bool
	matches  int // counts files and problems, and those that were duplicates or excluded
	warnings int
}

// A fileID is the same for all paths that lead to one name in one folder.
// Hard links differ: tools that save space make them of distinct samples.
type fileID struct {
	device, inode uint64
	hardLink      string
}

// absolute follows ".." as the system does. After a symbolic link, in the path
// or in $PWD, filepath.Abs would arrive at some other file.
func (f *finder) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = f.workDir + "/" + path
	}
	if i := strings.LastIndex(path+"/", "/../"); i >= 0 {
		dir, err := filepath.EvalSymlinks(path[:i+3])
		if err != nil {
			return path
		}
		path = dir + path[i+3:]
	}
	return filepath.Clean(path)
}

// add takes a path that the user named: a file of any extension, or a folder.
func (f *finder) add(path, label string) error {
	if path == "" {
		return errors.New("an input path is empty; is a shell variable unset?")
	}
	if path = f.absolute(path); f.excludes(path) {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		f.problem(path, cause(path, err))
	case !info.IsDir():
		f.addFile(path, label, info)
	case label != "":
		return fmt.Errorf("%s is a folder, so it cannot take the label %q; list its files", path, label)
	case os.SameFile(info, f.output):
		return fmt.Errorf("%s is both an input and the output folder; give the output a folder of its own", path)
	default:
		before := f.matches
		clear(f.readable)
		if f.search(path, info); f.matches == before {
			f.problem(path, f.nothingFound())
		}
	}
	return nil
}

func (f *finder) nothingFound() string {
	if f.wanted == nil {
		return "the folder has no files"
	}
	if len(f.readable) > 0 && len(f.Only) == 0 {
		extensions := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(f.readable)), ","), ".", "")
		return "the folder has no FASTA files; to take its other sequence files, add --extension " + extensions
	}
	return "the folder has no files ending in " + strings.Join(f.wanted, ", ") + " (compressed or not); choose others with --extension"
}

func (f *finder) addFile(path, label string, info fs.FileInfo) {
	if !info.Mode().IsRegular() {
		f.problem(path, "it is a pipe or device, not a regular file; save its contents to a file")
		return
	}
	f.matches++
	if f.firstVisit(path, info) {
		stat := info.Sys().(*syscall.Stat_t)
		f.Files = append(f.Files, File{
			Path: path, Label: label, Size: info.Size(),
			ModTime: info.ModTime().UnixNano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino,
		})
	}
}

func (f *finder) search(dir string, info fs.FileInfo) {
	if !f.firstVisit(dir, info) {
		f.matches++
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.problem(dir, cause(dir, err))
		return
	}
	for _, entry := range entries {
		path, wanted := filepath.Join(dir, entry.Name()), f.wants(entry.Name())
		if hidden(entry.Name()) || f.excludes(path) {
			continue
		}
		if entry.Type().IsRegular() && !wanted {
			f.passOver(path)
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil && (wanted || entry.IsDir()):
			f.problem(path, cause(path, err))
		case err != nil: // perhaps a link to a folder of inputs that is not mounted
			f.warn("%s was skipped: %s", path, cause(path, err))
		case os.SameFile(info, f.output):
		case info.IsDir() && !entry.IsDir() && leadsUp(path):
			f.warn("%s was skipped, as a link to a folder that holds it", path)
		case info.IsDir() && isOutput(path):
			f.warn("%s was skipped, as the output of another job; name it to use its files", path)
		case info.IsDir():
			f.search(path, info)
		case wanted:
			f.addFile(path, "", info)
		default:
			f.passOver(path)
		}
	}
}

// leadsUp reports whether a link points to a folder that contains it, which would widen the search.
func leadsUp(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	dir, _ := filepath.EvalSymlinks(filepath.Dir(link))
	return err == nil && (target == "/" || strings.HasPrefix(dir+"/", target+"/"))
}

// isOutput recognises the output folder of a job, finished or not, by what we keep there.
func isOutput(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(dir + "/" + name)
		return err == nil
	}
	return has("settings.json") && (has("run.json") || has("journal"))
}

// hidden includes what macOS and Windows leave in folders and archives.
func hidden(name string) bool {
	return name[0] == '.' || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini" ||
		name == "lost+found" || strings.HasSuffix(name, ":Zone.Identifier")
}

// firstVisit returns false, and warns, for a file or folder seen before. That also ends a loop of links.
func (f *finder) firstVisit(path string, info fs.FileInfo) bool {
	stat := info.Sys().(*syscall.Stat_t)
	id := fileID{device: stat.Dev, inode: stat.Ino}
	if stat.Nlink > 1 && !info.IsDir() {
		id.hardLink = path
		if target, err := filepath.EvalSymlinks(path); err == nil {
			id.hardLink = target
		}
	}
	switch first, again := f.seen[id]; {
	case !again:
		f.seen[id] = path
		return true
	case first == path:
		f.warn("%s was given twice, and counts once", path)
	default:
		f.warn("%s is the same as %s, which was thus given twice, and counts once", path, first)
	}
	return false
}

func (f *finder) problem(path, cause string) {
	f.matches++
	f.Problems = append(f.Problems, Problem{path, cause})
}

func (f *finder) warn(format string, args ...any) {
	if f.warnings++; f.warnings <= maxWarnings {
		f.advise(format, args...)
	}
}

// advise is for a warning about the inputs as a whole, which those about single files must not push out.
func (f *finder) advise(format string, args ...any) {
	f.Warnings = append(f.Warnings, plaintext.Encode(fmt.Sprintf(format, args...)))
}

// cause says why path could not be looked at, without repeating it.
func cause(path string, err error) string {
	if target, notLink := os.Readlink(path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("it is a link to %q, which does not exist", target)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return err.Error()
}
