// Gtm maps points of many dimensions onto a square, by generative topographic
// mapping. It is trained once on a sample. Any other point can then be placed
// by itself, so a large set can be split and given to `allpairs map`.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
)

const usage = `usage:
  gtm train POINTS > MODEL       fit a map to a sample
  gtm interpolate MODEL POINTS   print each point's place on the map, from -1 to 1
  gtm generate COUNT             print points from 4 clusters, taken in turn`

func main() {
	out := bufio.NewWriter(os.Stdout)
	if err := errors.Join(run(os.Args[1:], out), out.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, "gtm:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	switch {
	case len(args) == 2 && args[0] == "train":
		return trainCommand(args[1], out)
	case len(args) == 3 && args[0] == "interpolate":
		return interpolateCommand(args[1], args[2], out)
	case len(args) == 2 && args[0] == "generate":
		count, err := strconv.Atoi(args[1])
		if err != nil {
			return fmt.Errorf("%q is not a count", args[1])
		}
		generate(count, out)
		return nil
	}
	return errors.New(usage)
}

func trainCommand(pointsPath string, out io.Writer) error {
	var points [][]float64
	if err := readPoints(pointsPath, 0, func(x []float64) { points = append(points, x) }); err != nil {
		return err
	}
	m, err := train(points)
	if err != nil {
		return fmt.Errorf("%s: %w", pointsPath, err)
	}
	return json.NewEncoder(out).Encode(m)
}

func interpolateCommand(modelPath, pointsPath string, out io.Writer) error {
	text, err := os.ReadFile(modelPath)
	if err != nil {
		return err
	}
	var m model
	if json.Unmarshal(text, &m) != nil || !m.valid() {
		return fmt.Errorf("%s is not a model from gtm train", modelPath)
	}
	project := m.projector()
	return readPoints(pointsPath, len(m.Mean), func(x []float64) {
		at := project(x)
		fmt.Fprintf(out, "%.6f\t%.6f\n", at[0], at[1])
	})
}

// The generated points imitate the 166-bit fingerprints of four families of molecules.
const (
	clusters   = 4
	dimensions = 166
	noise      = 0.15 // the chance that a bit differs from its family's
)

func generate(count int, out io.Writer) {
	random := rand.New(rand.NewPCG(1, 2))
	var families [clusters][dimensions]byte
	for c := range families {
		for d := range dimensions {
			families[c][d] = byte(random.IntN(2))
		}
	}
	for i := range count {
		var line []byte
		for _, bit := range families[i%clusters] {
			if random.Float64() < noise {
				bit ^= 1
			}
			line = append(line, ' ', '0'+bit)
		}
		fmt.Fprintf(out, "%s\n", line[1:])
	}
}
