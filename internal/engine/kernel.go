// Package engine describes a kernel as the stages of a job see it. The stages
// are in the folders below, and spmd.Run calls them in this order:
//
//	catalog    lists the inputs, and recognises those of earlier runs
//	results    reads and writes the journals, and gathers the matrix
//	plan       gives the missing pairs to the ranks
//	pipeline   stages, prepares, exchanges and compares, as schedule decides
//	tally      counts the saved pairs, and estimates the time left
//	output     writes the matrix, the tree, the report and run.json
//
// Every rank calls every stage, and most of those calls are collective. A rank
// that fails may simply return: the others' next collective call then fails
// too, and the first cause is reported.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"allpairs/io/journal"
)

// A Kernel is an spmd.Kernel with all its optional methods filled in.
type Kernel struct {
	Name              string
	Ordered, Distance bool
	Diagonal          float64
	Hints

	// ByName says that a file's name may matter to the kernel, so that a
	// renamed file cannot keep its results.
	ByName bool

	// Replicates are the kernels whose trees give support to this one's.
	// Replicate numbers them from 1, and is 0 in any other kernel.
	Replicates []*Kernel
	Replicate  int

	// OwnSettings returns Spec.Settings, for files of one kind.
	OwnSettings func(kind string) map[string]string

	Prepare  func(context.Context, *Input, io.Writer) error
	Describe func(Item) (Facts, error)
	Compare  func(context.Context, *Block) error

	// Slicer is nil if the kernel compares only whole items.
	Slicer Slicer

	// NoValues is nil unless the kernel is from CountingNoValues.
	NoValues *atomic.Int64
}

// An Input is an spmd.Input.
type Input struct {
	Label, Path, Scratch string
	Memory               int64
}

// ErrHost, wrapped in an error from Prepare, says that the file is not at fault
// and must not be skipped.
var ErrHost = errors.New("the file may be good")

// KindSetting is the setting that holds the kind of a job's files.
const KindSetting = "input"

// Settings returns all that the values depend on, for files of one kind.
func (k *Kernel) Settings(kind string) map[string]string {
	all := map[string]string{"kernel": k.Name}
	if k.Ordered {
		all["ordered"] = "true"
	}
	if kind != "" {
		all[KindSetting] = kind
	}
	maps.Copy(all, k.OwnSettings(kind))
	return all
}

// Series is a hash of the settings. Journals hold it, so it must never change.
func (k *Kernel) Series(kind string) journal.Series {
	text := fmt.Appendf(nil, "%+q %t %+q\n", k.Name, k.Ordered, kind)
	own := k.OwnSettings(kind)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		text = fmt.Appendf(text, "%+q %+q\n", name, own[name])
	}
	return journal.Series(xxh3.Hash(text))
}
