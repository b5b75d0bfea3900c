// Package query is the job of "allpairs query": it finds the closest genomes of an
// index to each of its inputs.
//
// The ranks share out the queries. Each holds its own, and reads the index past
// them once, a few vectors at a time, so that memory does not grow with the index.
package query

import (
	"context"
	"fmt"
	"io"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/unpaired"
	"allpairs/internal/inputs/index"
	"allpairs/internal/rank"
	"allpairs/internal/result/metadata"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

// A Job says what to look up, and how to show what is found.
type Job struct {
	unpaired.Request // whose kernel has the index's settings

	Dir string
	Top int

	MaxDistance        float64 // for a match
	Metadata, IDColumn string  // of the references; may be empty

	// Write, on rank 0, is given the function that writes the table.
	Write func(table func(io.Writer) error) error
}

// A hit is a reference that is close to a query.
type hit struct {
	Reference int
	Distance  float64
}

// An answer is the hits of the query with a number, closest first.
type answer struct {
	Query int
	Hits  []hit
}

// Run is the body of every rank.
func (j Job) Run(ctx context.Context, rt *rank.Runtime) error {
	started, err := j.Start(ctx, rt)
	if err != nil {
		return err
	}
	var columns []metadata.Column // on rank 0
	references, err := rank.FromRoot(ctx, rt, record.Plan, func(context.Context) (x *index.Index, err error) {
		if x, err = j.openIndex(); err == nil {
			columns, err = j.readMetadata(rt, x)
		}
		return x, err
	})
	if err != nil {
		return err
	}

	queries, memory := started.Files, started.Memory
	arena := blob.NewArena(rt.Scratch, memory.Items/2) // the rest is for the references
	defer arena.Close()
	s := &search{Job: j, rt: rt, memory: memory, references: references.Genomes}
	work := pipeline.Unpaired{Kernel: j.Kernel, Files: queries, Arena: arena, Keeps: true, Todo: make([]int, len(queries.Files)), Use: func(f catalog.File, vector *blob.Blob) error {
		s.queries, s.answers = append(s.queries, engine.Item{Label: f.Label, Blob: vector}), append(s.answers, answer{Query: f.Number})
		return nil
	}}
	for i := range work.Todo {
		work.Todo[i] = i
	}
	if queries, err = started.Pipeline.PrepareAll(ctx, work); err != nil {
		return err
	}
	if err := rt.OnAll(ctx, record.Compare, s.run); err != nil {
		return err
	}

	byRank, err := rank.Gather(rt, record.Gather, s.answers)
	if err != nil {
		return err
	}
	return rt.OnRoot(ctx, record.Gather, func(context.Context) error {
		rt.Progress.Close()
		t := table{queries: queries, references: references.Labels(), columns: columns, maxDistance: j.MaxDistance, answers: slices.Concat(byRank...)}
		return j.Write(t.write)
	})
}

func (j Job) openIndex() (*index.Index, error) {
	x, err := index.Open(j.Dir)
	if err != nil {
		return nil, err
	}
	own := j.Kernel.Settings(x.Settings.Kind())
	own["genetic-code"] = x.Settings["genetic-code"] // the queries may have their own
	if x.Settings.Conflicts(own) != "" {
		err = exit.Refuse(fmt.Errorf("the index %s has just been made again with other settings, or by a newer allpairs; run this command again, or use that version", j.Dir))
	}
	return x, err
}

func (j Job) readMetadata(rt *rank.Runtime, x *index.Index) ([]metadata.Column, error) {
	if j.Metadata == "" {
		return nil, nil
	}
	table, err := metadata.Read(j.Metadata, j.IDColumn)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	matched, err := table.Match(x.Labels())
	if err != nil {
		return nil, exit.Refuse(err)
	}
	for _, note := range matched.Notes {
		rt.Warn(note)
	}
	return matched.Columns, nil
}
