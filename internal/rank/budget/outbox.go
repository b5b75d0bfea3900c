package budget

// Unsent is how much of whole items a rank of a sliced job may hold before it stops
// preparing more. It is under one round's Transit, since new memory is costly to touch.
func Unsent(memory int64) int64 { return Transit(memory) / 3 }

// Outbox is the room for those items, and for the ones that so many threads are preparing.
// Memory is used again only once all items in it have left, so it takes twice as much.
func Outbox(memory, largestItem int64, preparers int) int64 {
	return 2*min(Unsent(memory), 8*largestItem*int64(preparers)) + largestItem*int64(preparers)
}
