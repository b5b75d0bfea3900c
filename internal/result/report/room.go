package report

import "encoding/json"

// dataBytes leaves 200 kB of a page's 10 MB for its scripts and styles.
const dataBytes = 9_800_000

// encodedSize is the bytes that a part of the data takes in the page.
func encodedSize[T any](part T) int {
	text, _ := json.Marshal(part) // writePage reports what cannot be encoded
	return len(text)
}

// fitRows builds a table with all its rows, or with as many of the first as take no more than room bytes.
func fitRows[T any](rows, room int, build func(rows int) T) T {
	for {
		table := build(rows)
		size := encodedSize(table)
		if size <= room || rows == 0 {
			return table
		}
		rows = int(0.97 * float64(rows) * float64(max(room, 0)) / float64(size))
	}
}
