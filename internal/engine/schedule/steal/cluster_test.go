// A State starts no goroutine, so the race detector would only slow these simulations down.
//go:build !race

package steal

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/placement"
)

// A simulation plays the workers of every rank, with made-up times. The workers
// run on between a round's statuses and the victims' answers, as real ones do.
type simulation struct {
	files, hosts, ranksPerHost, threads int

	pairTime func(a, b int) float64 // seconds, on a sound rank
	slowness func(rank int) float64 // 1 for a sound rank
	roundLag float64                // seconds that a suspended rank adds to every round

	staged    bool    // items do not go between hosts
	fetchTime float64 // seconds to send or to prepare a file
	room      Room    // that each rank can spare

	fails func(host, file int) bool // to be prepared for a thief
}

const itemSize = 1000

func inMemory(items int) Room { return Room{Memory: int64(items) * itemSize} }

// A history is what came of a simulation.
type history struct {
	seconds, static, ideal float64
	pairs, moved           int64
	fetched                int // files, in all
	mostGained             int // by one rank
	returned               int // grants that went back to their victims
}

type simulatedRank struct {
	waiting []Batch
	slots   []slot
	load    Load // Done, Blocks and Busy, of the finished pairs
	holds   map[int]bool
	staging []stagingFile
	grants  []Grant
}

// A slot runs a pair from start to end, or has been idle since end.
type slot struct{ start, end, weight float64 }

type stagingFile struct {
	file int
	end  float64
}

type simulatedCluster struct {
	simulation
	t        testing.TB
	ranks    []*simulatedRank
	state    *State
	twin     *State // another rank's, which is never asked to Give
	now      float64
	compared []bool // by pair
	history
}

func (s simulation) start(t testing.TB) *simulatedCluster {
	hosts := slices.Repeat([][]int{slices.Repeat([]int{s.threads}, s.ranksPerHost)}, s.hosts)
	plan, err := placement.New(placement.Request{Work: placement.Triangle(s.files), Hosts: hosts})
	if err != nil {
		t.Fatal(err)
	}
	c := &simulatedCluster{simulation: s, t: t, compared: make([]bool, s.files*s.files)}
	config := Config{Files: slices.Repeat([]File{{Size: itemSize, Weight: itemSize, Item: itemSize}}, s.files), Across: !s.staged, SendTime: s.fetchTime / itemSize}
	var work, speed float64
	for rank := range s.hosts * s.ranksPerHost {
		own := Batch{plan.Files(rank), plan.Tiles(rank)}
		r := &simulatedRank{waiting: []Batch{own}, slots: make([]slot, s.threads), holds: map[int]bool{}}
		described := Rank{Host: rank / s.ranksPerHost, Threads: s.threads, Room: s.room, Transit: 7500, PrepareTime: config.SendTime}
		for _, file := range own.Files {
			r.holds[file], described.Holds = true, append(described.Holds, Item{file, itemSize})
		}
		var seconds float64
		for _, tile := range own.Tiles {
			for row, col := range engine.EachPair(tile) {
				seconds += s.pairTime(min(own.Files[row], own.Files[col]), max(own.Files[row], own.Files[col]))
			}
		}
		rate := float64(s.threads) / s.slowness(rank)
		work, speed, c.static = work+seconds, speed+rate, max(c.static, seconds/rate)
		c.ranks, config.Ranks = append(c.ranks, r), append(config.Ranks, described)
	}
	c.ideal, c.state, c.twin = work/speed, New(config, 0), New(config, 0)
	return c
}

func (s simulation) run(t testing.TB) history {
	c := s.start(t)
	for c.round() {
		if c.now > 2*c.static+10 {
			t.Fatal("the ranks never finish")
		}
	}
	if want := int64(s.files * (s.files - 1) / 2); c.pairs != want {
		t.Fatalf("%d of %d pairs were compared", c.pairs, want)
	}
	for rank := range c.ranks {
		c.mostGained = max(c.mostGained, len(c.state.Gained(rank)))
	}
	return c.history
}

// round reports whether another is needed.
func (c *simulatedCluster) round() bool {
	const roundTime = 0.01
	c.advance(c.state.Pause(200*time.Millisecond).Seconds() + c.roundLag)
	statuses, elapsed := c.statuses(), seconds(c.now)
	a := c.state.Step(elapsed, statuses)
	if other := c.twin.Step(elapsed, statuses); !reflect.DeepEqual(a, other) {
		c.t.Fatalf("two ranks disagree: %+v and %+v", a, other)
	}
	c.advance(roundTime)
	c.act(a)
	return a.Start != nil || !c.state.Settled() || slices.ContainsFunc(statuses, func(s Status) bool { return s.Waiting+s.Running > 0 })
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// advance lets the workers run.
func (c *simulatedCluster) advance(by float64) {
	from := c.now
	c.now += by
	for rank, r := range c.ranks {
		for i := range r.slots {
			for s := &r.slots[i]; s.end <= c.now; {
				if s.weight > 0 {
					r.load.Done, r.load.Blocks, r.load.Busy = r.load.Done+s.weight, r.load.Blocks+1, r.load.Busy+seconds(s.end-s.start)
					s.weight, c.seconds = 0, max(c.seconds, s.end)
				}
				a, b, ok := r.nextPair()
				if !ok {
					break
				}
				if !r.holds[a] || !r.holds[b] || c.compared[a*c.files+b] {
					c.t.Fatalf("rank %d compares %d and %d again, or without their items", rank, a, b)
				}
				c.compared[a*c.files+b], c.pairs = true, c.pairs+1
				start := max(s.end, from)
				*s = slot{start, start + c.pairTime(a, b)*c.slowness(rank), pairWeight}
			}
		}
	}
}

var pairWeight = cut.NewWeights([]int64{itemSize, itemSize}).Of(cut.Region{{Rows: placement.Span{Hi: 2}, Cols: placement.Span{Hi: 2}, Triangle: true}})

func (r *simulatedRank) nextPair() (a, b int, ok bool) {
	if r.waiting = slices.DeleteFunc(r.waiting, func(b Batch) bool { return len(b.Tiles) == 0 }); len(r.waiting) == 0 {
		return 0, 0, false
	}
	first := &r.waiting[0]
	for {
		last := len(first.Tiles) - 1
		tile := first.Tiles[last]
		if first.Tiles = first.Tiles[:last]; tile.Pairs() == 1 {
			a, b = first.Files[tile.Rows.Lo], first.Files[tile.Cols.Hi-1]
			return min(a, b), max(a, b), true
		}
		first.Tiles = append(first.Tiles, halve(tile, true)...)
	}
}

func (c *simulatedCluster) statuses() []Status {
	statuses := make([]Status, len(c.ranks))
	for rank, r := range c.ranks {
		s := Status{Load: r.load, Grants: r.grants}
		s.Slots, r.grants = c.threads, nil
		for _, b := range r.waiting {
			s.WaitingPairs += b.Tiles.Pairs()
		}
		for _, slot := range r.slots {
			if slot.weight > 0 {
				s.Running, s.Busy = s.Running+slot.weight, s.Busy+seconds(c.now-slot.start)
			} else {
				s.FreeSlots++
			}
		}
		s.Waiting, s.Unfinished, s.Busy = float64(s.WaitingPairs)*pairWeight, s.Running, s.Busy/time.Duration(c.threads)
		for ; len(r.staging) > 0 && r.staging[0].end <= c.now; r.staging = r.staging[1:] {
			if file := r.staging[0].file; c.fails != nil && c.fails(rank/c.ranksPerHost, file) {
				s.Failed = append(s.Failed, file)
			} else {
				r.holds[file], s.Prepared = true, append(s.Prepared, Item{file, itemSize})
			}
		}
		statuses[rank] = s
	}
	return statuses
}

func (c *simulatedCluster) act(a Actions) {
	for _, t := range a.Stage {
		r, free := c.ranks[t.Rank], c.now
		if len(r.staging) > 0 {
			free = r.staging[len(r.staging)-1].end
		}
		r.staging = append(r.staging, stagingFile{t.File, free + c.fetchTime})
	}
	received, most := map[int32]int64{}, int64(0)
	for _, m := range a.Moves {
		to := int(m.To[0])
		if !c.ranks[m.From].holds[m.File] || c.ranks[to].holds[m.File] || c.staged && to/c.ranksPerHost != m.From/c.ranksPerHost {
			c.t.Fatalf("the move %+v is not possible, or not needed", m)
		}
		c.ranks[to].holds[m.File] = m.Off+m.Len == m.Size
		received[m.To[0]] += m.Len
		most = max(most, received[m.To[0]])
	}
	if most > 0 && !c.staged {
		c.advance(float64(most) / itemSize * c.fetchTime)
	}
	for _, d := range a.Start {
		r := c.ranks[d.To]
		if r.waiting = append(r.waiting, Batch{d.Files, slices.Clone(d.Tiles)}); d.To == d.From {
			c.returned++
		} else {
			c.moved, c.fetched = c.moved+d.Tiles.Pairs(), c.fetched+d.Fetched
		}
	}
	for _, victim := range a.Victims {
		r := c.ranks[victim]
		var left []cut.Region
		r.grants, left = c.state.Give(victim, r.waiting)
		for i := range left {
			r.waiting[i].Tiles = left[i]
		}
	}
}

// random returns a number from 0 up to 1 that depends only on its arguments.
func random(seed uint64, a, b int) float64 {
	x := (seed*1_000_003+uint64(a))*1_000_003 + uint64(b)
	for range 3 {
		x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	}
	return float64(x>>11) / (1 << 53)
}

// hundredfold is from 1 to 100 for a number from 0 to 1.
func hundredfold(x float64) float64 { return math.Pow(100, x) }
