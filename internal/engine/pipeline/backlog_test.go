package pipeline

import (
	"testing"
	"time"

	"allpairs/internal/engine/pipeline/cut"
	"allpairs/placement"
)

func TestABlockThatBeganAfterTheStatusIsNotAbandoned(t *testing.T) {
	b, files := backlog{slots: 2, running: map[*claim]bool{}}, placement.Span{Hi: 4}
	b.add(window{weights: cut.NewWeights(make([]int64, files.Len()))}, cut.Region{{Rows: files, Cols: files, Triangle: true}})
	onePair := func(window, cut.Region) bool { return false }
	judged, later, sharedAt := b.claim(onePair), b.claim(onePair), time.Now()
	judged.began, later.began = sharedAt.Add(-time.Minute), sharedAt.Add(time.Second)

	b.abandon(sharedAt)
	if !judged.abandoned.Load() || later.abandoned.Load() {
		t.Errorf("abandoned: the earlier block %v, and the later one %v", judged.abandoned.Load(), later.abandoned.Load())
	}
	b.putBack(judged)
	if l := b.load(); l.WaitingPairs != 5 || l.RunningPairs != 1 {
		t.Errorf("of 6 pairs, %d wait and %d run", l.WaitingPairs, l.RunningPairs)
	}
}
