package region

import "sort"

// LowerBound is a number of files that some node must hold, however the pairs
// are shared among so many nodes. It often cannot be reached.
//
// For all pairs of M files on N nodes, it is the least K that passes two tests.
// K files make K(K-1)/2 pairs (K²/4 in a rectangle), which must cover one node's
// share. Each file needs ⌈(M-1)/(K-1)⌉ copies, which must all fit in NK.
func (s Set) LowerBound(nodes int) int {
	files, n := s.Len(), int64(nodes)
	if files == 0 {
		return 0
	}
	degrees, clique := s.groupDegrees()
	pairs := Pairs(s.Tiles)
	return 2 + sort.Search(files-2, func(i int) bool {
		k := int64(i + 2)
		if n*k*(k-1)/2 < pairs {
			return false
		}
		var copies int64
		for g, group := range s.Groups {
			size, degree := int64(group.Len()), degrees[g]
			// One copy of a file meets at most k-1 others.
			copies += size * ((degree + k - 2) / (k - 1))
			// Twins that are not paired with each other make a rectangle with
			// their partners, of which k files cover at most a square.
			side := min(k/2, size, degree)
			if !clique[g] && n*side*min(k-side, max(size, degree)) < size*degree {
				return false
			}
		}
		return copies <= n*k
	})
}

// groupDegrees returns how many pairs name a file of each group, and whether
// the group lies in a triangle.
func (s Set) groupDegrees() (degrees []int64, clique []bool) {
	if len(s.Groups) == 1 {
		return []int64{int64(s.Len() - 1)}, []bool{true}
	}
	var triangles []Tile
	for _, t := range s.Tiles {
		if t.IsTriangle() {
			triangles = append(triangles, t)
		}
	}
	degrees, clique = make([]int64, len(s.Groups)), make([]bool, len(s.Groups))
	all, within := Degrees(s.Tiles, s.Len()), Degrees(triangles, s.Len())
	for g, group := range s.Groups {
		degrees[g], clique[g] = int64(all[group.Lo]), within[group.Lo] > 0
	}
	return degrees, clique
}
