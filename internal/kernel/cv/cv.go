// Package cv is the kernel that compares sequence files by package cvtree.
package cv

import (
	"cmp"
	"context"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/inputs/genes"
	"allpairs/internal/sys/isa"
	"allpairs/placement"
	"allpairs/spmd"
)

// Options are the settings of a kernel.
type Options struct {
	cvtree.Options

	// Translate compares the proteins of the files that are DNA. GeneticCode is
	// then an NCBI number, or genes.Detect.
	Translate   bool
	GeneticCode int

	Replicates int // of a bootstrap or jackknife

	// AutoK leaves K to be chosen from the size of the inputs.
	AutoK bool
}

// A Kernel is an spmd.Kernel for one k-mer length.
type Kernel struct {
	given      Options
	method     *cvtree.Method
	set        isa.Set
	replicates []spmd.Kernel
	exact      *Kernel // the same without sampling, if this one samples
	measure    *Kernel // counts a file's residues, if k is yet to be chosen
}

// New returns a kernel.
func New(o Options) (*Kernel, error) {
	if o.AutoK {
		return newAuto(o)
	}
	if o.Translate {
		o.Alphabet = cvtree.Protein
	}
	method, err := cvtree.New(o.Options)
	if err = cmp.Or(err, genes.CheckCode(o.GeneticCode)); err != nil {
		return nil, err
	}
	set, err := isa.Choose()
	if err != nil {
		return nil, err
	}
	k := &Kernel{given: o, method: method, set: set}
	o.Replicates = 0
	if o.Sample > 1 && o.Resampling.Replicate == 0 {
		whole := o
		whole.Sample = 1
		if k.exact, err = New(whole); err != nil {
			return nil, err
		}
	}
	for i := range k.given.Replicates {
		o.Resampling.Replicate = i + 1
		replicate, err := New(o)
		if err != nil {
			return nil, err
		}
		k.replicates = append(k.replicates, replicate)
	}
	return k, nil
}

// Spec describes the kernel, as far as it can be before a file has been read.
func (k *Kernel) Spec() spmd.Spec {
	return spmd.Spec{Name: "cvtree", Settings: k.settings(k.options().Alphabet), Distance: true}
}

// SettingsFor returns the settings for files of the kind that Describe gave.
func (k *Kernel) SettingsFor(kind string) map[string]string {
	if kind == cvtree.DNA.String() && !k.given.Translate {
		return k.settings(cvtree.DNA)
	}
	return k.settings(cvtree.Protein)
}

func (k *Kernel) options() cvtree.Options { return k.method.Options(cvtree.Detect) }

// Replicates returns the kernels whose trees give support to this one's.
func (k *Kernel) Replicates() []spmd.Kernel { return k.replicates }

// Describe tells what Prepare found in a file.
func (k *Kernel) Describe(item spmd.Item) (engine.Facts, error) {
	f, err := cvtree.Describe(item)
	return engine.Facts{Kind: f.Alphabet.String(), Records: f.Records, Residues: f.Letters, Ambiguous: f.Ambiguous}, err
}

// Compare sets the distance of every pair of a block.
func (k *Kernel) Compare(ctx context.Context, b *spmd.Block) error {
	block := cvtree.Block{
		Memory: b.Memory / int64(b.Threads),
		Split:  b.Split,
		Set:    func(tile, row, col int, distance float64) { b.Tiles[tile].Set(row, col, distance) },
	}
	for i := range b.Items {
		block.Vectors = append(block.Vectors, &b.Items[i])
	}
	for _, t := range b.Tiles {
		block.Tiles = append(block.Tiles, placement.Tile{Rows: t.Rows, Cols: t.Cols, Triangle: t.Triangle})
	}
	return k.method.Compare(ctx, block)
}
