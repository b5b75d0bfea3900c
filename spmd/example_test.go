package spmd_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"allpairs/spmd"
)

// hamming counts the positions at which two sequences of one length differ.
type hamming struct{}

func (hamming) Spec() spmd.Spec { return spmd.Spec{Name: "hamming", Distance: true} }

// Prepare keeps a file as it is. A real kernel would index or sketch it here.
func (hamming) Prepare(_ context.Context, in *spmd.Input, w io.Writer) error {
	r, err := in.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(w, r)
	return err
}

func (hamming) Compare(_ context.Context, b *spmd.Block) (err error) {
	sequences := make([][]byte, len(b.Items))
	for i, item := range b.Items {
		if sequences[i], err = item.Bytes(); err != nil {
			return err
		}
	}
	for _, tile := range b.Tiles {
		for row, col := range tile.Pairs() {
			x, y := sequences[row], sequences[col]
			if len(x) != len(y) {
				tile.Fail(row, col, fmt.Errorf("the lengths are %d and %d", len(x), len(y)))
				continue
			}
			differences := 0
			for i := range x {
				if x[i] != y[i] {
					differences++
				}
			}
			tile.Set(row, col, float64(differences))
		}
	}
	return nil
}

// This job runs on two ranks in one process. Without Options.Ranks, the same
// program can be started by mpirun or srun.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for name, sequence := range map[string]string{"ant": "GATTACA", "bee": "GATTATA", "cow": "CATCATA"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(sequence), 0o666); err != nil {
			log.Fatal(err)
		}
	}

	out := filepath.Join(dir, "out")
	options := spmd.Options{Inputs: []string{dir}, Output: out, Format: "pairs", Ranks: 2, Quiet: true}
	if err := spmd.Run(context.Background(), options, hamming{}); err != nil {
		os.Exit(spmd.ExitStatus(err)) // Run has printed the error
	}

	pairs, err := os.ReadFile(filepath.Join(out, "pairs.tsv"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(pairs))
	// Output:
	// ant	bee	1.0000000000
	// ant	cow	3.0000000000
	// bee	cow	2.0000000000
}
