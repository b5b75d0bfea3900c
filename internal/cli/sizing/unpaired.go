package sizing

import "cmp"

// Unpaired estimates index and query, which hold few vectors at once and work in any
// memory. It takes the job's own budget, or 0. Whole nodes are asked for all of theirs.
func Unpaired(budget int64, n Nodes) (needs Needs) {
	const perThread = 256 * mebibyte // prepares a bacterial genome in one pass
	if ranks := n.ranksEach(); n.CPUs > 0 || budget > 0 {
		needs.Memory = int64(ranks) * request(cmp.Or(budget, gibibyte+int64(n.CPUs)*perThread), ranks*n.Count)
	}
	return needs
}
