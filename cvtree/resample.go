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

// Resampling draws each organism's records at random. The zero value does not.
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

// FewestRecords is what resampling needs. Replicates of a genome in a few pieces
// would differ by whole chromosomes or not at all, and their support mean nothing.
const FewestRecords = 10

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
func (r Resampling) draw(ctx context.Context, s *sequences) (*io.SectionReader, error) {
	all, err := s.reader()
	if err != nil || !r.Bootstrap && r.Jackknife == 0 {
		return all, err
	}
	if s.records < FewestRecords {
		return nil, fmt.Errorf("too few records to resample: it has %d, and needs %d or more; give proteins or genes, not whole chromosomes", s.records, FewestRecords)
	}
	if r.Replicate == 0 {
		return all, nil
	}
	buf := make([]byte, min(all.Size(), 1<<16))
	starts, hash, err := indexRecords(ctx, all, buf)
	if err != nil {
		return nil, err
	}
	s.sample = newSequences(s.space)
	for record, copies := range r.copies(len(starts)-1, hash) {
		for range copies {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			residues := io.NewSectionReader(all, starts[record], starts[record+1]-starts[record])
			if _, err := io.CopyBuffer(s.sample, residues, buf); err != nil {
				return nil, err
			}
		}
	}
	return s.sample.reader()
}

// indexRecords finds where each record starts and the last ends, and hashes them
// without regard to case.
func indexRecords(ctx context.Context, all *io.SectionReader, buf []byte) ([]int64, xxh3.Uint128, error) {
	starts, hash := []int64{0}, xxh3.New()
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
			if b == count.EndOfRecord {
				starts = append(starts, at+int64(i)+1)
			}
		}
	}
	return starts, hash.Sum128(), nil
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
