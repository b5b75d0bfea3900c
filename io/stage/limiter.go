package stage

import (
	"context"
	"sync"
	"time"
)

// A Limiter caps the rate of the copies that share it. Nil sets no cap.
type Limiter struct {
	rate int64

	mu        sync.Mutex
	busyUntil time.Time // when the reads granted so far would end at this rate
}

// NewLimiter returns a Limiter, or nil if the rate is not positive.
func NewLimiter(bytesPerSecond int64) *Limiter {
	if bytesPerSecond <= 0 {
		return nil
	}
	return &Limiter{rate: bytesPerSecond}
}

// step returns how much to read at once: at most a tenth of a second's worth.
func (l *Limiter) step() int64 {
	if l == nil {
		return readSize
	}
	return min(readSize, l.rate/10+1)
}

// Wait returns when n more bytes would have crossed a link of this rate.
func (l *Limiter) Wait(ctx context.Context, n int) error {
	if l == nil {
		return context.Cause(ctx)
	}
	// An idle link saves up no time, but one that only overslept catches up.
	const slack = 5 * time.Millisecond
	l.mu.Lock()
	if now := time.Now(); now.Sub(l.busyUntil) > slack {
		l.busyUntil = now
	}
	l.busyUntil = l.busyUntil.Add(time.Duration(n) * time.Second / time.Duration(l.rate))
	until := l.busyUntil
	l.mu.Unlock()
	return sleep(ctx, time.Until(until))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
