package folder

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"
)

// A Program says what a command's text meant when it ran. The same text runs
// another script in another working folder, and their results must not mix.
type Program struct {
	Dir   string            `json:"folder"`
	Files map[string]string `json:"files,omitempty"` // the hashes of the files that it names
}

// FindProgram looks up those of a command's words that name files.
func FindProgram(words []string) *Program {
	const mostHashed = 64 << 20 // more than any script, and quick for a database
	p := &Program{Files: map[string]string{}}
	p.Dir, _ = os.Getwd()
	for _, word := range words {
		if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(word); err == nil {
			hash := xxh3.New()
			io.CopyN(hash, file, mostHashed)
			file.Close()
			p.Files[word] = fmt.Sprintf("%016x", hash.Sum64())
		}
	}
	return p
}

// checkProgram refuses to add to the folder's results with another folder's
// program. It only warns of an edit, which may be the fix for pairs that failed.
func (f *Folder) checkProgram(now *Program) error {
	was := f.saved.Program
	f.program = now
	if now == nil || f.Discard || f.saved.Settings == nil {
		return nil
	}
	warn := func(format string, args ...any) {
		f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...)+"; add --overwrite if the saved results came from another program")
	}
	if was == nil {
		if slices.ContainsFunc(slices.Collect(maps.Keys(now.Files)), isRelative) {
			warn("%s does not record in which folder its command ran, and it now runs in %s", f.Dir, now.Dir)
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(was.Files)) {
		switch hash, found := now.Files[name]; {
		case !found:
			f.program = was // so that the file is still known when it is back
		case hash == was.Files[name]:
		case isRelative(name) && was.Dir != now.Dir:
			return fmt.Errorf("%s holds results from the %s in %s, and the one in %s differs\nRun the job from there, choose another folder with -o, or add --overwrite to discard them",
				f.Dir, name, was.Dir, now.Dir)
		default:
			warn("%s has changed since it gave the results in %s", name, f.Dir)
		}
	}
	// A command may also depend on its folder in ways that its words do not show.
	if was.Dir != now.Dir {
		warn("the command behind %s ran in %s, and now runs in %s", f.Dir, was.Dir, now.Dir)
	}
	return nil
}

func isRelative(path string) bool { return !filepath.IsAbs(path) }
