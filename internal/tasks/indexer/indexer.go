// Package indexer is the job of "allpairs index": it makes an index hold the
// vectors of its inputs, and prepares only those that it lacks.
//
// Each rank writes its vectors to a pack of its own, where a stopped job finds them
// again. Readers see the old index until rank 0 replaces the table of contents.
package indexer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/unpaired"
	"allpairs/internal/inputs/index"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
)

// A Job says what to index, and where.
type Job struct {
	unpaired.Request
	Dir       string
	Overwrite bool // keep nothing of a finished index
}

// Run is the body of every rank.
func (j Job) Run(ctx context.Context, rt *rank.Runtime) error {
	started, err := j.Start(ctx, rt)
	if err != nil {
		return err
	}
	j.Kernel = started.Kernel
	old, err := j.claim(ctx, rt)
	if err != nil {
		return err
	}
	defer old.unlock()
	intact, err := j.verify(ctx, rt, old.stored)
	if err != nil {
		return err
	}
	files, err := catalog.Identify(ctx, rt, started.Files, filesOf(intact), false, started.Pipeline.Hash)
	if err != nil {
		return err
	}
	if err := rt.OnRoot(ctx, record.Plan, func(context.Context) error { return j.checkRemovals(old.genomes, files) }); err != nil {
		return err
	}
	files, added, err := j.addMissing(ctx, rt, started, files)
	if err != nil {
		return err
	}
	return rt.OnRoot(ctx, record.Gather, func(ctx context.Context) error { return j.publish(ctx, rt, files, old.genomes, intact, added) })
}

func filesOf(genomes []index.Genome) []journal.File {
	files := make([]journal.File, len(genomes))
	for i := range genomes {
		files[i] = genomes[i].File
	}
	return files
}

func genomeOf(f catalog.File, c catalog.Catalog) index.Genome {
	return index.Genome{Label: f.Label, Line: f.Part.Line, File: f.Record(c.Listed)}
}

// addMissing stores the vectors of the files that were not recognised, and returns them on rank 0.
func (j Job) addMissing(ctx context.Context, rt *rank.Runtime, started unpaired.Job, files catalog.Catalog) (good catalog.Catalog, added []index.Genome, err error) {
	arena := blob.NewArena(rt.Scratch, started.Memory.Items)
	defer arena.Close()
	work := pipeline.Unpaired{Kernel: j.Kernel, Files: files, Arena: arena}
	for i := range files.Files {
		if files.Files[i].Hash == "" {
			work.Todo = append(work.Todo, i)
		}
	}

	// The settings depend on a file's kind, and the job's kind is not known until all are prepared.
	packs, buffer := map[string]*index.Writer{}, make([]byte, 1<<20)
	work.Use = func(f catalog.File, vector *blob.Blob) (err error) {
		if packs[f.Kind] == nil {
			pack, err := index.NewWriter(j.Dir, j.Kernel.Settings(f.Kind))
			if err != nil {
				return rt.OnThisHost(err)
			}
			packs[f.Kind] = pack
		}
		g := genomeOf(f, files)
		g.Vector, err = packs[f.Kind].Add(g, func(w io.Writer) error {
			_, err := io.CopyBuffer(w, vector.Reader(), buffer)
			return err
		})
		added = append(added, g)
		return err
	}
	good, err = started.Pipeline.PrepareAll(ctx, work)
	for _, pack := range packs {
		err = cmp.Or(err, pack.Close())
	}
	if err != nil {
		return good, nil, err
	}

	byRank, err := rank.Gather(rt, record.Gather, added)
	return good, slices.Concat(byRank...), err
}

// publish writes the table of contents for the files, and says what has changed.
func (j Job) publish(ctx context.Context, rt *rank.Runtime, files catalog.Catalog, old, intact, added []index.Genome) error {
	vectors := map[journal.ID]index.Location{}
	for _, g := range append(intact, added...) {
		vectors[g.ID] = g.Vector
	}
	x := index.Index{Settings: j.Kernel.Settings(files.Kind())}
	for _, f := range files.Files {
		g := genomeOf(f, files)
		g.Vector = vectors[f.ID]
		x.Genomes = append(x.Genomes, g)
	}
	removed, skipped := leftOut(old, files)
	skipped = slices.DeleteFunc(skipped, func(g index.Genome) bool { return vectors[g.ID] != g.Vector }) // it is damaged
	x.Genomes = append(x.Genomes, skipped...)
	bytes, err := x.Publish(ctx, j.Dir)
	if err != nil {
		return err
	}
	if len(skipped) > 0 {
		rt.Warn("the index keeps the vectors that it had of these skipped inputs: " + name(skipped))
	}
	if removed != nil {
		rt.Warn("removed from the index: " + name(removed))
	}
	reused := len(x.Genomes) - countAmong(added, files)
	count := func(n int) string { return humanize.Comma(int64(n)) }
	fmt.Fprintf(rt.Info, "%s has %s %s in %s: %s prepared, %s reused and %s removed, in %.1f s\n",
		j.Dir, count(len(x.Genomes)), english.PluralWord(len(x.Genomes), "genome", ""), budget.Text(bytes), count(len(x.Genomes)-reused), count(reused), count(len(removed)), rt.Clock.Seconds())
	return nil
}

// countAmong counts the genomes that were not then skipped for being of another kind.
func countAmong(genomes []index.Genome, files catalog.Catalog) (n int) {
	kind := files.Kind()
	for i := range genomes {
		if genomes[i].Kind == kind {
			n++
		}
	}
	return n
}
