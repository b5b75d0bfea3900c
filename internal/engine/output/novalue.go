package output

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank"
	"allpairs/internal/result/recommend"
	"allpairs/internal/result/record"
)

// A pairCounter is a results.RowWriter that looks at each pair of a matrix.
type pairCounter struct {
	columns         int
	square, ordered bool
	row             int

	pairs, noValue int64
	byDistance     recommend.Pairs
}

func newPairCounter(c catalog.Catalog, k *engine.Kernel) *pairCounter {
	p := &pairCounter{columns: len(c.Files), square: !c.Rectangular, ordered: k.Ordered}
	if c.Rectangular {
		p.columns -= c.Queries()
	}
	return p
}

func (p *pairCounter) WriteRows(values []float64) error {
	for row := range slices.Chunk(values, p.columns) {
		if p.square && p.ordered {
			p.add(row[:p.row])
		}
		if p.row++; p.square {
			row = row[p.row:]
		}
		p.add(row)
	}
	return nil
}

func (p *pairCounter) add(values []float64) {
	p.pairs += int64(len(values))
	p.byDistance.Add(values)
	for _, v := range values {
		if math.IsNaN(v) {
			p.noValue++
		}
	}
}

// NoteNoValues says how many of a sparse job's new pairs have no value, if its kernel
// has counted them. It must come before the kernel compares anything else.
func (f *Folder) NoteNoValues(store *results.Store) error {
	if f.kernel.NoValues == nil {
		return nil
	}
	type counts struct{ NoValue, Computed int64 }
	byRank, err := rank.Gather(f.rt, record.Gather, counts{f.kernel.NoValues.Load(), store.Computed()})
	var all counts
	for _, c := range byRank {
		all.NoValue, all.Computed = all.NoValue+c.NoValue, all.Computed+c.Computed
	}
	f.noteNoValues(all.NoValue, all.Computed, "newly computed pair")
	return err
}

func (f *Folder) noteNoValues(count, pairs int64, noun string) {
	if count == 0 {
		return
	}
	text := describeNoValues(count, pairs, noun, f.kernel)
	if f.kernel.NoValue == "" {
		// For a user's own kernel or command that may be usual, and no cause for a warning.
		f.rt.Progress.Close()
		fmt.Fprintln(f.rt.Info, text)
		return
	}
	f.rt.Note(text)
	f.advice.NoValue = &record.NoValue{Pairs: count, Reason: f.kernel.NoValue}
}

func describeNoValues(count, pairs int64, noun string, k *engine.Kernel) string {
	text := fmt.Sprintf("%s of %s %s %s no value", humanize.Comma(count), humanize.Comma(pairs),
		english.PluralWord(int(pairs), noun, ""), english.PluralWord(int(count), "has", "have"))
	if k.NoValue != "" {
		text += ": " + k.NoValue
	}
	return text
}
