// Package record defines run.json, the record of a finished job. Its field
// names are a promise: add to them, and never rename one.
package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"allpairs/internal/sys/outfile"
)

// FileName is the record's name in an output folder. It is written last.
const FileName = "run.json"

// Run is the record of one job.
type Run struct {
	Version string   `json:"version"`
	Command []string `json:"command"`
	Started string   `json:"started"` // RFC 3339

	// WallSeconds runs from the end of MPI's start-up to the writing of this record.
	WallSeconds float64 `json:"wall_seconds"`

	// Settings are those that change the values, the kernel's name among them.
	Settings map[string]string `json:"settings"`

	// Values is "distance", "similarity", or "value" when the kernel does not say.
	Values  string `json:"values"`
	Ordered bool   `json:"ordered"`

	// Estimate is set if the values come from a sample of the k-mers.
	Estimate *Estimate `json:"estimate,omitempty"`

	// Sparse is set if only the closest pairs were kept.
	Sparse *Sparse `json:"sparse,omitempty"`

	Transport      string `json:"transport"` // the MPI library's version, or "in-process"
	InstructionSet string `json:"instruction_set,omitempty"`
	Placement      string `json:"placement"`
	Exchange       bool   `json:"exchange"`         // whether prepared files went between hosts
	Slices         int    `json:"slices,omitempty"` // of the k-mer space, if it was divided among the hosts

	Inputs     []Input   `json:"inputs"`               // the matrix's rows, in order
	References []Input   `json:"references,omitempty"` // its columns, with --against
	Skipped    []Skipped `json:"skipped"`

	PairsComputed int64 `json:"pairs_computed"`
	PairsReused   int64 `json:"pairs_reused"`
	PairsFailed   int64 `json:"pairs_failed"`
	Replicates    int   `json:"replicates,omitempty"`

	Outputs []string `json:"outputs"` // file names in the output folder
	Notes   []string `json:"notes"`   // warnings, and what was left out
	Ranks   []Rank   `json:"ranks"`

	// Figure is set if the job was given metadata or a root.
	Figure *Figure `json:"figure,omitempty"`

	Balance
	Advice
}

// Input is one compared file or, with --per-record, one record.
type Input struct {
	Label     string `json:"label"`
	Path      string `json:"path"`
	Line      int    `json:"line,omitempty"` // where a record starts; Bytes and Hash are then its own
	Bytes     int64  `json:"bytes"`
	Hash      string `json:"xxh3"` // of the file as stored
	Records   int64  `json:"records,omitempty"`
	Letters   int64  `json:"letters,omitempty"`
	Ambiguous int64  `json:"ambiguous,omitempty"`
}

// Skipped is a file that --skip-bad left out.
type Skipped struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// Rank is what one rank did.
type Rank struct {
	Host    string `json:"host"`
	Threads int    `json:"threads"`
	Files   int    `json:"files"` // how many files its pairs name
	Pairs   int64  `json:"pairs"`

	// HostFiles is how many files the placement puts on its host.
	HostFiles int `json:"host_files"`

	// Held lists those files as half-open ranges of positions in Inputs, and then References.
	Held [][2]int `json:"held"`

	FilesRead     int   `json:"files_read"`
	BytesRead     int64 `json:"bytes_read"`     // from shared storage, fetches included
	BytesFetched  int64 `json:"bytes_fetched"`  // during the comparison, with --placement hadoop
	BytesPrepared int64 `json:"bytes_prepared"` // the size of what it prepared
	BytesSent     int64 `json:"bytes_sent"`     // prepared files, to other ranks
	BytesReceived int64 `json:"bytes_received"`
	PeakMemory    int64 `json:"peak_memory_bytes"` // resident, for the whole process

	// With slices: the share of the k-mer space that it summed, and the partial sums that it sent and received.
	KmerShare        float64 `json:"kmer_share,omitempty"`
	SumBytesSent     int64   `json:"sum_bytes_sent,omitempty"`
	SumBytesReceived int64   `json:"sum_bytes_received,omitempty"`

	Phases map[Phase]Timing `json:"phases"`
}

// A Phase is one kind of work. Phases overlap in time.
type Phase string

// The phases, in the order in which they begin.
const (
	Plan     Phase = "plan"     // listing, reading journals, placing
	Stage    Phase = "stage"    // copying from shared storage
	Prepare  Phase = "prepare"  // turning files into items
	Exchange Phase = "exchange" // moving items between ranks
	Fetch    Phase = "fetch"    // reading what the placement left elsewhere
	Compare  Phase = "compare"
	Gather   Phase = "gather" // collecting and writing the matrix
	Tree     Phase = "tree"   // rank 0 alone
	Report   Phase = "report" // rank 0 alone
)

// Phases lists the phases in order.
func Phases() []Phase {
	return []Phase{Plan, Stage, Prepare, Exchange, Fetch, Compare, Gather, Tree, Report}
}

// Timing is the time that a rank spent in one phase.
type Timing struct {
	Start float64 `json:"start"`        // when it first began, in seconds into the job
	End   float64 `json:"end"`          // when it last ended
	Wall  float64 `json:"wall_seconds"` // how long any thread was in it
	CPU   float64 `json:"cpu_seconds"`  // summed over threads
}

// Read returns the record in an output folder.
func Read(dir string) (*Run, error) { return ReadJSON[Run](filepath.Join(dir, FileName)) }

// Write puts the record in an output folder.
func (r *Run) Write(dir string) error { return WriteJSON(filepath.Join(dir, FileName), r) }

// ReadJSON reads a file that WriteJSON wrote.
func ReadJSON[T any](path string) (*T, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var v T
	if err := json.Unmarshal(text, &v); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &v, nil
}

// WriteJSON replaces a file in one step.
func WriteJSON[T any](path string, v *T) error {
	text, err := json.MarshalIndent(v, "", " ")
	if err != nil {
		return err
	}
	return outfile.WriteBytes(path, append(text, '\n'))
}
