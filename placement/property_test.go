package placement_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/placement"
)

// A workModel is some work, and a model of it that is kept pair by pair.
type workModel struct {
	work  placement.Work
	files int
	gone  []bool
}

func newWorkModel(queries, references int) workModel {
	n := queries + references
	j := workModel{placement.Triangle(n), n, make([]bool, n*n)}
	if references > 0 {
		j.work = placement.Rectangle(queries, references)
		j.forget(placement.Done{Rows: upTo(queries), Triangle: true})
		j.forget(placement.Done{Rows: between(queries, n), Triangle: true})
	}
	return j
}

func (j workModel) wants(a, b int) bool { return !j.gone[a*j.files+b] }

func (j workModel) forget(d placement.Done) {
	if d.Triangle {
		d.Cols = d.Rows
	}
	for _, a := range d.Rows {
		for _, b := range d.Cols {
			if min(a, b) >= 0 && max(a, b) < j.files {
				j.gone[min(a, b)*j.files+max(a, b)] = true
			}
		}
	}
}

func (j workModel) without(done ...placement.Done) workModel {
	j.work, j.gone = j.work.Without(slices.Values(done)), slices.Clone(j.gone)
	for _, d := range done {
		j.forget(d)
	}
	return j
}

// randomFiles may repeat files, and name some that do not exist.
func randomFiles(random *rand.Rand, n int) (files []int) {
	if lo := random.IntN(n + 1); random.IntN(2) == 0 {
		return between(lo, lo+random.IntN(n/2+2))
	}
	for range random.IntN(n/(1+random.IntN(8)) + 2) {
		files = append(files, random.IntN(n+2)-1)
	}
	return files
}

func randomWork(random *rand.Rand) workModel {
	j := newWorkModel(random.IntN(1<<random.IntN(8)+2), random.IntN(2)*random.IntN(40))
	for range random.IntN(3) {
		var done []placement.Done
		for range random.IntN(1 << random.IntN(5)) {
			done = append(done, placement.Done{Rows: randomFiles(random, j.files), Cols: randomFiles(random, j.files), Triangle: random.IntN(4) == 0})
		}
		j = j.without(done...)
	}
	return j
}

func randomRequest(random *rand.Rand, j workModel) (r placement.Request, equalSizes bool) {
	r = placement.Request{Work: j.work, Cost: placement.Cost(random.IntN(3))}
	ranks, threads := 1<<random.IntN(3), 1<<(2*random.IntN(3))
	for range 1 + random.IntN(1<<random.IntN(6)) {
		var host []int
		for range 1 + random.IntN(ranks) {
			host = append(host, 1+random.IntN(threads))
		}
		r.Hosts = append(r.Hosts, host)
	}
	r.Replicas = random.IntN(2) * random.IntN(len(r.Hosts)+1)
	sigma := []float64{0, 0, 0.08, 1, 4}[random.IntN(5)]
	if sigma > 0 {
		r.Sizes = logNormal(j.files, sigma, random.Uint64())
	}
	return r, sigma < 0.1
}

func TestRandomRequests(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 1))
		j := randomWork(random)
		r, equalSizes := randomRequest(random, j)
		name := []string{"design", "design", "design", "greedy", "everywhere", "hadoop:2"}[random.IntN(6)]
		r.Method = method(t, name)

		p := mustPlan(t, r)
		f, err := inspect(p, r, j.files, j.wants)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if name != "hadoop:2" && f.local != total(f.pairs) {
			t.Errorf("seed %d: some pairs are not local", seed)
		}
		if equalSizes && !withinQuotas(r, f) {
			t.Errorf("seed %d: pairs %v are not in proportion to threads %v", seed, f.pairs, r.Hosts)
		}
		for file, copies := range f.copies {
			named := slices.ContainsFunc(upTo(j.files), func(other int) bool {
				return other != file && j.wants(min(file, other), max(file, other))
			})
			if named && copies < max(1, r.Replicas) || !named && copies > 0 {
				t.Errorf("seed %d: file %d has %d copies; named is %v", seed, file, copies, named)
			}
		}
		if s := p.Summary(r); !summarises(s, r, f) {
			t.Errorf("seed %d: the summary is %+v, but the checker found %+v", seed, s, f)
		}
		if seed%4 == 0 && !bytes.Equal(encode(t, p), encode(t, mustPlan(t, r))) {
			t.Errorf("seed %d: a second plan differs", seed)
		}
	}
}

// withinQuotas allows ranks of unequal threads one pair more, as their parts
// are rounded up at both levels.
func withinQuotas(r placement.Request, f *facts) bool {
	threads, all, slack := slices.Concat(r.Hosts...), 0, 0.0
	for _, n := range threads {
		all += n
	}
	if slices.Min(threads) != slices.Max(threads) {
		slack = 1
	}
	for share, pairs := range f.pairs {
		if pairs > math.Ceil(total(f.pairs)*float64(threads[share])/float64(all))+slack {
			return false
		}
	}
	return true
}

func summarises(s placement.Summary, r placement.Request, f *facts) bool {
	if s.Pairs == 0 {
		return total(f.pairs) == 0 && s.MaxFiles == 0 && s.LowerBound == 0
	}
	copies := slices.DeleteFunc(slices.Clone(f.copies), func(n int) bool { return n == 0 })
	all := 0
	for _, n := range copies {
		all += n
	}
	return float64(s.Pairs) == total(f.pairs) && s.MaxFiles == slices.Max(f.stored) &&
		float64(s.MaxPairs) == slices.Max(f.hostPairs) && s.Locality == f.local/total(f.pairs) &&
		(r.Sizes == nil || float64(s.MaxBytes) == slices.Max(f.bytes)) &&
		s.MinCopies == slices.Min(copies) && s.Copies == float64(all)/float64(len(copies)) &&
		(s.Locality < 1 || s.LowerBound <= s.MaxFiles)
}
