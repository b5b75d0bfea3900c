package spmd

import (
	"context"
	"io"

	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// A Kernel says what comparing two files means. Its methods are called from
// several goroutines at once, and start none of their own.
type Kernel interface {
	Spec() Spec

	// Prepare reads one file and writes what Compare needs of it to w. Those
	// bytes may be sent to other machines or kept on disk. An error marks the
	// file as bad input, unless it is a [MachineError]; Run adds the file's name.
	Prepare(ctx context.Context, in *Input, w io.Writer) error

	// Compare sets or fails every pair of every tile of b. A pair's value must
	// not depend on the rest of the block nor, unless the kernel is ordered, on
	// which item is the row. An error ends the job.
	Compare(ctx context.Context, b *Block) error
}

// A LargeBlocker is a Kernel that chooses the size of its blocks.
//
// Other kernels get blocks of at most 64 by 64 items, one for each thread. If
// LargeBlocks returns true, a rank compares one block at a time, as large as its
// memory and the checkpoint interval allow, and Compare spreads that over the
// rank's threads with [Block.Split]. The first block is one pair, to measure the speed.
type LargeBlocker interface {
	LargeBlocks() bool
}

// MachineError marks an error from Prepare as the fault of the machine, such as
// a full scratch disk, and not of the file. The job then ends with status 1, and
// Options.SkipBad does not drop the file. It returns nil for nil.
func MachineError(err error) error { return exit.With(exit.Failed, err) }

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
