package catalog

import (
	"context"
	"time"

	"allpairs/internal/inputs/mounts"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/journal"
)

// List has rank 0 find and label the inputs: those of one request, or the
// queries and the references of two. It reads no input, and refuses more files
// than a rank has the memory for.
func List(ctx context.Context, rt *rank.Runtime, requests []input.Request) (Catalog, error) {
	c, err := rank.FromRoot(ctx, rt, record.Plan, func(context.Context) (Catalog, error) { return find(requests) })
	if err != nil {
		return c, err
	}
	for _, warning := range c.Warnings {
		rt.Warn(warning)
	}
	if err := mounts.CheckListing(ctx, rt, c.Skipped); err != nil {
		return c, err
	}
	if err := c.CheckEnough(); err != nil {
		return c, err
	}
	return c, budget.Check(rt.Self().Host, rt.Self().Memory, len(c.Files))
}

func find(requests []input.Request) (Catalog, error) {
	c := Catalog{Rectangular: len(requests) > 1, Listed: time.Now()}
	for side, r := range requests {
		found, err := input.Find(r)
		if err != nil {
			return c, exit.Refuse(err)
		}
		for _, f := range found.Files {
			c.Files = append(c.Files, newFile(f, len(c.Files), side > 0))
		}
		c.Skipped, c.Warnings = append(c.Skipped, found.Problems...), append(c.Warnings, found.Warnings...)
	}
	return c, nil
}

func newFile(f input.File, number int, reference bool) File {
	saved := journal.File{Path: f.Path, Reference: reference, Size: f.Size, ModTime: f.ModTime, ChangeTime: f.ChangeTime, Inode: f.Inode}
	return File{File: saved, Label: f.Label, Number: number}
}
