package cvtree

import (
	"fmt"
	"io"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/placement"
)

// These run on the instruction set that ALLPAIRS_ISA allows.

func generated(b *testing.B, count, residues int) (organisms [][]string) {
	for _, path := range filesIn(b, testbed.Proteomes(b, count, residues)) {
		organisms = append(organisms, readFASTA(b, path))
	}
	return organisms
}

func BenchmarkBuild(b *testing.B) {
	for _, residues := range []int{50, 1_000_000} {
		b.Run(fmt.Sprint(residues), func(b *testing.B) {
			m, records := method(b, Options{}), generated(b, 2, residues)[0]
			for b.Loop() {
				if err := m.Build(b.Context(), io.Discard, &pieces{records: records, size: plenty}, Workspace{Memory: plenty}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*residues), "ns/residue")
		})
	}
}

func BenchmarkBuildSampled(b *testing.B) {
	const residues = 1_000_000
	for _, o := range []Options{{K: 6, Sample: 16}, {K: 9, Sample: 16}} {
		b.Run(fmt.Sprint("k", o.K), func(b *testing.B) {
			m, records := method(b, o), generated(b, 2, residues)[0]
			for b.Loop() {
				if err := m.Build(b.Context(), io.Discard, &pieces{records: records, size: plenty}, Workspace{Memory: plenty}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*residues), "ns/residue")
		})
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, size := range []struct{ count, residues int }{{2000, 50}, {16, 1_000_000}, {64, 1_000_000}, {256, 1_000_000}} {
		b.Run(fmt.Sprintf("%dx%d", size.count, size.residues), func(b *testing.B) {
			m, tile := method(b, Options{}), triangle(0, size.count)
			block := Block{
				Vectors: buildAll(b, m, generated(b, size.count, size.residues)), Tiles: []placement.Tile{tile},
				Memory: plenty, Split: onThreads(1), Set: func(int, int, int, float64) {},
			}
			for b.Loop() {
				if err := m.Compare(b.Context(), block); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(tile.Pairs()), "ns/pair")
		})
	}
}
