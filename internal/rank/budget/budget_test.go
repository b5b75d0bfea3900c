package budget

import (
	"math/rand/v2"
	"testing"
)

// randomJob spans laptops and large nodes, and viruses and mammals.
func randomJob(r *rand.Rand) (threads, files int, d Demand) {
	if r.IntN(4) > 0 {
		d = Demand{Prepare: 1 + r.Int64N(mebibyte<<r.IntN(12)), Compare: 1 + r.Int64N(64*mebibyte), Results: 8 + r.Int64N(16*mebibyte)}
	}
	return 1 + r.IntN(1<<r.IntN(8)), 2 + r.IntN(1<<r.IntN(20)), d
}

func TestThePartsFitInTheWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		threads, files, d := randomJob(r)
		memory := Least(files) + r.Int64N(mebibyte<<r.IntN(20))
		b := New(memory, threads, files, d)
		used := int64(files)*perFile + b.Items + int64(b.Preparers)*b.Prepare + b.Compare + b.Results
		if used > memory || b.Items < (memory-int64(files)*perFile)/5 || b.Preparers < 1 || b.Preparers > threads || b.Results < 8 {
			t.Fatalf("%d threads and %d files: %+v", threads, files, b)
		}
	}
}

func TestToStoreIsEnoughAndNoMore(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		threads, files, d := randomJob(r)
		items := r.Int64N(mebibyte << r.IntN(20))
		memory := ToStore(items, threads, files, d)
		b, demand := New(memory, threads, files, d), d.total(threads, files)
		if b.Items < items || memory < Least(files) {
			t.Fatalf("%d bytes of items do not fit in %+v", items, b)
		}
		if demand == 0 || demand+buffers+Transit(memory) > mostWorking(threads) {
			continue
		}
		if b.Prepare < d.Prepare || b.Compare < int64(threads)*d.Compare || b.Results < d.Results || b.Preparers != min(b.Workers, files) {
			t.Fatalf("the demand is not met by %+v", b)
		}
		work := demand + buffers + Transit(memory)
		if most := max(items+work, items+memory/32+buffers+Transit(memory), work/4*5) + Least(files); memory > most {
			t.Fatalf("%d bytes of items take more than %d: %+v", items, most, b)
		}
	}
}

// Other people's kernels, and that for vectors, may refuse a file that their share does not hold.
func TestAnUnknownDemandGetsMostOfTheMemory(t *testing.T) {
	if b := New(1000*mebibyte+10*perFile, 2, 10, Demand{}); b.Items != 400*mebibyte || b.Prepare != 150*mebibyte || b.Compare != 200*mebibyte {
		t.Errorf("%+v", b)
	}
}
