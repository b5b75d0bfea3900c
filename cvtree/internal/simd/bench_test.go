package simd

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"allpairs/internal/sys/isa"
)

// cycle measures the processor's clock, in nanoseconds, by a chain of
// multiplications, each of which takes three cycles.
func cycle() float64 {
	const steps = 1 << 18
	best, x := time.Hour, rand.Uint64()
	for range 20 {
		start := time.Now()
		for range steps {
			x *= x
		}
		best = min(best, time.Since(start))
	}
	runtime.KeepAlive(x)
	return float64(best) / (3 * steps)
}

// BenchmarkLoops runs 64 vectors past a panel like that of 64 diverse bacteria.
// Its adds/cycle counts additions to the sums of pairs. An x86 core has two vector units
// for float64, so for those the limit is 16 with AVX-512, and 8 with AVX2. On an AMD EPYC the
// main loop takes 11 cycles for a k-mer and 64 pairs with AVX-512, 27 with AVX2, and 187 in Go.
func BenchmarkLoops(b *testing.B) {
	const kmers, rowCount, all = 128, 4096, 1<<Lanes - 1
	for _, set := range isa.Supported() {
		u, rng := Unit(set), rand.New(rand.NewPCG(1, 1))
		p := somePanel(b, u, rng, kmers, rowCount)
		var rows [Lanes][]uint32
		var values [Lanes][]float64
		for i := range rows {
			rows[i], values[i] = someKmers(rng, kmers, rowCount)
			rows[i] = guarded(b, rows[i], Slack)
		}
		shared, absent, counts := new([Lanes]float64), new([Lanes]float64), new([Lanes]uint32)
		integers, multiples := new([Lanes]uint64), slices.Repeat([]uint32{Denominator}, kmers)
		run := func(name string, adds int, loop func(i int)) {
			b.Run(name+"/"+set.String(), func(b *testing.B) {
				for b.Loop() {
					for i := range rows {
						loop(i)
					}
				}
				cycles := float64(b.Elapsed()) / float64(b.N*len(rows)*kmers) / cycle()
				b.ReportMetric(cycles, "cycles/kmer")
				b.ReportMetric(float64(adds)/cycles, "adds/cycle")
			})
		}
		run("Composition", 2*Lanes, func(i int) { u.Composition(shared, integers, counts, p, all, rows[i], multiples, values[i]) })
		run("AbsentMultiples", Lanes, func(i int) { u.AbsentMultiples(integers, p, rows[i], multiples) })
		run("Absent", Lanes, func(i int) { u.Absent(absent, p, all, rows[i], values[i]) })
		run("Products", Lanes, func(i int) { u.Products(shared, p, all, rows[i], values[i]) })
	}
}
