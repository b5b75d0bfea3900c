package figure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/labels"
	"allpairs/internal/result/record"
)

// Root returns the tree rooted as the flags ask, or t itself if they do not.
func (f *Figure) Root(t *tree.Tree) (*tree.Tree, error) {
	switch {
	case f.midpoint:
		return t.Midpoint(), nil
	case f.outgroup != nil:
		return t.Outgroup(f.outgroup...)
	}
	return t, nil
}

func (f *Figure) findOutgroup(request record.Figure) (err error) {
	switch {
	case len(f.labels) == 0:
	case len(request.Outgroup) > 0:
		f.outgroup, err = labels.NewIndex(f.labels, "the tree has no taxon").Find(request.Outgroup)
	case request.OutgroupBy != "":
		if f.outgroup, err = f.labelsWith(request.OutgroupBy); err != nil {
			err = fmt.Errorf("--outgroup-by: %w", err)
		}
	}
	if err == nil && f.outgroup != nil && len(f.outgroup) == len(f.labels) {
		return errors.New("an outgroup must be some of the taxa, but not all")
	}
	return err
}

// labelsWith returns the labels whose metadata has COLUMN=VALUE.
func (f *Figure) labelsWith(condition string) (found []string, err error) {
	name, value, _ := strings.Cut(condition, "=")
	column, err := f.Metadata.Column(name)
	if err != nil {
		return nil, err
	}
	value = strings.Join(strings.Fields(value), " ")
	if rank, taxon, ok := strings.Cut(value, "__"); ok && len(rank) == 1 && !slices.Contains(column.Values, value) {
		value = taxon // as a lineage spells it
	}
	if value == "" {
		return nil, fmt.Errorf("there is no value after %q; is a shell variable unset?", name+"=")
	}
	if !slices.ContainsFunc(column.Values, func(v string) bool { return v != "" }) {
		return nil, fmt.Errorf("column %q of %s is blank for every file", column.Name, f.Metadata.Path)
	}
	values := slices.DeleteFunc(slices.Clone(column.Values), func(v string) bool { return v == "" })
	spelt, err := labels.NewIndex(values, fmt.Sprintf("no file's %s is", column.Name)).Find([]string{value})
	if err != nil {
		return nil, err
	}
	for i, v := range column.Values {
		if v == spelt[0] {
			found = append(found, f.labels[i])
		}
	}
	return found, nil
}
