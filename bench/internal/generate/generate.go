// Package generate adds the reading of given ancestors to package evolve, which
// imports no reader so that the readers' own tests can use it.
package generate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unicode"

	"allpairs/bench/internal/job"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/sys/exit"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// Options describe a set of related sequence files.
type Options struct {
	Count      int
	Size       int64   // the mean number of residues or bases in a file
	Spread     float64 // the standard deviation of the sizes' logarithms
	Divergence float64 // the fraction of sites redrawn on each branch
	Seed       uint64
	DNA        bool
	Genes      bool // write each proteome as a chromosome that encodes it

	// Ancestors are FASTA files or folders. If there are any, they take the
	// place of a random ancestor, and determine Size, Spread and DNA.
	Ancestors []string
}

// Write makes the files and their true tree in dir, which must be empty or absent.
func (g Options) Write(ctx context.Context, dir string, log io.Writer) error {
	set := evolve.Set{Count: g.Count, Size: g.Size, Spread: g.Spread, Divergence: g.Divergence, Seed: g.Seed, DNA: g.DNA, Genes: g.Genes}
	if len(g.Ancestors) > 0 {
		var err error
		if set.Ancestors, set.DNA, err = readAncestors(g.Ancestors); err != nil {
			return exit.Refuse(err)
		}
	}
	if err := set.Write(ctx, dir); err != nil {
		return err
	}
	unit := "residues or bases"
	if g.Genes {
		unit = "encoded residues"
	}
	fmt.Fprintf(log, "wrote %d files, with %d %s in all, and %s in %s\n", set.Count, set.Residues(), unit, evolve.TreeFile, dir)
	return nil
}

func readAncestors(paths []string) (ancestors []evolve.Ancestor, dna bool, err error) {
	files, err := job.Find(input.Request{Paths: paths, Extensions: fasta.Extensions()})
	if err != nil {
		return nil, false, err
	}
	for i, file := range files {
		records, err := readRecords(file.Path)
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", file.Path, err)
		}
		if i == 0 {
			dna = isDNA(records)
		} else if dna != isDNA(records) {
			return nil, false, fmt.Errorf("%s and %s: the ancestors must be all protein or all DNA", files[0].Path, file.Path)
		}
		ancestors = append(ancestors, evolve.Ancestor{Label: file.Label, Records: records})
	}
	return ancestors, dna, nil
}

func readRecords(path string) ([][]byte, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var records [][]byte
	var record []byte
	for reader := fasta.NewReader(file); ; {
		sequence, more, err := reader.Next()
		switch {
		case err == io.EOF && len(records) == 0:
			return nil, errors.New("it holds no sequence")
		case err == io.EOF:
			return records, nil
		case err != nil:
			return nil, err
		}
		for _, c := range sequence {
			if unicode.IsLetter(rune(c)) { // not a gap or a stop
				record = append(record, byte(unicode.ToUpper(rune(c))))
			}
		}
		if !more && len(record) > 0 {
			records, record = append(records, record), nil
		}
	}
}

// isDNA says whether nine characters in ten are nucleotide codes.
func isDNA(records [][]byte) bool {
	bases, all := 0, 0
	for _, record := range records {
		all += len(record)
		for _, c := range record {
			switch c {
			case 'A', 'C', 'G', 'T', 'U', 'N':
				bases++
			}
		}
	}
	return bases*10 >= all*9
}
