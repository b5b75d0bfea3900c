// Package index stores the vectors of a set of genomes, so that they are prepared
// only once. An index is a folder:
//
//	allpairs.index   the table of contents: the settings, and where each genome's vector is
//	NAME.vectors     a pack: the vectors that one rank wrote in one job, end to end
//	NAME.contents    the table of contents of one pack, until its job has finished
//
// A pack never changes once the table of contents names it, and that table is
// replaced in one step, so readers need no lock. Every line and every vector has
// a checksum. docs/stored-formats.md gives the format.
package index

import (
	"fmt"
	"os"
	"path/filepath"

	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
)

const contentsName = "allpairs.index"

// An Index is a table of contents.
type Index struct {
	Settings Settings
	Genomes  []Genome // in the order in which they were given
}

// A Genome is the file that a vector was made from, as it was then.
type Genome struct {
	Label string `json:"label"`
	Line  int    `json:"line,omitempty"` // where it starts, if it was one record of the file
	journal.File
	Vector Location `json:"vector"`
}

// Is reports whether a path is the folder of an index, finished or not.
func Is(path string) bool {
	_, err := os.Stat(filepath.Join(path, contentsName))
	return err == nil
}

// Open reads the table of contents, and refuses one that is damaged or unfinished.
func Open(dir string) (*Index, error) {
	x, lost, err := Salvage(dir)
	switch {
	case err != nil:
		return nil, err
	case lost:
		return nil, exit.Refuse(fmt.Errorf("the index %s %w, in %s; %s", dir, ErrDamaged, contentsName, repair))
	case x.Settings == nil:
		return nil, unfinished(dir)
	}
	return x, nil
}

// Salvage returns what is intact of the table of contents, and whether any genomes
// are lost from it. An index that was never finished has no settings.
func Salvage(dir string) (x *Index, lost bool, err error) {
	c, err := openContents(filepath.Join(dir, contentsName))
	if err != nil {
		return nil, false, err
	}
	defer c.Close()
	genomes, badLines, err := c.genomes()
	return &Index{c.Settings, genomes}, badLines > 0 || len(genomes) != c.Genomes, err
}

// ReadSettings is Open for the settings alone, and takes no longer for a large index.
func ReadSettings(dir string) (Settings, error) {
	c, err := openContents(filepath.Join(dir, contentsName))
	if err != nil {
		return nil, err
	}
	if c.Close(); c.Settings == nil {
		return nil, unfinished(dir)
	}
	return c.Settings, nil
}

// Labels returns those of the genomes.
func (x *Index) Labels() []string {
	labels := make([]string, len(x.Genomes))
	for i := range x.Genomes {
		labels[i] = x.Genomes[i].Label
	}
	return labels
}

func unfinished(dir string) error {
	return exit.Refuse(fmt.Errorf("the index %s is not finished; wait for allpairs index to end, or run it again", dir))
}

const repair = "copy the index again, or repair it by running allpairs index on the original files"
