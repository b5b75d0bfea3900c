// Package sparse reads the pairs.tsv of a job that kept only its closest pairs,
// and picks from it the shorter lists that do not depend on a dropped pair.
//
// The readers of io/matrix would spread such a list over n² cells.
package sparse

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"allpairs/internal/result/record"
	"allpairs/io/matrix"
)

// PartialFile stands in for pairs.tsv while some pairs have failed.
const PartialFile = "pairs.partial.tsv"

// A List is the pairs.tsv of a sparse result.
type List struct {
	Path   string
	Layout matrix.Layout  // of the matrix that the job did not write
	Kept   matrix.Closest // how the job chose the pairs
	Run    *record.Run
}

// NewList takes the path of a list, and the record of its job, which must have Sparse set.
func NewList(path string, run *record.Run) *List {
	l := &List{Path: path, Run: run, Kept: matrix.Closest{Limit: math.Inf(1), Count: run.Sparse.Nearest}}
	l.Layout = matrix.Layout{
		Rows: labelsOf(run.Inputs), Cols: labelsOf(run.References),
		Symmetric: !run.Ordered && len(run.References) == 0, KeepTiny: run.Settings["kernel"] != "cvtree",
	}
	switch s := run.Sparse; {
	case s.MinSimilarity != nil:
		l.Kept.Similar, l.Kept.Limit = true, *s.MinSimilarity
	case s.MaxDistance != nil:
		l.Kept.Limit = *s.MaxDistance
	case run.Values == "similarity":
		l.Kept.Similar, l.Kept.Limit = true, math.Inf(-1)
	}
	return l
}

func labelsOf(inputs []record.Input) (labels []string) {
	for _, in := range inputs {
		labels = append(labels, in.Label)
	}
	return labels
}

// Flags returns the flags with which the job chose its pairs.
func (l *List) Flags() string {
	var flags []string
	if l.Kept.Count > 0 {
		flags = append(flags, fmt.Sprint("--nearest ", l.Kept.Count))
	}
	switch {
	case math.IsInf(l.Kept.Limit, 0):
	case l.Kept.Similar:
		flags = append(flags, fmt.Sprint("--min-similarity ", l.Kept.Limit))
	default:
		flags = append(flags, fmt.Sprint("--max-distance ", l.Kept.Limit))
	}
	return strings.Join(flags, " ")
}

// NoMatrix is the error for a task that needs every pair.
func (l *List) NoMatrix(task string) error {
	return fmt.Errorf("%s is a sparse result, with only the pairs that %s kept, and %s needs every pair; run the job again without %[2]s, into another folder", l.Path, l.Flags(), task)
}

// Key turns a value into a number that is less for a closer pair, and such a number back.
func (l *List) Key(value float64) float64 {
	if l.Kept.Similar {
		return -value
	}
	return value
}

// Mirrored says whether a line stands for both (a, b) and (b, a).
func (l *List) Mirrored() bool { return l.Layout.Symmetric && l.Kept.Count == 0 }

// A Pair is one line of a list.
type Pair struct {
	Row, Col int // positions in the layout
	Value    float64
	Text     []byte // the value as written; valid only until the next pair
}

// Each reads the list once. Rows come in order. A row's pairs come closest first
// if the job had --nearest, and otherwise in the order of the columns.
//
// A missing line would pass for a dropped pair, so a list that is not as its job
// left it is an error.
func (l *List) Each(ctx context.Context, visit func(Pair) error) error {
	file, err := os.Open(l.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := positions(cellsOf(l.Layout.Rows))
	cols := rows
	if l.Layout.Cols != nil {
		cols = positions(cellsOf(l.Layout.Cols))
	}
	lines, count, last := newLineScanner(file), int64(0), Pair{Row: -1}
	for lines.Scan() {
		if count++; count%4096 == 1 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		a, rest := cutCell(lines.Bytes())
		b, text := cutCell(rest)
		row, isRow := rows[string(a)]
		col, isCol := cols[string(b)]
		value, err := strconv.ParseFloat(string(text), 64)
		p := Pair{row, col, value, text}
		switch {
		case !isRow || !isCol || err != nil || math.IsNaN(value):
			return l.changed("line %d, %.200q, is not two of the job's labels and a value", count, lines.Bytes())
		case !l.mayFollow(last, p):
			return l.changed("line %d is out of order", count)
		}
		if err := visit(p); err != nil {
			return err
		}
		last = p
	}
	switch err := lines.Err(); {
	case err == io.ErrUnexpectedEOF || err == bufio.ErrTooLong:
		return l.changed("line %d has no end", count+1)
	case err != nil:
		return err
	case count != l.Run.Sparse.Lines:
		return l.changed("it has %d lines, and %s says %d", count, record.FileName, l.Run.Sparse.Lines)
	}
	return nil
}

func (l *List) mayFollow(last, p Pair) bool {
	if l.Layout.Cols == nil && p.Row == p.Col || l.Mirrored() && p.Col < p.Row {
		return false
	}
	if l.Kept.Count > 0 {
		return cmp.Or(cmp.Compare(last.Row, p.Row), cmp.Compare(l.Key(last.Value), l.Key(p.Value))) <= 0
	}
	return cmp.Or(cmp.Compare(last.Row, p.Row), cmp.Compare(last.Col, p.Col)) < 0
}

func (l *List) changed(format string, args ...any) error {
	return fmt.Errorf("%s is not as its job wrote it: %s; run the job again to restore it", l.Path, fmt.Sprintf(format, args...))
}
