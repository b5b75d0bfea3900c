// Package evolve writes FASTA files that descend from an ancestor along a
// known tree, for benchmarks and tests.
//
// The same Set gives the same bytes on any number of threads. A file is a
// stream, by passing the ancestor through each branch above it, so memory
// does not grow with the size of a file and files are made side by side.
package evolve

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"allpairs/internal/sys/exit"
)

// TreeFile is the name of the true tree, which is written last.
const TreeFile = "true-tree.nwk"

// The limits of a Set.
const (
	maxCount  = 1_000_000
	maxSize   = 100_000_000_000
	maxSpread = 3
	minSize   = 30 // longer than any k-mer
)

// A Set describes the files to make.
type Set struct {
	Count      int
	Seed       uint64
	Divergence float64 // the share of residues drawn afresh on each branch
	DNA        bool
	Genes      bool // evolve proteins, and write them as the genes of a chromosome

	// The files descend either from Ancestors, in equal shares, or from a
	// random ancestor of which each keeps Size residues on average.
	Ancestors []Ancestor
	Size      int64
	Spread    float64 // the standard deviation of the sizes' logarithms
}

// An Ancestor is a given sequence file.
type Ancestor struct {
	Label   string
	Records [][]byte
}

// check refuses a set that cannot be made.
func (s Set) check() error {
	var err error
	switch {
	case s.Count < max(1, len(s.Ancestors)) || s.Count > maxCount:
		err = fmt.Errorf("the count must be from %d to %d", max(1, len(s.Ancestors)), maxCount)
	case !(s.Divergence >= 0 && s.Divergence <= 1):
		err = errors.New("the divergence is a share of the residues, from 0 to 1: write 6% as 0.06")
	case !(s.Spread >= 0 && s.Spread <= maxSpread):
		err = fmt.Errorf("the spread must be from 0 to %d", maxSpread)
	case s.Genes && s.DNA:
		err = errors.New("genes are made from proteins, not from DNA")
	case len(s.Ancestors) == 0 && (s.Size < minSize || s.Size > maxSize):
		err = fmt.Errorf("the size must be from %d to %d residues", minSize, maxSize)
	}
	return exit.Refuse(err)
}

// Residues returns how many residues the files hold together.
func (s Set) Residues() (total int64) {
	for i := range s.Count {
		if len(s.Ancestors) == 0 {
			total += s.size(i)
			continue
		}
		for _, record := range s.Ancestors[s.familyOf(i)].Records {
			total += int64(len(record))
		}
	}
	return total
}

// Write makes the files in dir, which must be empty or absent. If it fails, it
// removes what it made.
func (s Set) Write(ctx context.Context, dir string) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := s.claim(dir); err != nil {
		return exit.Refuse(err)
	}
	// Files appear under their own names only when all of them are whole.
	pending, err := os.MkdirTemp(dir, ".generating-")
	if err != nil {
		return exit.Refuse(err)
	}
	defer os.RemoveAll(pending)
	if err := s.writeAll(ctx, pending); err != nil {
		return err
	}
	for i := range s.Count {
		if err := os.Rename(filepath.Join(pending, s.fileName(i)), filepath.Join(dir, s.fileName(i))); err != nil {
			return err
		}
	}
	return os.Rename(filepath.Join(pending, TreeFile), filepath.Join(dir, TreeFile))
}

// claim makes sure that dir is an empty folder with room for the set.
func (s Set) claim(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty (it holds %s); name a new folder", dir, entries[0].Name())
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return err
	}
	need := uint64(s.Residues())
	if s.Genes {
		need *= 3
	}
	if free := disk.Bavail * uint64(disk.Bsize); disk.Blocks > 0 && need > free {
		return fmt.Errorf("the files need over %s of space, and %s has %s", humanize.IBytes(need), dir, humanize.IBytes(free))
	}
	return nil
}

func (s Set) writeAll(ctx context.Context, dir string) error {
	residues := s.alphabet()
	workers := runtime.GOMAXPROCS(0)
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			w := bufio.NewWriterSize(nil, 1<<18)
			for i := worker; i < s.Count; i += workers {
				if err := s.writeFile(ctx, dir, i, residues, w); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, TreeFile), []byte(s.newick()), 0o666)
}

// A recordWriter takes the records of one file, in pieces.
type recordWriter interface {
	write(piece []byte, startsRecord bool) error
	finish() error
}

func (s Set) writeFile(ctx context.Context, dir string, i int, residues *alphabet, w *bufio.Writer) error {
	file, err := os.Create(filepath.Join(dir, s.fileName(i)))
	if err != nil {
		return err
	}
	defer file.Close()
	w.Reset(file)
	fasta := &fastaWriter{w: w, name: s.serial(i)}
	var out recordWriter = fasta
	if s.Genes {
		out = newGeneWriter(fasta, s.random(forGenes, uint64(i)))
	}
	branches := s.lineage(i, residues)
	for piece, startsRecord := range s.ancestor(i, residues) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, b := range branches {
			b.mutate(piece)
		}
		if err := out.write(piece, startsRecord); err != nil {
			return err
		}
	}
	if err := out.finish(); err != nil {
		return err
	}
	return file.Close()
}

// size is the number of residues in file i, log-normal with mean s.Size.
func (s Set) size(i int) int64 {
	z := s.random(forSize, uint64(i)).NormFloat64()
	return max(minSize, int64(math.Round(float64(s.Size)*math.Exp(s.Spread*(z-s.Spread/2)))))
}

// serial names file i so that names sort in the order of the tree's leaves.
func (s Set) serial(i int) string {
	return fmt.Sprintf("s%0*d", len(strconv.Itoa(s.Count)), i+1)
}

func (s Set) label(i int) string {
	if len(s.Ancestors) == 0 {
		return s.serial(i)
	}
	return s.serial(i) + "_" + plainName(s.Ancestors[s.familyOf(i)].Label)
}

func (s Set) fileName(i int) string {
	if s.DNA || s.Genes {
		return s.label(i) + ".fna"
	}
	return s.label(i) + ".faa"
}
