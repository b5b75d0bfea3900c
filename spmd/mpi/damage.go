package mpi

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
)

// Everything that crosses the network has a checksum, taken from the sender's
// own buffer and verified in the buffer that the caller will read. So it also
// catches a network card that has read or written the wrong pages.
//
// A rank that finds damage withholds the data, and tells the others in their next
// collective call. From then on no call carries data, on any rank, but Barrier and
// Close still work, so that the ranks can save their work and end together.

const checksumSize = 8

// checksum hashes some numbers. Every message's checksum covers its place in
// line, because a stale buffer holds an earlier message that is otherwise sound.
func checksum(words ...uint64) uint64 {
	b := make([]byte, 0, 64)
	for _, word := range words {
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return xxh3.Hash(b)
}

// A damageError is a message that failed its checksum.
type damageError struct{ from, to int }

func (e *damageError) Error() string {
	return fmt.Sprintf("a message from rank %d to rank %d arrived damaged, and was not used; run the same command again to resume, "+
		"and if this recurs, have the network and the MPI library checked", e.from, e.to)
}

// Ranks lets a caller who knows their hosts name those too.
func (e *damageError) Ranks() (from, to int) { return e.from, e.to }

// noteDamage keeps the first damage that this rank finds, for announce.
func (c *Comm) noteDamage(from int) {
	if c.found == nil {
		c.found = &damageError{from, c.rank}
	}
}

// announce tells the other ranks of any damage that is news to them. It waits for
// their next collective call, which always comes, because Close is one.
func (c *Comm) announce() error {
	if c.found == nil || c.damage != nil {
		return nil
	}
	_, err := c.enter(header{call: announce, root: int32(c.found.from)})
	if c.damage != nil {
		return nil
	}
	return err
}
