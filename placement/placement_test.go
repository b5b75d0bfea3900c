package placement_test

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/placement"
)

func upTo(n int) []int { return between(0, n) }

func between(lo, hi int) (list []int) {
	for i := lo; i < hi; i++ {
		list = append(list, i)
	}
	return list
}

// hosts is so many hosts, each with so many ranks of one thread.
func hosts(n, ranks int) [][]int { return slices.Repeat([][]int{slices.Repeat([]int{1}, ranks)}, n) }

func triangle(files, nodes int) placement.Request {
	return placement.Request{Work: placement.Triangle(files), Hosts: hosts(nodes, 1)}
}

func method(t fataler, name string) placement.Method {
	m, err := placement.ParseMethod(name)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return m
}

func logNormal(n int, sigma float64, seed uint64) (sizes []int64) {
	random := rand.New(rand.NewPCG(seed, 7))
	for range n {
		sizes = append(sizes, int64(1e6*math.Exp(sigma*random.NormFloat64())))
	}
	return sizes
}

// A fataler is a test, a benchmark or a property.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustPlan(t fataler, r placement.Request) *placement.Plan {
	t.Helper()
	p, err := placement.New(r)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return p
}

func encode(t fataler, p *placement.Plan) []byte {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(p); err != nil {
		t.Fatalf("%v", err)
	}
	return b.Bytes()
}

// checked plans a request, and checks the plan as another rank would get it.
func checked(t fataler, r placement.Request, files int, want wanted) *facts {
	t.Helper()
	var p placement.Plan
	if err := gob.NewDecoder(bytes.NewReader(encode(t, mustPlan(t, r)))).Decode(&p); err != nil {
		t.Fatalf("%v", err)
	}
	f, err := inspect(&p, r, files, want)
	if err != nil {
		t.Fatalf("%d files on %d hosts: %v", files, len(r.Hosts), err)
	}
	return f
}

// balanced is checked, and also wants every pair local and the cap on pairs kept.
func balanced(t fataler, r placement.Request, files int, want wanted) *facts {
	t.Helper()
	f := checked(t, r, files, want)
	pairs := total(f.pairs)
	if f.local != pairs {
		t.Fatalf("%d files on %d hosts: %v of %v pairs are local", files, len(r.Hosts), f.local, pairs)
	}
	if most, limit := slices.Max(f.pairs), math.Ceil(pairs/float64(len(f.pairs))); most > limit {
		t.Fatalf("%d files on %d hosts: a rank has %v pairs; the cap is %v", files, len(r.Hosts), most, limit)
	}
	return f
}

// overMean is the greatest of some values divided by their mean.
func overMean(values []float64) float64 {
	return slices.Max(values) * float64(len(values)) / total(values)
}

// bound is the lower bound for a triangle: the least number of files that
// makes a node's part of the pairs, and lets each file meet every other.
func bound(files, nodes int) int {
	k := 2
	for nodes*k*(k-1) < files*(files-1) || nodes*k < files*((files+k-3)/(k-1)) {
		k++
	}
	return k
}

func TestParseMethod(t *testing.T) {
	for _, name := range []string{"design", "greedy", "everywhere", "hadoop:3"} {
		if got := method(t, name).String(); got != name {
			t.Errorf("%s reads as %s", name, got)
		}
	}
	if method(t, "design") != (placement.Method{}) {
		t.Error("the zero value is not design")
	}
	for _, name := range []string{"", "best", "hadoop", "hadoop:", "hadoop:0", "hadoop:-1", "hadoop:x"} {
		if _, err := placement.ParseMethod(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

// FuzzParseMethod requires that an accepted method reads back from its String, and can plan.
func FuzzParseMethod(f *testing.F) {
	for _, seed := range []string{"design", "greedy", "everywhere", "hadoop:3", "hadoop:+03", "hadoop:9223372036854775807", "hadoop:0", "hadoop", "Design", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := placement.ParseMethod(text)
		if err != nil {
			return
		}
		if again := method(t, m.String()); again != m {
			t.Errorf("%q reads as %v, and that as %v", text, m, again)
		}
		r := triangle(5, 3)
		r.Method = m
		checked(t, r, 5, nil)
	})
}
