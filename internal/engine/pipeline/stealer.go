package pipeline

import (
	"fmt"
	"slices"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/schedule/steal"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
)

// A stealer is a rank's part in --schedule steal, as a thief and as a victim.
// Only the main goroutine uses it.
type stealer struct {
	rt        *rank.Runtime
	work      Work
	state     *schedule.Stealing
	stager    *stager
	loader    *loader
	comparer  *comparer
	exchanger *exchanger
	stats     *Stats

	next schedule.StealStatus // what it has given away since its last status

	// These are of the latest round.
	sharedAt time.Time
	loads    []schedule.StealStatus
	todo     schedule.StealActions
}

// share gives all ranks each one's status, and keeps their loads for step. The
// loads are a type apart so that a static job's rounds do not pay for encoding them.
func (s *stealer) share(mine status) ([]status, error) {
	type both struct {
		Status status
		Steal  schedule.StealStatus
	}
	load := s.next
	s.next, s.sharedAt = schedule.StealStatus{}, time.Now()
	load.Load = s.comparer.backlog.load()
	if mine.Tasks == 0 && !s.state.Begun() {
		load.Room = s.room()
	}
	all, err := comm.Pool(s.rt, both{mine, load})
	statuses := make([]status, len(all))
	s.loads = make([]schedule.StealStatus, len(all))
	for rank, b := range all {
		statuses[rank], s.loads[rank] = b.Status, b.Steal
	}
	return statuses, err
}

// room leaves half of the free scratch alone, as sizes there are estimates, and the host's ranks share the rest.
func (s *stealer) room() steal.Room {
	memory, spill := s.exchanger.arena.Room()
	free, _, err := stage.Free(s.rt.Scratch)
	if err != nil {
		free = 0
	}
	scratch := min(spill, free/int64(len(s.rt.HostRanks()))) / 2
	if s.work.Files.PerRecord { // to stage one record is to stage its whole file
		var unstaged []input.File
		for i := range s.work.Files.Files {
			if f := s.work.Files.Files[i].Source(); !s.stager.records.Has(f) {
				unstaged = append(unstaged, f)
			}
		}
		scratch = max(0, scratch-records.Scratch(slices.Values(unstaged)))
	}
	return steal.Room{Memory: memory, Scratch: scratch}
}

func (s *stealer) step(statuses []schedule.Status) (a schedule.Actions, err error) {
	a, s.todo, err = s.state.Step(statuses, s.loads)
	return a, err
}

// act follows the round's other actions, which bring the items for the pairs that it starts.
func (s *stealer) act(kind string) {
	for _, from := range s.todo.StageFor {
		s.stats.Taken = record.AddMove(s.stats.Taken, record.Move{From: from, To: s.rt.Rank(), Prepared: 1})
	}
	if s.todo.HandOver {
		s.next.HandedOver = s.loader.handOver(s.state.HandOver)
	}
	for _, o := range s.todo.Failed {
		s.rt.Note(fmt.Sprintf("a host that was to take over some pairs could not prepare %s (%s), so they stayed where they were",
			badfiles.ShowPath(s.work.Files.Files[o.File].Path), o.Bad))
	}
	s.comparer.blockWeight.Store(s.todo.BlockWeight)
	for _, d := range s.todo.Start {
		w := window{files: d.Files, series: s.work.Kernel.Series(kind), blobs: make([]*blob.Blob, len(d.Files)), weights: s.state.Steals().Weights(d.Batch)}
		for at, file := range d.Files {
			w.blobs[at] = s.exchanger.items[file]
		}
		s.comparer.queue(w, d.Tiles)
		if d.From != d.To { // or the pairs have come back
			s.stats.Taken = record.AddMove(s.stats.Taken, record.Move{From: d.From, To: d.To, Pairs: s.values(d.Batch), Files: d.Fetched, Bytes: d.Bytes})
		}
	}
	if s.todo.Abandon {
		s.comparer.backlog.abandon(s.sharedAt)
	}
	if s.todo.Give {
		s.next.Grants = s.comparer.backlog.give(func(waiting []steal.Batch) ([]steal.Grant, []cut.Region) {
			return s.state.Steals().Give(s.rt.Rank(), waiting)
		})
	}
}

// wantsLargeBlocks reports whether a kernel's blocks are sums over the k-mer space. See steal.Config.LargeBlocks.
func wantsLargeBlocks(k *engine.Kernel) bool { return k.Slicer != nil && k.TileSize == 0 }

// values counts a batch's pairs as a rank's record does: with an ordered kernel, once for each direction that is missing.
func (s *stealer) values(b steal.Batch) int64 {
	n := b.Tiles.Pairs()
	if !s.work.Kernel.Ordered || s.work.Files.Rectangular {
		return n
	}
	if n *= 2; len(s.comparer.oneWay) > 0 {
		for _, t := range b.Tiles {
			for row, col := range engine.EachPair(t) {
				if a, b := b.Files[row], b.Files[col]; s.comparer.oneWay[results.Pair{Row: a, Col: b}] || s.comparer.oneWay[results.Pair{Row: b, Col: a}] {
					n--
				}
			}
		}
	}
	return n
}

// withGained adds the files that some ranks came to hold by stealing to those that the plan gave them.
func withGained(planned []int, s *schedule.Stealing, ranks ...int) []int {
	if s == nil || !s.Begun() {
		return planned
	}
	for _, r := range ranks {
		planned = append(planned, s.Steals().Gained(r)...)
	}
	slices.Sort(planned)
	return slices.Compact(planned)
}
