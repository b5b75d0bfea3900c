package placement_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/placement"
)

// interrupted returns what a run had done when each rank was part of the way
// through its share, in blocks of 64 by 64.
func interrupted(t fataler, files, ranks int, part float64) (done []placement.Done) {
	p := mustPlan(t, triangle(files, ranks))
	for share := range ranks {
		index, left := p.Files(share), part*float64(files)*float64(files-1)/2/float64(ranks)
		add := func(d placement.Done, pairs int) {
			if left > 0 {
				done, left = append(done, d), left-float64(pairs)
			}
		}
		for _, tile := range p.Tiles(share) {
			cols := index[tile.Cols.Lo:tile.Cols.Hi]
			for rows := range slices.Chunk(index[tile.Rows.Lo:tile.Rows.Hi], 64) {
				if tile.Triangle {
					add(placement.Done{Rows: rows, Triangle: true}, len(rows)*(len(rows)-1)/2)
					cols = cols[len(rows):]
				}
				for some := range slices.Chunk(cols, 64) {
					add(placement.Done{Rows: rows, Cols: some}, len(rows)*len(some))
				}
			}
		}
	}
	return done
}

// scattered returns single pairs: all but a random part, which failed.
func scattered(files int, failed float64) (done []placement.Done) {
	random, all := rand.New(rand.NewPCG(3, 3)), upTo(files)
	for i := range files {
		for j := range i {
			if random.Float64() >= failed {
				done = append(done, placement.Done{Rows: all[i : i+1], Cols: all[j : j+1]})
			}
		}
	}
	return done
}

func (j workModel) plan(t fataler, nodes int) (mostFiles, lowerBound int) {
	t.Helper()
	r := placement.Request{Work: j.work, Hosts: hosts(nodes, 1)}
	return slices.Max(balanced(t, r, j.files, j.wants).stored), mustPlan(t, r).Summary(r).LowerBound
}

// Run with -v for the figures that docs/placement.md sums up: the files on the
// fullest node, and the lower bound.
func TestPartialWork(t *testing.T) {
	const files = 1000
	all := newWorkModel(files, 0)
	whole := map[int]int{8: mostFiles(t, files, 8), 13: mostFiles(t, files, 13), 64: mostFiles(t, files, 64)}
	adding := func(n int) workModel { return all.without(placement.Done{Rows: upTo(files - n), Triangle: true}) }
	for _, c := range []struct {
		name      string
		model     workModel
		overBound float64 // 0 where the bound says little
	}{
		{"10 against 990", newWorkModel(10, 990), 1.1},
		{"500 against 500", newWorkModel(500, 500), 1.1},
		{"2 new", adding(2), 1.1},
		{"50 new", adding(50), 1.1},
		{"300 new", adding(300), 1.25},
		{"900 new", adding(900), 1.2},
		{"one rank stopped at 50%", all.without(interrupted(t, files, 1, 0.5)...), 1.2},
		{"8 ranks stopped at 10%", all.without(interrupted(t, files, 8, 0.1)...), 1.2},
		{"8 ranks stopped at 50%", all.without(interrupted(t, files, 8, 0.5)...), 0},
		{"8 ranks stopped at 90%", all.without(interrupted(t, files, 8, 0.9)...), 0},
		{"0.02% failed", all.without(scattered(files, 0.0002)...), 1.4},
		{"1% failed", all.without(scattered(files, 0.01)...), 0},
	} {
		line := fmt.Sprintf("%s: %d pairs", c.name, c.model.work.Pairs())
		for _, nodes := range []int{8, 13, 64} {
			got, least := c.model.plan(t, nodes)
			line += fmt.Sprintf("; %d nodes: %d (%d)", nodes, got, least)
			if 100*got > 101*whole[nodes] || got < least || c.overBound > 0 && float64(got) > c.overBound*float64(least) {
				t.Errorf("%s, %d nodes: %d files on one; the bound is %d, and all pairs take %d", c.name, nodes, got, least, whole[nodes])
			}
		}
		t.Log(line)
	}
}

// However the old pairs were done, and wherever the new files stand, what is
// left is a rectangle and a triangle.
func TestNewFilesMakeTwoTiles(t *testing.T) {
	done := interrupted(t, 300, 8, 1.1)
	for i, d := range done {
		done[i].Rows, done[i].Cols = everyOther(d.Rows), everyOther(d.Cols)
	}
	j := newWorkModel(600, 0).without(done...)
	if tiles := balanced(t, placement.Request{Work: j.work, Hosts: hosts(1, 1)}, j.files, j.wants).tiles[0]; tiles != 2 {
		t.Errorf("there are %d tiles", tiles)
	}
}

func everyOther(files []int) (doubled []int) {
	for _, f := range files {
		doubled = append(doubled, 2*f)
	}
	return doubled
}

func TestNothingLeft(t *testing.T) {
	j := newWorkModel(20, 0).without(placement.Done{Rows: upTo(20), Cols: upTo(20)})
	for _, name := range []string{"design", "greedy", "everywhere", "hadoop:2"} {
		r := placement.Request{Work: j.work, Hosts: hosts(3, 2), Sizes: logNormal(20, 1, 1), Replicas: 2, Method: method(t, name)}
		if f := checked(t, r, 20, j.wants); j.work.Pairs() != 0 || slices.Max(f.stored) != 0 {
			t.Errorf("%s: %d pairs are left, and hosts store %v", name, j.work.Pairs(), f.stored)
		}
	}
}

func BenchmarkResume(b *testing.B) {
	for _, c := range []struct {
		name  string
		files int
		done  []placement.Done
	}{
		{"20000 files half done in blocks", 20_000, interrupted(b, 20_000, 8, 0.5)},
		{"2000 files done one pair at a time", 2000, scattered(2000, 0.001)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustPlan(b, placement.Request{Work: placement.Triangle(c.files).Without(slices.Values(c.done)), Hosts: hosts(8, 1)})
			}
		})
	}
}
