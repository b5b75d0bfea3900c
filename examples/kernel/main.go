// Kernel is a whole allpairs program with a comparison of its own: how much two
// files differ in the bytes that they are made of.
//
//	mpirun -n 4 kernel OUTPUT INPUT...
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"math"
	"os"

	"allpairs/spmd"
)

type composition struct{}

func (composition) Spec() spmd.Spec { return spmd.Spec{Name: "composition", Distance: true} }

// Prepare boils a file down to the share of each byte value in it.
func (composition) Prepare(_ context.Context, in *spmd.Input, w io.Writer) error {
	r, err := in.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	} else if len(text) == 0 {
		return errors.New("is empty")
	}
	var shares [256]float64
	for _, b := range text {
		shares[b] += 1 / float64(len(text))
	}
	return binary.Write(w, binary.LittleEndian, shares[:])
}

// Compare gives each pair the total variation distance between its shares.
func (composition) Compare(_ context.Context, b *spmd.Block) error {
	shares := make([][256]float64, len(b.Items))
	for i, item := range b.Items {
		data, err := item.Bytes()
		if err != nil {
			return err
		}
		binary.Decode(data, binary.LittleEndian, shares[i][:])
	}
	for _, tile := range b.Tiles {
		for row, col := range tile.Pairs() {
			var sum float64
			for i := range 256 {
				sum += math.Abs(shares[row][i] - shares[col][i])
			}
			tile.Set(row, col, sum/2)
		}
	}
	return nil
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: kernel OUTPUT INPUT...")
	}
	err := spmd.Run(context.Background(), spmd.Options{Output: os.Args[1], Inputs: os.Args[2:]}, composition{})
	os.Exit(spmd.ExitStatus(err))
}
