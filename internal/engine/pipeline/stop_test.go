package pipeline

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestHowLongABlockOutlastsAStop(t *testing.T) {
	const ranFor = 40 * time.Second // when the stop comes
	steady := func(total float64) func(float64) float64 { return func(s float64) float64 { return s / total } }
	silent := func(float64) float64 { return 0 }
	for name, c := range map[string]struct {
		done     func(seconds float64) float64
		expected float64 // seconds, going by earlier blocks
		ends     time.Duration
		want     time.Duration
	}{
		"nearly done":             {steady(50), 1, 10 * time.Second, 10 * time.Second},
		"59 s left":               {steady(99), 1, 59 * time.Second, 59 * time.Second},
		"61 s left":               {steady(101), 1, 61 * time.Second, 0},
		"a little slower at last": {func(s float64) float64 { return min(s/95, s/105+0.04) }, 1, 65 * time.Second, 65 * time.Second},
		"stalls":                  {func(float64) float64 { return 0.5 }, 1, time.Hour, 18 * time.Second},
		"a short command":         {silent, 45, 7 * time.Second, 7 * time.Second},
		"a long command":          {silent, 600, 7 * time.Second, 0},
		"a first command":         {silent, math.Inf(1), time.Hour, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			job, stop := context.WithCancel(t.Context())
			pool := newWorkers(t.Context(), 1)
			defer pool.abandonBlocks()
			pool.ctx = job
			began := time.Now()
			block, release := pool.blockContext(func() (time.Duration, bool) {
				return timeLeft(time.Since(began), c.done(time.Since(began).Seconds()), c.expected)
			})
			defer release()
			time.Sleep(ranFor)
			stop()
			select {
			case <-block.Done():
			case <-time.After(c.ends):
			}
			if got := time.Since(began) - ranFor; got != c.want {
				t.Errorf("%s: ran on for %v, want %v", name, got, c.want)
			}
		})
	}
}
