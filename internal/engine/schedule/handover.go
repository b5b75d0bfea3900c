package schedule

import (
	"slices"

	"allpairs/internal/engine/schedule/steal"
)

// hearHandOvers returns the statuses with each file that was handed over counted on its new
// rank, so that the inputs cannot be accepted without it, and this rank's new tasks.
func (s *Stealing) hearHandOvers(statuses []Status, loads []StealStatus) (_ []Status, tasks []Task, from []int) {
	statuses = slices.Clone(statuses)
	self, host, e := s.config.Rank, s.exchange.routes.Host, &s.exchange
	for giver, load := range loads {
		for _, t := range load.HandedOver {
			task := Task{File: t.File, Prepare: true}
			statuses[t.Rank].Tasks++
			if t.Rank == self {
				tasks, from = append(tasks, task), append(from, giver)
			}
			// Should the hosts stop exchanging, each must still prepare the file just once.
			switch {
			case host[t.Rank] == host[giver]:
			case giver == self:
				e.fallback = append(e.fallback, task)
			case host[t.Rank] == host[self]:
				e.fallback = slices.DeleteFunc(e.fallback, func(t Task) bool { return t.File == task.File })
			}
		}
	}
	return statuses, tasks, from
}

// behind notes how the loaders stand, and reports whether this rank should call HandOver.
func (s *Stealing) behind(statuses []Status, loads []StealStatus) bool {
	ranks := make([]steal.Loader, len(statuses))
	for rank, status := range statuses {
		ranks[rank] = steal.Loader{Tasks: status.Tasks, Done: s.loaded[rank].files, Busy: status.Loading, Scratch: loads[rank].Room.Scratch}
	}
	s.loaders = steal.NewLoaders(ranks, statuses[0].Elapsed)
	return !s.config.KeepsCopies && s.loaders.Behind(s.config.Rank) // with KeepsCopies, the user has said where files are read
}

// HandOver takes the tasks that this rank has not begun, and returns those that
// it should leave to others, for its next status.
func (s *Stealing) HandOver(waiting []Task) []steal.Task {
	var chores []steal.Chore
	for _, t := range waiting {
		if t.Prepare {
			chores = append(chores, steal.Chore{File: t.File, Scratch: s.scratch(t.File), Others: s.exchange.queue.Receivers(s.config.Rank, t.File)})
		}
	}
	return s.loaders.HandOver(s.config.Rank, chores)
}
