package spmd

import (
	"context"
	"io"

	"allpairs/internal/engine"
	"allpairs/io/input"
)

// A Kernel says what comparing two files means. Its methods are called from
// several goroutines at once, and start none of their own.
type Kernel interface {
	Spec() Spec

	// Prepare reads one file and writes what Compare needs of it to w. Those
	// bytes may be sent to other machines or kept on disk. An error marks the
	// file as bad input; Run adds its name.
	Prepare(ctx context.Context, in *Input, w io.Writer) error

	// Compare sets or fails every pair of every tile of b. A pair's value must
	// not depend on the rest of the block nor, unless the kernel is ordered, on
	// which item is the row. An error ends the job.
	Compare(ctx context.Context, b *Block) error
}

// Spec describes a kernel.
type Spec struct {
	Name string

	// Settings holds everything else that changes the values. Saved results
	// are reused only under the same name and settings.
	Settings map[string]string

	// Ordered says that comparing a with b differs from comparing b with a.
	Ordered bool

	// Distance says that the values are distances, so that a tree can be made.
	Distance bool

	// Diagonal is the value of a file against itself. NaN is "no value".
	Diagonal float64
}

// An Input is a file for Prepare to read.
type Input struct {
	Label string
	Path  string // a local copy under the original's base name, compressed if that was

	// Scratch is a local folder that lasts until the job ends. Other calls
	// share it, so use os.MkdirTemp or os.CreateTemp in it.
	Scratch string

	// Memory is about how many bytes this call may use.
	Memory int64
}

// Open returns the file's contents, decompressed.
func (in *Input) Open() (io.ReadCloser, error) { return input.Open(in.Path) }

// What follows are the methods that a built-in kernel may have as well.

type hinter interface {
	Hints() engine.Hints
}

// A describer tells what Prepare found. Only one rank asks for each file.
type describer interface {
	Describe(Item) (engine.Facts, error)
}

// A resolver has settings whose defaults depend on the kind of its files. Its
// answer replaces Spec.Settings, and must be the same whether a setting was
// given or left to default.
type resolver interface {
	SettingsFor(kind string) map[string]string
}

// A resampler makes the kernels whose trees give support to its own. Their
// settings tell them apart from it and from each other.
type resampler interface {
	Replicates() []Kernel
}
