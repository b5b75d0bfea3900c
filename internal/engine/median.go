package engine

import (
	"cmp"
	"slices"
)

// Median returns the kind and the standard residues of the median file, among those
// of the commonest kind. There must be a file.
func Median(files []Facts) Facts {
	byKind := map[string][]int64{}
	for _, f := range files {
		byKind[f.Kind] = append(byKind[f.Kind], f.Residues-f.Ambiguous)
	}
	kind := slices.MaxFunc(files, func(a, b Facts) int { return cmp.Compare(len(byKind[a.Kind]), len(byKind[b.Kind])) }).Kind
	residues := byKind[kind]
	slices.Sort(residues)
	return Facts{Kind: kind, Residues: residues[len(residues)/2]}
}
