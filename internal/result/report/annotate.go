package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

// An annotation is what the flags add to a page. Its zero value adds nothing.
type annotation struct {
	figure      *figure.Figure // nil if there is no metadata
	labelBy     string
	rerooted    bool     // whether the page's tree has another root than tree.nwk
	maxDistance *float64 // as in Request
	remarks     []warning
}

// annotate reads the metadata for a page, and roots its tree.
func (r Request) annotate(s *subject) error {
	if err := r.checkApplies(s); err != nil {
		return exit.Refuse(err)
	}
	s.maxDistance = r.MaxDistance
	f, err := r.openFigure(s)
	if s.rerooted = r.Figure.RootFlags() != nil; err == nil && s.rerooted {
		s.tree, err = f.Root(s.tree)
	}
	if err != nil || f.Metadata == nil {
		return exit.Refuse(err)
	}
	s.figure = f
	for _, note := range f.Metadata.Notes {
		r.note("note", note)
	}
	notes := slices.DeleteFunc(slices.Clone(f.Metadata.Notes), func(note string) bool { return s.run != nil && slices.Contains(s.run.Notes, note) })
	s.remarks = append(s.remarks, warn(notes, "note on the metadata", "notes on the metadata", "", func(note string) string { return note })...)
	return nil
}

// openFigure does without the job's table and columns, with a warning, if they
// no longer serve and the flags that were given do not need them.
func (r Request) openFigure(s *subject) (*figure.Figure, error) {
	open := func(flags record.Figure) (*figure.Figure, error) {
		s.labelBy = flags.LabelBy
		return figure.Open(flags, s.layout.Columns()) // with --against, the metadata is of the references
	}
	if s.run == nil || s.run.Figure == nil || s.run.Figure.Metadata == "" {
		return open(r.Figure)
	}
	f, cause := open(figure.Overlay(*s.run.Figure, r.Figure))
	if cause == nil || r.Figure.Metadata == "" && namesAColumn(r.Figure) {
		return f, cause
	}
	f, err := open(r.Figure)
	if err == nil {
		r.note("warning", "the job's metadata is not shown: "+cause.Error())
		s.remarks = []warning{{
			Title:  "The job's metadata is not shown",
			Advice: clip(cause.Error(), itemLength) + ". allpairs report takes another --metadata, --label-by and --color-by.",
		}}
	}
	return f, err
}

func namesAColumn(f record.Figure) bool {
	return cmp.Or(f.IDColumn, f.LabelBy, f.OutgroupBy) != "" || len(f.ColorBy) > 0
}

// checkApplies refuses flags that would change nothing on this page.
func (r Request) checkApplies(s *subject) error {
	if flags := r.Figure.RootFlags(); flags != nil && (s.tree == nil || s.layout.Cols != nil) {
		return fmt.Errorf("%s roots a tree, and this result has none", flags[0])
	}
	switch {
	case r.MaxDistance == nil:
	case s.values != "distance":
		return errors.New("--max-distance needs distances, and this result holds other values")
	case s.layout.Cols == nil && !s.hasClusters():
		return errors.New("--max-distance sets the page's clusters, and that of a sparse, ordered or very large result has none to set; use allpairs cluster")
	}
	return nil
}

func (r Request) note(kind, text string) {
	fmt.Fprintf(cmp.Or(r.Notes, io.Discard), "%s: %s\n", kind, text)
}
