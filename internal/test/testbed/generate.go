package testbed

import (
	"os"
	"path/filepath"
	"testing"

	"allpairs/internal/inputs/evolve"
)

// Proteomes returns a fresh folder that holds only count related proteomes of
// that many residues: s1.faa, s2.faa and so on, padded with zeros to one
// width. The same call gives the same files. Their true tree is in a file
// named as the folder, with ".nwk" added.
func Proteomes(t testing.TB, count, residues int) string {
	return Generate(t, evolve.Set{Count: count, Size: int64(residues), Divergence: 0.06, Seed: 1})
}

// Genomes is like Proteomes, but each file, s1.fna and so on, is one chromosome.
func Genomes(t testing.TB, count, bases int) string {
	return Generate(t, evolve.Set{Count: count, Size: int64(bases), Divergence: 0.02, Seed: 1, DNA: true})
}

// Generate is like Proteomes, for any set.
func Generate(t testing.TB, set evolve.Set) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "generated")
	if err := set.Write(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(dir, evolve.TreeFile), dir+".nwk"); err != nil {
		t.Fatal(err)
	}
	return dir
}
