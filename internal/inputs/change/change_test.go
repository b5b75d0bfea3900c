package change

import (
	"testing"
	"time"
)

func TestFreshWholeSecondTimesAreNotTrusted(t *testing.T) {
	listed := time.Unix(100, 5e8)
	for changed, trusted := range map[int64]bool{100e9: false, 100e9 + 1: true, 90e9: true} {
		now := Stamp{Path: "/a", Size: 3, ChangeTime: changed}
		if got := now.ToSave(listed).NeedsHash(now); got == trusted {
			t.Errorf("a change at %d ns: NeedsHash is %v", changed, got)
		}
	}
}
