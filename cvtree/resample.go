package cvtree

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"allpairs/cvtree/internal/count"
)

// Resampling draws each organism's records at random, or windows of them if it has few.
// The zero value does not.
// The draw depends on the seed, the replicate and the sequences, and nothing else.
type Resampling struct {
	// Bootstrap draws as many records as there are, with replacement.
	Bootstrap bool

	// Jackknife is the share of the records to keep, if it is not zero.
	Jackknife float64

	Seed uint64

	// Replicate counts from 1. Zero keeps every record, and only checks that
	// there are enough to draw from.
	Replicate int
}

// FewestRecords is what it takes to resample whole records. Replicates of a genome
// in a few pieces would differ by whole chromosomes or not at all, so its records
// are cut into windows, and those are drawn.
const FewestRecords = 10

// A window is a hundredth of the residues, but at most about the length of a gene.
const (
	windowsGoal                   = 100
	shortestWindow, longestWindow = 10, 1000
)

// Accepts reports whether an organism has enough to draw from.
func (r Resampling) Accepts(records, residues int64) bool {
	return !r.Bootstrap && r.Jackknife == 0 || records >= FewestRecords || residues >= FewestRecords*shortestWindow
}

func (r Resampling) check() error {
	if r.Bootstrap && r.Jackknife != 0 {
		return errors.New("choose either the bootstrap or the jackknife")
	}
	if !(r.Jackknife >= 0 && r.Jackknife < 1) {
		return fmt.Errorf("the jackknife keeps a share of the records between 0 and 1, not %v", r.Jackknife)
	}
	return nil
}

// draw returns the records that the replicate has.
func (r Resampling) draw(ctx context.Context, s *sequences, k int) (*io.SectionReader, error) {
	all, err := s.reader()
	if err != nil || !r.Bootstrap && r.Jackknife == 0 {
		return all, err
	}
	if !r.Accepts(s.records, s.counts[anyResidue]) {
		return nil, fmt.Errorf("too few records to resample, and too short to cut into windows: it needs %d records or %d residues", FewestRecords, FewestRecords*shortestWindow)
	}
	if r.Replicate == 0 {
		return all, nil
	}
	buf := make([]byte, min(all.Size(), 1<<16))
	records, hash, err := indexRecords(ctx, all, buf)
	if err != nil {
		return nil, err
	}
	if len(records) < FewestRecords {
		records = windows(records, min(max(s.counts[anyResidue]/windowsGoal, shortestWindow), longestWindow), int64(k))
	}
	s.sample = newSequences(s.space)
	for i, copies := range r.copies(len(records), hash) {
		for range copies {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			residues := io.NewSectionReader(all, records[i].start, records[i].end-records[i].start)
			if _, err := io.CopyBuffer(s.sample, residues, buf); err != nil {
				return nil, err
			}
			if _, err := s.sample.Write([]byte{count.EndOfRecord}); err != nil {
				return nil, err
			}
		}
	}
	return s.sample.reader()
}

// A stretch is a record or a window, without the count.EndOfRecord after it.
type stretch struct{ start, end int64 }

// windows cuts records so that each window has the next step k-mers. They overlap, so that none is lost.
func windows(records []stretch, step, k int64) (all []stretch) {
	for _, r := range records {
		for start := r.start; start == r.start || start+k <= r.end; start += step {
			all = append(all, stretch{start, min(start+step+k-1, r.end)})
		}
	}
	return all
}

// indexRecords finds the records, and hashes them without regard to case.
func indexRecords(ctx context.Context, all *io.SectionReader, buf []byte) (records []stretch, _ xxh3.Uint128, _ error) {
	start, hash := int64(0), xxh3.New()
	for at := int64(0); at < all.Size(); at += int64(len(buf)) {
		if err := ctx.Err(); err != nil {
			return nil, xxh3.Uint128{}, err
		}
		buf = buf[:min(int64(len(buf)), all.Size()-at)]
		if n, err := all.ReadAt(buf, at); n < len(buf) {
			return nil, xxh3.Uint128{}, err
		}
		hash.Write(bytes.ToUpper(buf))
		for i, b := range buf {
			if end := at + int64(i); b == count.EndOfRecord {
				records, start = append(records, stretch{start, end}), end+1
			}
		}
	}
	return records, hash.Sum128(), nil
}

// copies says how often each record is drawn. Checkpoints depend on it, so
// it uses only the generator's raw output, which its specification fixes.
func (r Resampling) copies(records int, hash xxh3.Uint128) []int32 {
	var seed [32]byte
	for i, part := range []uint64{r.Seed, uint64(r.Replicate), hash.Hi, hash.Lo} {
		binary.LittleEndian.PutUint64(seed[8*i:], part)
	}
	source := rand.NewChaCha8(seed)
	below := func(n int) int {
		hi, _ := bits.Mul64(source.Uint64(), uint64(n))
		return int(hi)
	}
	copies := make([]int32, records)
	if r.Bootstrap {
		for range records {
			copies[below(records)]++
		}
		return copies
	}
	wanted := max(1, min(int(math.Round(r.Jackknife*float64(records))), records-1))
	for i := range copies {
		if below(records-i) < wanted {
			copies[i], wanted = 1, wanted-1
		}
	}
	return copies
}
