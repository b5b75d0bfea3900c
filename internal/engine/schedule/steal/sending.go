package steal

import (
	"time"

	"allpairs/internal/engine/schedule/route"
)

// A SendMeter measures how long a rank waits for a byte of an item. It goes by whole rounds
// and not by the network alone, as nothing is sent while any rank is suspended.
type SendMeter struct {
	seconds, bytes float64

	last      time.Duration
	lastBytes int64 // the most that a rank then received, or 0 if a pause followed
}

// Add takes the moves of a round, and whether more wait, so that the next round follows at once.
func (m *SendMeter) Add(elapsed time.Duration, moves []route.Move, more bool) {
	if m.lastBytes > 0 {
		m.seconds, m.bytes = m.seconds+(elapsed-m.last).Seconds(), m.bytes+float64(m.lastBytes)
	}
	if m.last, m.lastBytes = elapsed, 0; !more {
		return
	}
	received := map[int32]int64{}
	for _, move := range moves {
		for _, to := range move.To {
			received[to] += move.Len
			m.lastBytes = max(m.lastBytes, received[to])
		}
	}
}

// perByte is in seconds, and 0 until some items have taken several rounds.
func (m *SendMeter) perByte() float64 { return m.seconds / max(m.bytes, 1) }
