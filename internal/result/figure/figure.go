// Package figure works out the names, colours and root that the flags ask for
// in a tree. It draws nothing.
package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"allpairs/internal/result/metadata"
	"allpairs/internal/result/record"
)

// A Figure is a record.Figure applied to some labels.
type Figure struct {
	Metadata *metadata.Matched // nil if there is no table
	Names    []string          // each label's value for --label-by, or the label if that is blank; nil without the flag
	Strips   []Strip           // one for each --color-by

	labels   []string
	midpoint bool
	outgroup []string
}

// Check refuses flags that do not go together. It reads no file.
func Check(f record.Figure) error {
	if f.Metadata == "" {
		needs := []struct {
			flag  string
			given bool
		}{{"id-column", f.IDColumn != ""}, {"label-by", f.LabelBy != ""}, {"color-by", len(f.ColorBy) > 0}, {"outgroup-by", f.OutgroupBy != ""}}
		for _, n := range needs {
			if n.given {
				return fmt.Errorf("--%s names a column of a table; give the table with --metadata", n.flag)
			}
		}
	}
	if flags := f.RootFlags(); len(flags) > 1 {
		return fmt.Errorf("give %s or %s, not both", flags[0], flags[1])
	}
	if f.OutgroupBy != "" && !strings.Contains(f.OutgroupBy, "=") {
		return fmt.Errorf("--outgroup-by takes COLUMN=VALUE, such as genus=Salmonella, not %q", f.OutgroupBy)
	}
	if f.Metadata == "-" {
		return errors.New("--metadata cannot be standard input; give the name of a file")
	}
	return nil
}

// Overlay fills in the job's table and columns where none are given. The job's root is in its tree already.
func Overlay(stored, given record.Figure) record.Figure {
	given.Metadata, given.IDColumn = cmp.Or(given.Metadata, stored.Metadata), cmp.Or(given.IDColumn, stored.IDColumn)
	if given.LabelBy = cmp.Or(given.LabelBy, stored.LabelBy); len(given.ColorBy) == 0 {
		given.ColorBy = stored.ColorBy
	}
	return given
}

// Open reads the metadata, and checks the columns and the outgroup against the labels.
func Open(f record.Figure, labels []string) (*Figure, error) {
	if err := Check(f); err != nil {
		return nil, err
	}
	figure := &Figure{labels: labels, midpoint: f.Midpoint}
	if f.Metadata != "" {
		table, err := metadata.Read(f.Metadata, f.IDColumn)
		if err == nil {
			figure.Metadata, err = table.Match(labels)
		}
		if err != nil {
			return nil, fmt.Errorf("--metadata: %w", err)
		}
	}
	if f.LabelBy != "" {
		column, err := figure.Metadata.Column(f.LabelBy)
		if err != nil {
			return nil, fmt.Errorf("--label-by: %w", err)
		}
		for i, label := range labels {
			figure.Names = append(figure.Names, cmp.Or(column.Values[i], label))
		}
	}
	for _, name := range f.ColorBy {
		column, err := figure.Metadata.Column(name)
		if err != nil {
			return nil, fmt.Errorf("--color-by: %w", err)
		}
		if !slices.ContainsFunc(figure.Strips, func(s Strip) bool { return s.Column == column.Name }) {
			figure.AddStrip(column)
		}
	}
	if err := figure.findOutgroup(f); err != nil {
		return nil, err
	}
	return figure, nil
}
