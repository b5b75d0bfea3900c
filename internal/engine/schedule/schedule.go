// Package schedule decides what a rank does next while it carries out a plan.
//
// The ranks meet in rounds. In each, every rank gives its Status to all, and
// passes the statuses to its own State, which answers with Actions. All states
// see the same statuses, so they agree on which files are bad and on what is
// sent where, with no further messages.
//
// A State starts no goroutine, reads no clock and touches no file. Package
// pipeline carries its actions out.
package schedule

import (
	"slices"
	"time"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/schedule/route"
	"allpairs/internal/rank"
	"allpairs/placement"
)

// Config is all that a State follows from. Ranks differ only in Rank.
type Config struct {
	Rank    int
	Cluster rank.Cluster
	Files   catalog.Catalog
	Plan    plan.Plan

	Exchange    Exchange
	KeepsCopies bool // see plan.Options
	SkipBad     bool
	Replicate   int  // see engine.Kernel
	Local       bool // see engine.Hints
	LargeBlocks bool // see steal.Config

	// Overwriting says that earlier results will be discarded, so nothing may be
	// saved until every input has proved good.
	Overwriting bool

	Checkpoint time.Duration
}

// A Status is what a rank tells the others in a round.
type Status struct {
	Outcomes []Outcome // since the last round
	Tasks    int       // stage tasks that it has not finished

	Comparing bool  // it has pairs that are ready and not yet compared
	Compared  int64 // pairs, with a share of the blocks under way
	AllReady  bool  // State.AllReady

	Elapsed   time.Duration
	Loading   time.Duration // while it had stage tasks
	Moving    time.Duration // in sending and receiving items
	Preparing time.Duration // in finished calls to Prepare, summed over threads
	Preparers int           // calls to Prepare that it can make at once
	Saturated bool          // every preparer is at work
}

// Actions are what a rank must do after a round, in the order of the fields.
type Actions struct {
	Done bool // all ranks have finished

	// Accepted is set once, when every input is known and the job goes ahead.
	Accepted *catalog.Catalog

	SlowNetwork bool // exchanging between hosts has just been given up
	Stage       []Task
	Moves       []route.Move // all ranks', for one collective call
	Gone        []int        // files that this rank prepared, and has no more to send of after Moves

	Kind    string         // of the files in Record and Compare
	Record  []catalog.File // files that no journal has as they are now
	Compare *Window
}

// A Window is the pairs, now ready to compare, whose later file is in a span of the rank's files.
type Window struct {
	Span  placement.Span
	Bad   []int   // positions up to the span's end that hold bad files
	Sizes []int64 // of the whole items, by position up to there
}

// A State is one rank's view of a plan being carried out.
type State struct {
	config   Config
	files    fileStatus
	exchange exchange
	ready    readiness

	accepted bool
	tasks    int // unfinished, on all ranks
	outcomes int // heard so far
}

// New returns a rank's state, and its first stage tasks.
func New(c Config) (*State, []Task) {
	routes := route.New(needs(c), c.Exchange != WithinHosts)
	first, fallback := assignTasks(c, routes)
	return &State{
		config:   c,
		files:    newFileStatus(c.Files),
		exchange: newExchange(c, routes, fallback),
		ready:    newReadiness(routes.Needs[c.Rank], c.Plan.Teams.Of(c.Rank)),
	}, first
}

// Step takes the statuses of one round, by rank. An error ends the job, and all
// ranks get it in the same round.
func (s *State) Step(statuses []Status) (a Actions, err error) {
	s.tasks = 0
	for from, status := range statuses {
		s.tasks, s.outcomes = s.tasks+status.Tasks, s.outcomes+len(status.Outcomes)
		for _, o := range status.Outcomes {
			if err := s.hear(from, o); err != nil {
				return a, err
			}
		}
	}
	busy := func(s Status) bool { return s.Tasks > 0 || s.Comparing || !s.AllReady }
	if s.exchange.queue.Empty() && !slices.ContainsFunc(statuses, busy) {
		return Actions{Done: true}, nil
	}

	if s.tasks == 0 && !s.accepted {
		if a.Accepted, err = s.files.accept(s.config); err != nil {
			return a, err
		}
		s.accepted = true
	}
	if a.SlowNetwork = s.exchange.tooSlow(statuses); a.SlowNetwork {
		a.Stage = slices.DeleteFunc(s.exchange.fallBack(), func(t Task) bool { return s.files.isBad(t.File) })
	}
	a.Moves = s.exchange.next()
	a.Gone = s.exchange.queue.Gone(s.config.Rank)
	s.ready.receive(a.Moves)

	if kind, safe := s.kind(); safe {
		a.Kind, a.Record = kind, s.files.takeUnsaved(kind)
		a.Compare = s.ready.next(s.config, statuses, s.files.isBad)
	}
	return a, nil
}

func (s *State) hear(from int, o Outcome) error {
	host := s.config.Cluster.Members[from].Host
	if o.Bad != "" && s.accepted {
		return s.files.badOnOneHost(host, o)
	}
	if err := s.files.hear(host, o, s.config.Replicate > 0); err != nil || o.Bad != "" {
		return err
	}
	s.exchange.add(from, o)
	s.ready.prepared(from, o)
	return nil
}

// kind returns the kind of the files, and whether to save results under it. That
// may begin before all files are known: at worst the work is then in vain.
func (s *State) kind() (kind string, safe bool) {
	if s.accepted {
		return s.files.kind, true
	}
	kind, one := s.files.onlyKind()
	return kind, one && !s.files.willBeRefused(s.config) && !s.config.Overwriting
}

// AllReady reports whether the inputs are accepted, and all this rank's pairs given out in windows.
func (s *State) AllReady() bool {
	return s.accepted && s.ready.started == len(s.ready.needs)
}

// Pause is how long a rank whose workers are busy should leave them the CPUs
// before the next round.
func (s *State) Pause(elapsed time.Duration) time.Duration {
	const shortest, longest = 10 * time.Millisecond, 200 * time.Millisecond
	switch {
	case !s.exchange.queue.Empty():
		return 0
	case s.accepted:
		return longest
	}
	return min(max(elapsed/20, shortest), longest)
}

// Preparing returns how many files the ranks have prepared, and how many they have yet to.
func (s *State) Preparing() (done, left int) { return s.outcomes, s.tasks }

// Files returns the catalog, with the facts that were heard and without the bad files.
func (s *State) Files() catalog.Catalog { return s.files.good() }

// Exchanged reports whether items went between hosts, from start to finish.
func (s *State) Exchanged() bool { return s.exchange.crossed > 0 && s.exchange.queue.Across() }

// GaveUpNetwork reports whether the hosts began by exchanging items, and stopped.
func (s *State) GaveUpNetwork() bool {
	return s.config.Exchange == WhileFaster && !s.exchange.queue.Across()
}
