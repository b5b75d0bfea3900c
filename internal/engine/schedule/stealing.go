package schedule

import (
	"slices"
	"time"

	"allpairs/internal/engine/schedule/steal"
	"allpairs/internal/rank/budget"
)

// A StealStatus is what a rank tells the others besides its Status, with --schedule steal.
type StealStatus struct {
	Load   steal.Load
	Grants []steal.Grant

	// These are for the rounds before pairs can move.
	HandedOver []steal.Task
	Room       steal.Room // of a rank with no stage tasks
}

// StealActions are what a rank must do after its Actions.
type StealActions struct {
	StageFor []int // for each file in Actions.Stage that a rank has handed over, that rank
	HandOver bool  // it must call HandOver

	Failed      []Outcome        // files that some thief could not prepare, and whose pairs go back
	Start       []steal.Delivery // pairs that are now this rank's, and ready to compare
	Give        bool             // it must call Give, and put the grants in its next status
	Abandon     bool             // see steal.Actions
	BlockWeight float64          // see steal.State.BlockWeight
}

// A Stealing is a State whose ranks take pairs from each other, once all of them
// have the items for their part of the plan.
type Stealing struct {
	*State
	steals *steal.State // nil until then

	sizes  map[hostFile]int64 // of the items, on the hosts that prepared them
	first  []int64            // by file: the size of its first item
	loaded []loaded           // by rank

	sending steal.SendMeter
	loaders steal.Loaders // as of the last round
}

// loaded counts the files that a rank has prepared.
type loaded struct {
	files  int
	weight int64
}

type hostFile struct{ host, file int }

// NewStealing takes a state that has had no Step.
func NewStealing(s *State) *Stealing {
	return &Stealing{State: s, sizes: map[hostFile]int64{}, first: make([]int64, len(s.config.Files.Files)), loaded: make([]loaded, len(s.config.Cluster.Members))}
}

// Begun reports whether the ranks may now take pairs from each other.
func (s *Stealing) Begun() bool { return s.steals != nil }

// Step is State.Step, with a second status from each rank.
func (s *Stealing) Step(statuses []Status, loads []StealStatus) (Actions, StealActions, error) {
	statuses, tasks, from := s.hearHandOvers(statuses, loads)
	loading := func(s Status) bool { return s.Tasks > 0 || len(s.Outcomes) > 0 || !s.AllReady }
	if !s.Begun() && s.exchange.queue.Empty() && !slices.ContainsFunc(statuses, loading) {
		s.steals = steal.New(s.stealConfig(statuses, loads), statuses[0].Elapsed)
	}
	if s.Begun() {
		return s.steal(statuses, loads)
	}
	for rank, status := range statuses {
		for _, o := range status.Outcomes {
			s.sizes[hostFile{s.exchange.routes.Host[rank], o.File}], s.first[o.File] = o.Size, o.Size
			s.loaded[rank].files++
			s.loaded[rank].weight += s.exchange.routes.Weights[o.File] + 1
		}
	}
	a, err := s.State.Step(statuses)
	a.Stage = append(a.Stage, tasks...)
	s.sending.Add(statuses[0].Elapsed, a.Moves, !s.exchange.queue.Empty())
	return a, StealActions{StageFor: from, HandOver: s.behind(statuses, loads)}, err
}

func (s *Stealing) steal(statuses []Status, loads []StealStatus) (a Actions, more StealActions, err error) {
	all := make([]steal.Status, len(statuses))
	for rank, status := range statuses {
		all[rank] = steal.Status{Load: loads[rank].Load, Grants: loads[rank].Grants}
		for _, o := range status.Outcomes {
			if o.Bad != "" {
				all[rank].Failed, more.Failed = append(all[rank].Failed, o.File), append(more.Failed, o)
				continue
			}
			// The thief's copy must be the same as the others.
			if err := s.files.hear(s.config.Cluster.Members[rank].Host, o, s.config.Replicate > 0); err != nil {
				return a, more, err
			}
			all[rank].Prepared = append(all[rank].Prepared, steal.Item{File: o.File, Size: o.Size})
		}
	}
	next, self := s.steals.Step(statuses[0].Elapsed, all), s.config.Rank
	idle := !slices.ContainsFunc(statuses, func(s Status) bool { return s.Comparing })
	a = Actions{Done: idle && s.steals.Settled() && next.Start == nil, Moves: next.Moves, Kind: s.files.kind}
	for _, t := range next.Stage {
		if t.Rank == self {
			a.Stage = append(a.Stage, Task{File: t.File, Prepare: true, Fetch: true})
		}
	}
	more.Start = slices.DeleteFunc(next.Start, func(d steal.Delivery) bool { return d.To != self })
	more.Give, more.Abandon, more.BlockWeight = slices.Contains(next.Victims, self), slices.Contains(next.Abandon, self), s.steals.BlockWeight(self)
	return a, more, nil
}

// stealConfig takes the costs of sending and of preparing a file from what the job has seen of both.
func (s *Stealing) stealConfig(statuses []Status, loads []StealStatus) steal.Config {
	routes := s.exchange.routes
	c := steal.Config{Across: s.exchange.queue.Across(), Local: s.config.Local, LargeBlocks: s.config.LargeBlocks, SendTime: 1e-9, Sending: s.sending}
	for i, f := range s.files.catalog.Files {
		c.Files = append(c.Files, steal.File{Size: f.Size, Weight: routes.Weights[i] + 1, Scratch: s.scratch(i), Item: s.first[i], Bad: s.files.isBad(i)})
	}

	var loading, moving time.Duration
	var loaded, held int64
	for rank, status := range statuses {
		loading, moving, loaded = loading+status.Loading, moving+status.Moving, loaded+s.loaded[rank].weight
	}
	for rank, m := range s.config.Cluster.Members {
		r := steal.Rank{Host: routes.Host[rank], Threads: m.Threads, Room: loads[rank].Room, Transit: budget.Transit(m.Memory)}
		if r.PrepareTime = loading.Seconds() / float64(max(loaded, 1)); s.loaded[rank].files > 0 {
			r.PrepareTime = statuses[rank].Loading.Seconds() / float64(s.loaded[rank].weight)
		}
		for _, file := range routes.Needs[rank] {
			size, preparedHere := s.sizes[hostFile{r.Host, file}]
			if !preparedHere {
				size = s.first[file]
			}
			r.Holds, held = append(r.Holds, steal.Item{File: file, Size: size}), held+size
		}
		c.Ranks = append(c.Ranks, r)
	}
	if received := held - s.exchange.prepared; received > 0 {
		c.SendTime = moving.Seconds() / float64(received)
	}
	return c
}

// scratch estimates what staging and preparing a file takes there.
func (s *Stealing) scratch(file int) int64 {
	f := &s.files.catalog.Files[file]
	bytes, unpacked := f.Size, f.Source().Weight()
	if bytes == 0 { // a download, whose size is only assumed
		bytes, unpacked = s.exchange.routes.Weights[file], s.exchange.routes.Weights[file]
	}
	if s.config.Local {
		bytes += 2 * unpacked // with a guess at what --prepare makes of it
	}
	return bytes
}

// Steals returns the state of the stealing, which must have begun.
func (s *Stealing) Steals() *steal.State { return s.steals }

// Pause is as for a State, but shorter while a rank waits for pairs.
func (s *Stealing) Pause(elapsed time.Duration) time.Duration {
	if s.Begun() {
		return s.steals.Pause(s.State.Pause(elapsed))
	}
	return s.State.Pause(elapsed)
}
