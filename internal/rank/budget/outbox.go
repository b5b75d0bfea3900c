package budget

// Outbox is the room that a rank of a sliced job needs for whole items, while so
// many threads prepare them and until their slices have left.
func Outbox(memory, largestItem int64, preparers int) int64 {
	return min(Transit(memory), 8*largestItem*int64(preparers)) + largestItem*int64(preparers)
}
