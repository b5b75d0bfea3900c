package route

import (
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/placement"
)

// demand plans equal files on hosts with so many ranks each.
func demand(t *testing.T, files, hosts, ranksEach int) Demand {
	plan, err := placement.New(placement.Request{
		Work: placement.Triangle(files), Hosts: slices.Repeat([][]int{slices.Repeat([]int{1}, ranksEach)}, hosts),
	})
	if err != nil {
		t.Fatal(err)
	}
	j := Demand{Weights: slices.Repeat([]int64{1000}, files)}
	for rank := range hosts * ranksEach {
		j.Needs, j.Host, j.Threads = append(j.Needs, plan.Files(rank)), append(j.Host, rank/ranksEach), append(j.Threads, 1)
	}
	return j
}

func TestOwnersShareThePreparing(t *testing.T) {
	r := New(demand(t, 1024, 8, 1), true)
	for rank := range 8 {
		if owned, _ := r.ToPrepare(rank); len(owned) < 126 || len(owned) > 130 {
			t.Errorf("rank %d owns %d of 1,024 files", rank, len(owned))
		}
	}
}

// Whenever the exchange stops, if ever, each rank gets each of its files exactly once.
func TestEveryRankGetsItsFilesOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		j := demand(t, 2+random.IntN(30), 1+random.IntN(4), 1+random.IntN(3))
		ranks, exchange, stopAt := len(j.Needs), random.IntN(3) > 0, random.IntN(12)
		const quota = 150
		r := New(j, exchange)
		q := r.NewQueue(slices.Repeat([]int64{quota}, ranks), exchange)
		size := func(file int) int64 { return int64(file * 20) }
		type delivery struct{ rank, file int }
		whole, bytes := map[delivery]int{}, map[delivery]int64{}
		prepare := func(fallback bool) {
			for rank := range ranks {
				files, rest := r.ToPrepare(rank)
				if fallback {
					files = slices.DeleteFunc(rest, q.Crossed)
				}
				for _, f := range files {
					q.Add(rank, f, size(f))
					whole[delivery{rank, f}]++
				}
			}
		}
		prepare(!exchange)
		for round := 0; !q.Empty(); round++ {
			if round == stopAt && q.Across() {
				q.StayOnHosts()
				prepare(true)
			}
			used := make([]int64, ranks)
			for _, m := range q.Next() {
				used[m.From] += m.Len
				for _, to := range m.To {
					d := delivery{int(to), m.File}
					if m.Off != bytes[d] || !exchange && j.Host[to] != j.Host[m.From] {
						t.Fatalf("%+v is out of order or out of its host", m)
					}
					used[to] += m.Len
					if bytes[d] += m.Len; bytes[d] == size(m.File) {
						whole[d]++
					}
				}
			}
			if slices.Max(used) > quota {
				t.Fatalf("a round moved %v bytes", used)
			}
		}
		for rank, files := range j.Needs {
			for _, f := range files {
				if n := whole[delivery{rank, f}]; n != 1 {
					t.Fatalf("rank %d got file %d %d times", rank, f, n)
				}
				delete(whole, delivery{rank, f})
			}
		}
		if len(whole) > 0 {
			t.Fatalf("ranks got files that they do not need: %v", whole)
		}
	}
}
