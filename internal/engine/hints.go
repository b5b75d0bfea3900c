package engine

import (
	"allpairs/internal/result/recommend"
	"allpairs/io/input"
	"allpairs/placement"
)

// Hints are how a built-in kernel tunes the engine. None of them changes a value.
type Hints struct {
	// Variant names the sub-folder for this kernel when a job has several: "k6".
	Variant string

	// Extensions are those of the files to take from a folder, in lower case
	// with the dot. Nil takes every file.
	Extensions []string

	// TileSize is the most rows and columns that a tile should have; each thread
	// then works on a block of its own. Zero asks for one block at a time, as
	// large as memory and the checkpoint interval allow, with all the threads.
	TileSize int

	// Local says that items name files on scratch, so that each host must
	// prepare its own.
	Local bool

	// CommandWords are the programs and arguments of a Local kernel's commands.
	CommandWords []string

	// Cost is how a pair's time grows with the sizes of its files.
	Cost placement.Cost

	// Expansion is about how many bytes of item one byte of decompressed input gives.
	Expansion float64

	// Speed is a guess at the bytes that one thread compares in a second,
	// counting both items of each pair. It sizes the first block; later ones
	// go by the measured speed.
	Speed float64

	// PairMemory and ItemMemory are the bytes that Compare needs for each pair
	// and each item of a block, all threads together, however little it is
	// offered. Blocks are cut so that these fill at most half of Block.Memory.
	PairMemory, ItemMemory int64

	// PrepareMemory and CompareMemory are the bytes with which one thread works at
	// full speed: on a file, and on a block of so many items. A kernel that sets
	// them leaves more of the budget to items, and must still work with less.
	PrepareMemory func(input.File) int64
	CompareMemory func(items int) int64

	// LargestItem bounds the item of a file of any size, of the kind that Describe
	// gave. It also says that Prepare takes the first part of a file as a whole one.
	LargestItem func(kind string) float64

	// Similarity turns a value into a similarity, if the kernel has such a form.
	Similarity func(value float64) float64

	// Accepts, if it is set, reports whether Prepare takes a file with these Facts. One
	// that an earlier job saved, and that it does not take, is prepared again, and so found bad.
	Accepts func(records, residues int64) bool

	// NoValue says why some pairs may have no value, and what to do, to follow a colon.
	NoValue string

	// Recommend, if it is set, names a method that would suit a finished job better, or returns "".
	Recommend func(median Facts, pairs recommend.Pairs) string

	// TenDecimals says that values are exact only to an absolute error, so that
	// text never needs an exponent to show a tiny one.
	TenDecimals bool

	// InstructionSet names the code path in use, for the run record.
	InstructionSet string

	// Sampling is set if the values are estimates. A replicate has none.
	Sampling *Sampling

	// AutoK is set if k is yet to be chosen from the inputs. The kernel then
	// stands in for the one that AutoK.With returns.
	AutoK *AutoK
}

// AutoK is what package autok needs of a kernel.
type AutoK struct {
	// Measure finds the same Facts in a file as the kernel, with less work.
	Measure *Kernel

	// Suggest returns the k for a job with this Median, and a clause if an option has forced it.
	Suggest func(median Facts) (k int, limit string, err error)

	With func(k int) (*Kernel, error)
}

// Sampling describes a kernel that keeps only a part of each file.
type Sampling struct {
	Rate          int     // it keeps one part in so many
	LeastResidues int64   // a file with fewer Facts.Residues is too small to sample
	Exact         *Kernel // gives the values that it estimates
}

// Facts are what Prepare found out about one file. They are saved with the results.
type Facts struct {
	// Kind must be the same for all files of a job: "protein", "DNA", "a vector of 12 numbers".
	Kind string

	// Records, Residues and Ambiguous count what a sequence file holds.
	Records, Residues, Ambiguous int64

	// Self is the file's value against itself. With HasSelf it replaces Spec.Diagonal.
	Self    float64
	HasSelf bool
}
