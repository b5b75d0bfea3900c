// A State starts no goroutine, so the race detector would only slow these simulations down.
//go:build !race

package steal

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/placement"
)

func sound(int) float64 { return 1 }

func every(nth int, slowness float64) func(int) float64 {
	return func(rank int) float64 {
		if rank%nth == 1 {
			return slowness
		}
		return 1
	}
}

func always(seconds float64) func(a, b int) float64 { return func(int, int) float64 { return seconds } }

// large has 1,024 ranks, with about 120 pairs and a minute of work each.
func large() simulation {
	return simulation{files: 500, hosts: 1024, ranksPerHost: 1, threads: 1, pairTime: always(0.5), slowness: sound, fetchTime: 0.01, room: inMemory(500)}
}

// small has 4 ranks, with about 20 s of work each.
func small() simulation {
	return simulation{files: 57, hosts: 4, ranksPerHost: 1, threads: 1, pairTime: always(0.05), slowness: sound, fetchTime: 0.01, room: inMemory(57)}
}

func TestUnevenJobsFinishNearTheIdeal(t *testing.T) {
	cases := map[string]func(s *simulation){
		"one slow rank":    func(s *simulation) { s.slowness = every(s.hosts, 4) },
		"a quarter slow":   func(s *simulation) { s.slowness = every(4, 4) },
		"a suspended rank": func(s *simulation) { s.slowness, s.roundLag = every(s.hosts, 4), 0.75 },
		"a slow host, for commands": func(s *simulation) {
			s.hosts, s.ranksPerHost, s.staged, s.fetchTime = s.hosts/2, 2, true, 0.1
			s.slowness = func(rank int) float64 { return every(16, 4)(rank / 2) }
		},
		"several threads": func(s *simulation) { s.threads, s.pairTime, s.slowness = 4, always(2*s.pairTime(0, 1)), every(4, 4) },
		"pairs that vary a hundredfold": func(s *simulation) {
			least := s.pairTime(0, 1) / 20
			s.pairTime = func(a, b int) float64 { return least * hundredfold(random(1, a, b)) }
		},
		"a corner of hard pairs": func(s *simulation) {
			hard, files := 4*s.pairTime(0, 1), s.files
			s.pairTime = func(_, b int) float64 {
				if b < files/2 {
					return hard
				}
				return hard / 100
			}
		},
	}
	for name, change := range cases {
		for _, s := range []simulation{small(), large()} {
			t.Run(fmt.Sprintf("%s/%d ranks", name, s.hosts), func(t *testing.T) {
				change(&s)
				h := s.run(t)
				t.Logf("%.2f of the ideal, and static %.2f; moved %d of %d pairs, and %d files", h.seconds/h.ideal, h.static/h.ideal, h.moved, h.pairs, h.fetched)
				if h.seconds > 1.25*h.ideal || h.seconds > h.static {
					t.Errorf("took %.1f s; the ideal is %.1f s, and the static plan takes %.1f s", h.seconds, h.ideal, h.static)
				}
			})
		}
	}
}

func TestEvenRanksKeepTheirPairs(t *testing.T) {
	for _, s := range []simulation{small(), large()} {
		usual := s.pairTime(0, 1)
		s.pairTime = func(a, b int) float64 { return usual * (0.9 + 0.2*random(2, a, b)) }
		if h := s.run(t); h.moved > h.pairs/200 || h.seconds > 1.001*h.static {
			t.Errorf("%d ranks moved %d of %d pairs, and took %.2f s for the static plan's %.2f s", s.hosts, h.moved, h.pairs, h.seconds, h.static)
		}
	}
}

func TestFilesMoveOnlyIfTheyAreWorthItAndFit(t *testing.T) {
	for _, staged := range []bool{false, true} {
		s := small()
		s.hosts, s.slowness, s.staged = 9, every(9, 4), staged // on these, some pairs have both files on two hosts
		cheap := s.run(t)

		s.fetchTime = 1000
		if h := s.run(t); h.fetched > 0 || h.moved == 0 || h.seconds >= h.static {
			t.Errorf("with dear files: %+v", h)
		}
		s.fetchTime, s.room = 0.01, inMemory(2)
		if h := s.run(t); h.mostGained != 2 || cheap.mostGained <= 2 {
			t.Errorf("a rank gained %d files with room for 2, and %d with room for all", h.mostGained, cheap.mostGained)
		}
	}
}

func TestAnItemIsNotCountedAsPartlyInMemory(t *testing.T) {
	s := small()
	s.hosts, s.slowness = 9, every(9, 4)
	for scratch, want := range map[int64]int{itemSize * 3 / 4: 2, itemSize * 7 / 4: 3} {
		s.room = Room{Memory: itemSize * 5 / 2, Scratch: scratch}
		if h := s.run(t); h.mostGained != want {
			t.Errorf("a rank with %+v gained %d items of %d bytes, not %d", s.room, h.mostGained, itemSize, want)
		}
	}
}

func TestPairsGoBackIfAThiefCannotPrepareAFile(t *testing.T) {
	s := small()
	s.hosts, s.ranksPerHost, s.staged, s.slowness = 7, 2, true, every(14, 10)
	s.fails = func(_, file int) bool { return file%2 == 0 }
	if h := s.run(t); h.returned == 0 {
		t.Errorf("no pairs went back: %+v", h)
	}
}

// The simulation itself fails on a pair that is lost, compared twice, or compared without its items.
func TestEveryPairOnceOnRandomClusters(t *testing.T) {
	var moved int64
	for seed := range uint64(150) {
		draws := 0
		upTo := func(most int) int { draws++; return 1 + int(random(seed, -1, draws)*float64(most)) }
		s := simulation{
			files: 1 + upTo(40), hosts: upTo(6), ranksPerHost: upTo(3), threads: upTo(3), staged: upTo(2) == 1, room: inMemory(upTo(20) - 1), fetchTime: 0.001 * float64(upTo(100)),
			pairTime: func(a, b int) float64 { return 0.002 * hundredfold(random(seed, a, b)) },
			slowness: func(rank int) float64 { return hundredfold(random(seed, -2, rank) * 0.6) },
			fails:    func(host, file int) bool { return random(seed, -3-host, file) < 0.05 },
		}
		moved += s.run(t).moved
	}
	if moved < 1000 {
		t.Errorf("only %d pairs moved", moved)
	}
}

func TestAThiefFirstGetsThePairsOfItsOwnFiles(t *testing.T) {
	const files, held, bad = 20, 10, 3
	config := Config{Files: slices.Repeat([]File{{Size: itemSize, Item: itemSize}}, files), Across: true}
	config.Files[bad].Bad = true
	all := Batch{Tiles: cut.Region{{Rows: placement.Span{Hi: files}, Cols: placement.Span{Hi: files}, Triangle: true}}}
	config.Ranks = []Rank{{Host: 0, Threads: 1}, {Host: 1, Threads: 1, Room: Room{Memory: files * itemSize}}}
	for file := range files {
		all.Files, config.Ranks[0].Holds = append(all.Files, file), append(config.Ranks[0].Holds, Item{file, itemSize})
	}
	config.Ranks[1].Holds = config.Ranks[0].Holds[:held]

	s, pairs := New(config, 0), all.Tiles.Pairs()
	behind := Load{Waiting: float64(pairs) * pairWeight, WaitingPairs: pairs, Done: pairWeight, Slots: 1, Busy: time.Second}
	idle := Load{Done: 100 * pairWeight, Slots: 1, Busy: time.Second}
	if a := s.Step(time.Second, []Status{{Load: behind}, {Load: idle}}); !slices.Equal(a.Victims, []int{0}) {
		t.Fatalf("the victims are %v", a.Victims)
	}
	grants, left := s.Give(0, []Batch{all})
	if len(grants) != 2 || slices.Max(grants[0].Files) >= held || grants[0].Tiles.Pairs() != (held-1)*(held-2)/2 {
		t.Fatalf("the first of two grants should be all the pairs of the thief's good files: %+v", grants)
	}
	for _, tile := range grants[1].Tiles {
		for row, col := range engine.EachPair(tile) {
			if a, b := grants[1].Files[row], grants[1].Files[col]; a >= held || a == bad || b == bad {
				t.Errorf("the thief gets %d and %d, though pairs with one of its own good files are left", a, b)
			}
		}
	}
	if n := grants[0].Tiles.Pairs() + grants[1].Tiles.Pairs() + left[0].Pairs(); n != (files-1)*(files-2)/2 {
		t.Errorf("%d pairs are accounted for", n)
	}
}

// busiestRound is a round in which a quarter of the ranks are far behind, and all the others have run out.
func busiestRound(t testing.TB, ranks int) func() {
	s := large()
	s.hosts = ranks
	state, statuses := s.start(t).state, make([]Status, ranks)
	for rank := range statuses {
		if statuses[rank].Load = (Load{Done: 100 * pairWeight, Slots: 1, Busy: time.Minute}); rank%4 == 0 {
			statuses[rank].Waiting, statuses[rank].WaitingPairs = 100*pairWeight, 100
		}
	}
	return func() {
		state.requests = nil
		if state.Step(time.Minute, statuses); len(state.requests) != ranks/4*3 {
			t.Fatalf("%d requests from %d ranks", len(state.requests), ranks)
		}
	}
}

func TestARoundAllocatesLittleOnManyRanks(t *testing.T) {
	if n := testing.AllocsPerRun(3, busiestRound(t, 1024)); n > 512 {
		t.Errorf("a round of 1,024 ranks made %.0f allocations", n)
	}
}

// BenchmarkRound reports the time of the busiest round on 1,024 ranks, and its ratio to that on 64.
func BenchmarkRound(b *testing.B) {
	rounds, took := []func(){busiestRound(b, 64), busiestRound(b, 1024)}, [2]time.Duration{}
	for b.Loop() {
		for i, round := range rounds {
			began := time.Now()
			round()
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/round")
	b.ReportMetric(float64(took[1])/float64(took[0]), "x-64-ranks")
}
