// Package steal moves pairs from the ranks that are furthest behind to those that
// are running out, once every rank has the items for its part of the plan.
//
// A steal takes two rounds, and more if files must travel:
//
//  1. Step matches thieves with victims by their measured rates (match.go).
//  2. Each victim calls Give on the pairs that it has not begun (give.go), and
//     puts the grants in its next Status. Only the victim knows which those are, as
//     its workers keep running, so no pair can be computed twice or lost.
//  3. Step hears the grants, and has the thief sent the items that it lacks, or has it
//     prepare them (supply.go). When they are all there, the thief starts.
//
// Before that, a slow rank may hand over files that it was to prepare (preparing.go).
//
// Every rank keeps a State, and they agree because they hear the same statuses.
// A State starts no goroutine, reads no clock and touches no file.
package steal

import (
	"slices"
	"time"

	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/schedule/route"
)

// Config is all that a State follows from.
type Config struct {
	Ranks []Rank
	Files []File

	// Across says that items may be sent between hosts. If not, a thief whose
	// host lacks a file stages and prepares it.
	Across bool

	// Local says that an item only names a file on its host's scratch.
	Local bool

	// LargeBlocks says that small blocks are slow, and that a running one can be abandoned. See blocks.go.
	LargeBlocks bool

	SendTime float64   // the least seconds for a byte of an item
	Sending  SendMeter // as it stands when stealing begins
}

// A Rank is how one stands when stealing begins.
type Rank struct {
	Host, Threads int
	Holds         []Item
	Room          Room
	Transit       int64   // the most bytes that it sends and takes in a round
	PrepareTime   float64 // seconds to stage and prepare a unit of a file's Weight
}

// A File is an input that has been prepared.
type File struct {
	Size    int64 // as stored, or 0 if that is unknown
	Weight  int64 // how much work it is to stage and prepare
	Scratch int64 // that staging and preparing it takes
	Item    int64 // the size of its item
	Bad     bool
}

// Room is the bytes that a rank can spare for more files.
type Room struct{ Memory, Scratch int64 }

// A Batch is some pairs.
type Batch struct {
	Files []int
	Tiles cut.Region // over positions in Files
}

// A Grant is pairs that one rank has given up for another.
type Grant struct {
	From, To int
	Batch
}

// A Status is what a rank tells the others in a round.
type Status struct {
	Load
	Grants []Grant // its answer to the last round

	// Of the files that it was told to stage, those that have been prepared
	// since the last round, and those that could not be.
	Prepared []Item
	Failed   []int
}

// An Item is a prepared file.
type Item struct {
	File int
	Size int64
}

// Actions are what the ranks must do after a round, in the order of the fields.
// They name their ranks, as they are the same for all.
type Actions struct {
	Stage   []Task
	Moves   []route.Move // for one collective call
	Start   []Delivery
	Victims []int // they must call Give
	Abandon []int // they must stop their running blocks, whose pairs then wait again
}

// A Task is a file for a rank to stage and prepare.
type Task struct{ Rank, File int }

// A Delivery is a grant whose thief has all its items. If the thief could not
// prepare one, the pairs go back to the victim, and To is From.
type Delivery struct {
	Grant
	Fetched int   // the files that the thief was sent, or read, for these pairs
	Bytes   int64 // of those
}

// A State is the ranks' common view of who has which work and files.
type State struct {
	config   Config
	paces    []pace
	supply   supply
	requests []request // of the last round

	elapsed time.Duration
	gap     float64 // seconds: the longest between recent rounds
	rate    float64 // of all ranks together
	horizon float64 // seconds until all would finish, if the work could be shared evenly
	hungry  bool    // some rank is running out, and another has pairs to spare
}

// New returns the state of a job in which stealing begins at some time.
func New(c Config, elapsed time.Duration) *State {
	return &State{config: c, paces: make([]pace, len(c.Ranks)), supply: newSupply(c), elapsed: elapsed}
}

// Step takes the statuses of one round, by rank, and the time of the round on one rank's clock.
func (s *State) Step(elapsed time.Duration, statuses []Status) (a Actions) {
	s.measure(elapsed, statuses)
	for rank, status := range statuses {
		for _, item := range status.Prepared {
			s.supply.prepared(rank, item)
		}
		for _, file := range status.Failed {
			s.supply.failed(rank, file)
		}
	}
	for _, status := range statuses {
		for _, g := range status.Grants {
			a.Stage = append(a.Stage, s.supply.order(g, s.Weights(g.Batch).Of(g.Tiles))...)
		}
	}
	var ready []*order
	a.Moves, ready = s.supply.next()
	s.supply.sending.Add(elapsed, a.Moves, !s.supply.queue.Empty())
	for _, o := range ready {
		a.Start = append(a.Start, o.Delivery)
		s.paces[o.To].add(o.work, o.Tiles.Pairs())
	}
	s.forecast()
	a.Abandon = s.overlong()

	// After a round of requests comes a pause, or ranks that were refused would never let the workers be.
	if s.requests != nil {
		s.noteRefusals(statuses)
		s.requests = nil
		return a
	}
	s.requests = s.match()
	for _, r := range s.requests {
		a.Victims = append(a.Victims, r.victim)
	}
	slices.Sort(a.Victims)
	a.Victims = slices.Compact(a.Victims)
	return a
}

// Settled reports whether no pairs are on their way from one rank to another, and no items.
func (s *State) Settled() bool { return s.supply.settled() }

// Pause is how long a rank whose workers are busy should leave them the CPUs
// before the next round, if it would otherwise do so for longest.
func (s *State) Pause(longest time.Duration) time.Duration {
	switch {
	case s.requests != nil || !s.supply.queue.Empty():
		return 0
	case s.hungry || !s.Settled():
		return longest / 4
	}
	return longest
}

// Gained lists the files whose items a rank has come to hold by stealing.
func (s *State) Gained(rank int) []int { return s.supply.gained[rank] }

// Weights returns the weights of a batch's files.
func (s *State) Weights(b Batch) cut.Weights {
	sizes := make([]int64, len(b.Files))
	for at, file := range b.Files {
		sizes[at] = s.config.Files[file].Item
	}
	return cut.NewWeights(sizes)
}
