// Package cvtree turns sequences into composition vectors and compares them,
// by the method of Qi, Wang and Hao (J Mol Evol 58, 2004).
//
// A k-mer is a first residue, a core, and a last residue: the core is the inner
// (k-2)-mer. The residues of DNA are its bases. A core expects each k-mer whose
// first residue has been seen before it, and whose last has been seen after it.
//
// The package opens no files and starts no goroutines. A vector's bytes depend
// only on the sequences and the Method, and a distance's bits only on its two
// vectors: not on memory, threads, the other pairs or the instruction set.
//
// This package is exported for allpairs's own use, and keeps working; package
// spmd is the supported API.
package cvtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/sets"
	"allpairs/cvtree/internal/simd"
	"allpairs/internal/sys/isa"
)

// Options choose a Method. The zero value is the usual one.
type Options struct {
	K        int // the length of a k-mer; zero is the usual one for the metric and the alphabet
	Alphabet Alphabet
	Metric   Metric

	// Compat follows CVTree 3: one strand of DNA, and other residues read as standard ones.
	Compat bool

	// Groups lists residues that count as one, such as "AG,CT".
	Groups string

	// Sample, if it is above 1, keeps a fixed pseudo-random 1/Sample of the k-mers.
	// The components that are kept are exact, and a distance is an estimate. It is at most 4096.
	Sample int

	Resampling Resampling
}

// A Method makes vectors and compares them. It is safe for concurrent use.
type Method struct {
	options  Options
	unit     simd.Unit
	variants [DNA + 1]variant
}

// A variant is a method as it applies to one alphabet.
type variant struct {
	options Options
	recipe  count.Recipe
	err     error // the options do not suit the alphabet
}

// New checks the options. Those that suit only one alphabet are checked again
// by Build, once a file's alphabet is known.
func New(o Options) (*Method, error) {
	set, err := isa.Choose()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(o.Resampling.check(), checkSample(o.Sample)); err != nil {
		return nil, err
	}
	m := &Method{options: o, unit: simd.Unit(set)}
	for _, a := range []Alphabet{Protein, DNA} {
		m.variants[a] = newVariant(o, a, m.unit)
	}
	protein, dna := m.variants[Protein].err, m.variants[DNA].err
	switch {
	case o.Alphabet != Detect:
		err = m.variants[o.Alphabet].err
	case protein != nil && dna != nil && protein.Error() != dna.Error():
		err = fmt.Errorf("%w; and %w", protein, dna)
	case dna != nil:
		err = protein
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func newVariant(o Options, a Alphabet, unit simd.Unit) variant {
	c := a.conventions()
	o.Alphabet, o.K = a, cmp.Or(o.K, o.Metric.defaultK(a))
	if o.K < shortestK || o.K > c.longestK {
		return variant{options: o, err: fmt.Errorf("k is %d, but for %s it must be from %d to %d", o.K, a, shortestK, c.longestK)}
	}
	groups, err := a.groups(o.Groups)
	if err = cmp.Or(err, checkSetOptions(o)); err != nil {
		return variant{options: o, err: err}
	}
	r := count.Recipe{K: o.K, Size: len(groups), Strands: a.strands(groups, o.Compat), Sample: o.Sample, Unit: unit}
	if err := checkSampledCores(r, a); err != nil {
		return variant{options: o, err: err}
	}
	r.Values, _ = o.Metric.needs()
	if !o.Compat {
		r.Gaps = "-."
	}
	o.Groups = strings.Join(slices.DeleteFunc(groups, func(g string) bool { return len(g) == 1 }), ",")
	return variant{o, r, nil}
}

// Options returns the options as they apply to an alphabet, with defaults
// filled in and the groups in a standard spelling. For Detect they are as given.
func (m *Method) Options(a Alphabet) Options {
	if a == Detect {
		return m.options
	}
	return m.variants[a].options
}

// Records gives an organism's sequences in pieces. More says that the record
// continues in the next piece. The error after the last piece is io.EOF.
type Records interface {
	Next() (residues []byte, more bool, err error)
}

// A Workspace is what Build may use.
type Workspace struct {
	// Memory is about how many bytes. With less, Build takes more passes.
	Memory int64

	// Spill makes room for residues that do not fit in memory. The caller
	// disposes of it after Build. If Spill is nil, they are kept in memory.
	Spill func() (SpillFile, error)
}

// A SpillFile is written once, in order, and then read.
type SpillFile interface {
	io.Writer
	io.ReaderAt
}

// Build writes the vector of one organism to w.
func (m *Method) Build(ctx context.Context, w io.Writer, records Records, space Workspace) error {
	seqs := newSequences(space)
	defer seqs.release()
	if err := seqs.load(ctx, records); err != nil {
		return err
	}
	if t, ok := records.(Translator); ok {
		if err := seqs.translate(ctx, t); err != nil {
			return err
		}
	}
	a, err := seqs.alphabet(m.options.Alphabet)
	if err != nil {
		return err
	}
	v := &m.variants[a]
	if v.err != nil {
		return v.err
	}
	recipe := v.recipe
	recipe.Source = seqs.describe(a)
	residues, err := m.options.Resampling.draw(ctx, seqs, recipe.K)
	if err != nil {
		return err
	}
	if m.UsesSets(a) {
		err = buildSet(ctx, w, residues, v.options, recipe, space.Memory-seqs.held())
	} else {
		err = buildVector(ctx, w, residues, recipe, space.Memory-seqs.held())
	}
	switch {
	case errors.Is(err, count.ErrNoKmers):
		return cmp.Or(seqs.nothingKnown(),
			fmt.Errorf("no %s k-mer of length %d: every record, or every stretch of standard residues, is shorter; try a smaller k", a, recipe.K))
	case errors.As(err, new(emptyError)):
		return cmp.Or(seqs.nothingKnown(), err)
	}
	return err
}

// An emptyError says why a text that has k-mers gives nothing to compare.
type emptyError struct{ error }

func buildVector(ctx context.Context, w io.Writer, text *io.SectionReader, r count.Recipe, memory int64) error {
	summary, err := count.Build(ctx, w, text, r, memory)
	switch {
	case err != nil || !isZero(&summary):
		return err
	case r.Sample > 1:
		return emptyError{unusableSample(r, &summary)}
	}
	return emptyError{fmt.Errorf("its vector is all zero: each k-mer of length %d is exactly as common as the shorter k-mers predict; try another k", r.K)}
}

// isZero allows for rounding: a component that should be zero is the sum of
// Shift and a product of the same size.
func isZero(s *format.Summary) bool {
	noise := 1e-15 * s.Shift
	return s.Squares <= noise*noise*float64(s.Kmers)
}

// Storage holds what Build wrote. Slice returns n bytes from offset off, on an
// 8-byte boundary if off is one; if it must copy them, it uses and grows *buf.
type Storage interface {
	Size() int64
	Slice(off int64, n int, buf *[]byte) ([]byte, error)
}

// Facts describe the sequences that a vector was made from.
type Facts struct {
	Alphabet         Alphabet
	Records, Letters int64
	Ambiguous        int64 // residues that are not of the alphabet
}

// Describe reads a vector's facts.
func Describe(vector Storage) (Facts, error) {
	var source format.Source
	if set, err := sets.Open(vector); err == nil {
		source = set.Source
	} else if v, err := format.Open(vector); err == nil {
		source = v.Source
	} else {
		return Facts{}, err
	}
	return Facts{Alphabet(source.Alphabet), source.Records, source.Residues, source.Ambiguous}, nil
}
