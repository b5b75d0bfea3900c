package slicing

import (
	"cmp"
	"slices"
)

// Deal returns the segments of each slice, given the work in each segment. That
// differs severalfold, as common residues make common k-mers, and a team is as
// slow as its slowest member. So each segment, heaviest first, goes to the member
// that then has the least work for each thread.
func (t Teams) Deal(work []int64) (all [][]int) {
	heaviest := make([]int, len(work))
	for segment := range heaviest {
		heaviest[segment] = segment
	}
	slices.SortStableFunc(heaviest, func(a, b int) int { return cmp.Compare(work[b], work[a]) })
	for _, threads := range t.Shapes {
		dealt, load := make([][]int, len(threads)), make([]int64, len(threads))
		for _, segment := range heaviest {
			weight, best := work[segment]+1, 0 // other files may fill a segment that seems empty
			for member := range threads {
				if (load[member]+weight)*int64(threads[best]) < (load[best]+weight)*int64(threads[member]) {
					best = member
				}
			}
			dealt[best], load[best] = append(dealt[best], segment), load[best]+weight
		}
		for _, slice := range dealt {
			slices.Sort(slice)
		}
		all = append(all, dealt...)
	}
	return all
}
