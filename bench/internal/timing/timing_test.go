package timing

import (
	"math"
	"testing"

	"allpairs/internal/result/record"
)

type phases = map[record.Phase]record.Timing

// example has two hosts. The second has two ranks, and its last rank finishes last.
func example() *record.Run {
	return &record.Run{WallSeconds: 20, Ranks: []record.Rank{
		{Host: "a", Threads: 1, Pairs: 900, BytesRead: 100, BytesSent: 700, Phases: phases{
			record.Plan: {CPU: 1}, record.Prepare: {CPU: 3}, record.Compare: {End: 15, Wall: 13, CPU: 8},
			record.Gather: {CPU: 0.5}, record.Tree: {CPU: 2}, record.Report: {CPU: 0.25}}},
		{Host: "b", Threads: 2, Pairs: 10, BytesRead: 200, BytesReceived: 300, Phases: phases{
			record.Prepare: {CPU: 8}, record.Exchange: {CPU: 1}, record.Compare: {End: 16, Wall: 9, CPU: 14}}},
		{Host: "b", Threads: 2, Pairs: 15, BytesRead: 150, BytesFetched: 50, BytesReceived: 300, Phases: phases{
			record.Fetch: {Wall: 2, CPU: 1}, record.Compare: {End: 17, Wall: 10, CPU: 2}}},
	}}
}

func expect(t *testing.T, got, want Split) {
	t.Helper()
	for i, seconds := range append(got.Seconds(), got.Total) {
		if math.Abs(seconds-append(want.Seconds(), want.Total)[i]) > 1e-9 {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func TestMeasureFollowsTheLastRank(t *testing.T) {
	expect(t, Measure(example()), Split{Distribution: 5, Comparison: 12, Output: 3, Total: 20})
}

func TestProjectTakesTheSlowestRankOfEachPhase(t *testing.T) {
	// plan 1, prepare 8/2, exchange 1; fetch 1/2, compare 8; gather, tree and report.
	expect(t, Project(example(), FreeLink), Split{Distribution: 6, Comparison: 8.5, Output: 2.75, Total: 17.25})
}

func TestProjectAddsTheBusiestLink(t *testing.T) {
	// Host b stages 300 bytes, a sends 700, b fetches 50, and a gathers 25 pairs.
	expect(t, Project(example(), 100), Split{Distribution: 6 + 3 + 7, Comparison: 8.5 + 0.5, Output: 2.75 + 4, Total: 31.75})
}

func TestPartialSumsCrossTheLinksToo(t *testing.T) {
	run := &record.Run{Ranks: []record.Rank{{Host: "a", SumBytesSent: 30, SumBytesReceived: 50}, {Host: "b", SumBytesSent: 50, SumBytesReceived: 30}}}
	expect(t, Project(run, 10), Split{Comparison: 5, Total: 5})
}

func TestStagingAndFetchingShareALink(t *testing.T) {
	run := &record.Run{Ranks: []record.Rank{{Host: "a", BytesRead: 80}, {Host: "b", BytesRead: 100, BytesFetched: 90}}}
	expect(t, Project(run, 1), Split{Distribution: 80, Comparison: 20, Total: 100})
}

func TestRanksOfALoneHostExchangeForFree(t *testing.T) {
	run := example()
	run.Ranks = run.Ranks[1:]
	if got := busiestLink(run, record.Exchange); got != 0 {
		t.Errorf("%d bytes crossed a link", got)
	}
}

func TestMiddleDoesNotFlatter(t *testing.T) {
	if _, got := Median([]float64{9, 1, 4, 2}, math.Abs); got != (Spread{Median: 4, Min: 1, Max: 9}) {
		t.Errorf("got %+v", got)
	}
}
