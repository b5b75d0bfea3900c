package figure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/labels"
	"allpairs/internal/result/metadata"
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

// RootOnRemaining is Root for a tree that may lack some of the labels, as that
// of a job does when it has skipped bad files.
func (f *Figure) RootOnRemaining(t *tree.Tree) (*tree.Tree, error) {
	if f.outgroup == nil {
		return f.Root(t)
	}
	leaves := labels.NewIndex(labels.OfTrees(t), "")
	remaining := slices.DeleteFunc(slices.Clone(f.outgroup), func(label string) bool { return !leaves.Has(label) })
	if len(remaining) == 0 {
		return nil, fmt.Errorf("the outgroup, %q, was skipped", f.outgroup[0])
	}
	return t.Outgroup(remaining...)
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
	value = metadata.CleanCell(value)
	if rank, taxon, ok := strings.Cut(value, "__"); ok && len(rank) == 1 && !slices.Contains(column.Values, value) {
		value = taxon // as a lineage spells it
	}
	if value == "" {
		return nil, fmt.Errorf("there is no value after %q; is a shell variable unset?", name+"=")
	}
	for i, v := range column.Values {
		if v == value {
			found = append(found, f.labels[i])
		}
	}
	if found != nil {
		return found, nil
	}
	groups := NewStrip(column).Groups
	if len(groups) == 0 {
		return nil, fmt.Errorf("column %q of %s is blank for every file", column.Name, f.Metadata.Path)
	}
	advice := fmt.Sprintf("its values look like %q", groups[0].Name)
	if i := slices.IndexFunc(groups, func(g Group) bool { return strings.EqualFold(labels.Folded(g.Name), labels.Folded(value)) }); i >= 0 {
		advice = fmt.Sprintf("did you mean %q?", groups[i].Name)
	}
	return nil, fmt.Errorf("no file has %q in column %q of %s; %s", value, column.Name, f.Metadata.Path, advice)
}
