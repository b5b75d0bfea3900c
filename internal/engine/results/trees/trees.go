// Package trees saves the tree of each bootstrap replicate beside the journals,
// so that a resumed job need not gather and join its distances again.
// docs/stored-formats.md describes the files.
package trees

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/sys/outfile"
	"allpairs/io/journal"
)

const (
	version   = 1
	subfolder = "journal"
	extension = ".tree"
)

// A Store holds the trees that an output folder has of one list of files.
type Store struct {
	dir    string
	inputs uint64 // the hash of their labels and contents, in order
}

// Open returns an output folder's store. All the files must have been read.
func Open(dir string, c catalog.Catalog) Store {
	hash := xxh3.New()
	for _, f := range c.Files {
		fmt.Fprintf(hash, "%s %s\n", f.Hash, f.Label)
	}
	return Store{filepath.Join(dir, subfolder), hash.Sum64()}
}

// Load returns a replicate's tree, unless it is missing, damaged, or of other files.
func (s Store) Load(replicate journal.Series) (newick string, ok bool) {
	text, _ := os.ReadFile(s.path(replicate))
	header, newick, _ := strings.Cut(string(text), "\n")
	return newick, header == s.header(replicate, newick)
}

// Save replaces a replicate's tree, and has it on disk when it returns.
func (s Store) Save(replicate journal.Series, newick string) error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	return outfile.WriteBytes(s.path(replicate), []byte(s.header(replicate, newick)+"\n"+newick))
}

func (s Store) path(replicate journal.Series) string {
	return filepath.Join(s.dir, fmt.Sprintf("%016x%s", replicate, extension))
}

// header is a Newick comment.
func (s Store) header(replicate journal.Series, newick string) string {
	return fmt.Sprintf("[allpairs replicate tree, version %d, series %016x, inputs %016x, xxh3 %016x]", version, replicate, s.inputs, xxh3.HashString(newick))
}

// List returns the paths of all the trees that an output folder has saved.
func List(dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, subfolder))
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), extension); ok && len(name) == 16 && strings.Trim(name, "0123456789abcdef") == "" {
			paths = append(paths, filepath.Join(dir, subfolder, e.Name()))
		}
	}
	return paths
}
