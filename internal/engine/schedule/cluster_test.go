package schedule

import (
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/schedule/route"
	"allpairs/internal/engine/schedule/steal"
	"allpairs/internal/rank"
	"allpairs/placement"
)

// A simulation plays the workers of every rank, with made-up times.
type simulation struct {
	files, hosts, ranksPerHost int
	config                     Config // but for what follows from the three above

	slices        int // all of an item's are as large as the whole
	itemSize      int64
	filesPerRound int           // that a rank prepares
	prepareTime   time.Duration // for a file
	sendTime      time.Duration // for an item, between hosts
	waitsOnDisk   bool          // the time goes in staging, and the CPUs are idle

	// With handOver, the ranks hand files over as in --schedule steal, and rank 0 prepares them in every tenth round only.
	handOver bool

	// outcome, if set, changes what a rank finds out about a file.
	outcome func(rank int, o *Outcome)
}

// A history is what came of a simulation.
type history struct {
	err          error
	files        catalog.Catalog
	compared     map[[2]int]int // how often, by pair
	prepared     map[[2]int]int // how often, by host and file
	recorded     map[int]int    // how often, by file, on rank 0
	windows      int            // the most that a rank had
	early        bool           // pairs were ready before the inputs were accepted
	slowNetworks int            // how many ranks gave up the network
	exchanged    bool
	handedOver   int
}

type simulatedRank struct {
	state   *State
	tasks   []Task
	status  Status
	bytes   map[int]int64 // of each item that it has
	windows int

	stealing *Stealing
	given    []steal.Task
}

func (s simulation) setUp(t *testing.T) (ranks []*simulatedRank, c Config) {
	c = s.config
	c.Checkpoint = time.Minute
	for host := range s.hosts {
		c.Cluster.Hosts = append(c.Cluster.Hosts, nil)
		for range s.ranksPerHost {
			c.Cluster.Hosts[host] = append(c.Cluster.Hosts[host], len(c.Cluster.Members))
			c.Cluster.Members = append(c.Cluster.Members, rank.Member{Host: "node" + strconv.Itoa(host), Threads: 1, Memory: 100 << 20})
		}
	}
	c.Files.Files = make([]catalog.File, s.files)
	for i := range c.Files.Files {
		f := &c.Files.Files[i]
		f.Path, f.Size, f.Number, f.Unsaved = "/f"+strconv.Itoa(i), 1000, i, true
	}
	var err error
	if c.Plan, err = plan.New(c.Cluster, plan.Options{Slices: plan.Slices(s.slices)}, placement.Sum, c.Files, results.Missing{Work: c.Files.Work()}); err != nil {
		t.Fatal(err)
	}
	for c.Rank = range c.Cluster.Members {
		r := &simulatedRank{status: Status{Preparers: 1}, bytes: map[int]int64{}}
		r.state, r.tasks = New(c)
		r.stealing = NewStealing(r.state)
		ranks = append(ranks, r)
	}
	return ranks, c
}

func (s simulation) run(t *testing.T) history {
	t.Helper()
	ranks, c := s.setUp(t)
	h := history{compared: map[[2]int]int{}, prepared: map[[2]int]int{}, recorded: map[int]int{}}
	for round := range 10_000 {
		var statuses []Status
		var loads []StealStatus
		for i, r := range ranks {
			own := s
			if s.handOver && i == 0 && round%10 != 9 {
				own.filesPerRound, r.status.Loading = 0, r.status.Loading+time.Second
			}
			statuses = append(statuses, own.work(c, i, r, &h))
			loads = append(loads, StealStatus{HandedOver: r.given, Room: steal.Room{Scratch: 1 << 30}})
			h.handedOver, r.given = h.handedOver+len(r.given), nil
		}
		all, errs := make([]Actions, len(ranks)), make([]error, len(ranks))
		for i, r := range ranks {
			all[i], errs[i] = s.step(r, statuses, loads)
			if (errs[i] == nil) != (errs[0] == nil) || all[i].Done != all[0].Done || len(all[i].Moves) != len(all[0].Moves) {
				t.Fatalf("ranks 0 and %d disagree: %+v, %v and %+v, %v", i, all[0], errs[0], all[i], errs[i])
			}
		}
		if h.err = errs[0]; h.err != nil || all[0].Done {
			h.files, h.exchanged = ranks[0].state.Files(), ranks[0].state.Exchanged()
			return h
		}
		for _, f := range all[0].Record {
			h.recorded[f.Number]++
		}
		for i, r := range ranks {
			if first := all[c.Plan.Teams.Of(i)[0]]; !reflect.DeepEqual(all[i].Compare, first.Compare) {
				t.Fatalf("rank %d has the window %+v, and its team %+v", i, all[i].Compare, first.Compare)
			}
			s.act(t, c, i, r, all[i], &h)
		}
	}
	t.Fatal("the ranks never finish")
	return h
}

func (s simulation) step(r *simulatedRank, statuses []Status, loads []StealStatus) (Actions, error) {
	if !s.handOver {
		return r.state.Step(statuses)
	}
	a, more, err := r.stealing.Step(statuses, loads)
	if more.HandOver {
		r.tasks, a.Stage = append(r.tasks, a.Stage...), nil
		r.given = r.stealing.HandOver(r.tasks)
		for _, given := range r.given {
			r.tasks = slices.DeleteFunc(r.tasks, func(t Task) bool { return t.File == given.File })
		}
	}
	return a, err
}

// work does some of a rank's tasks, and returns its status.
func (s simulation) work(c Config, i int, r *simulatedRank, h *history) Status {
	r.status.Outcomes = nil
	r.status.Elapsed += time.Millisecond
	for n := 0; n < s.filesPerRound && len(r.tasks) > 0; n++ {
		o := Outcome{File: r.tasks[0].File, Size: s.itemSize, Hash: "hash", Facts: engine.Facts{Kind: "protein"}}
		if c.Plan.Teams.Sliced() {
			o.Slices = slices.Repeat([]int64{s.itemSize}, 1+slices.Max(c.Plan.Teams.SliceOf))
		}
		if s.outcome != nil {
			s.outcome(i, &o)
		}
		r.tasks, r.bytes[o.File], r.status.Outcomes = r.tasks[1:], o.Size, append(r.status.Outcomes, o)
		h.prepared[[2]int{c.Cluster.HostOf(i), o.File}]++
		r.status.Elapsed += s.prepareTime
		if r.status.Loading += s.prepareTime; !s.waitsOnDisk {
			r.status.Preparing += s.prepareTime
		}
	}
	r.status.Tasks, r.status.AllReady = len(r.tasks), r.state.AllReady()
	return r.status
}

func (s simulation) act(t *testing.T, c Config, i int, r *simulatedRank, a Actions, h *history) {
	if a.SlowNetwork {
		h.slowNetworks++
	}
	r.tasks = append(r.tasks, a.Stage...)
	for _, m := range a.Moves {
		if slices.Contains(m.To, int32(i)) {
			if r.bytes[m.File] += m.Len; m.Slice != route.Whole && m.Slice != c.Plan.Teams.SliceOf[i] {
				t.Fatalf("rank %d is sent slice %d", i, m.Slice)
			}
			if c.Cluster.HostOf(m.From) != c.Cluster.HostOf(i) {
				r.status.Moving += time.Duration(float64(s.sendTime) * float64(m.Len) / float64(m.Size))
			}
		}
	}
	if a.Compare == nil {
		return
	}
	r.windows++
	h.windows, h.early = max(h.windows, r.windows), h.early || !r.state.accepted
	needs := c.Plan.Files(i)
	for _, tile := range cut.Window(c.Plan.Tiles(i), a.Compare.Span) {
		for row, col := range engine.EachPair(tile) {
			if slices.Contains(a.Compare.Bad, row) || slices.Contains(a.Compare.Bad, col) {
				continue
			}
			for _, file := range []int{needs[row], needs[col]} {
				if r.bytes[file] != s.itemSize {
					t.Fatalf("rank %d compares file %d with %d of its %d bytes", i, file, r.bytes[file], s.itemSize)
				}
			}
			if c.Plan.Teams.Of(i)[0] == i {
				h.compared[[2]int{min(needs[row], needs[col]), max(needs[row], needs[col])}]++
			}
		}
	}
}

// checkComplete sees that each pair of the good files was compared once, and each such file recorded once.
func (h history) checkComplete(t *testing.T, good int) {
	t.Helper()
	if h.err != nil || len(h.files.Files) != good {
		t.Fatalf("%d good files, want %d; error %v", len(h.files.Files), good, h.err)
	}
	for i, a := range h.files.Files {
		if h.recorded[a.Number] != 1 {
			t.Fatalf("%s was recorded %d times", a.Path, h.recorded[a.Number])
		}
		for _, b := range h.files.Files[i+1:] {
			if n := h.compared[[2]int{a.Number, b.Number}]; n != 1 {
				t.Fatalf("%s and %s were compared %d times", a.Path, b.Path, n)
			}
		}
	}
}
