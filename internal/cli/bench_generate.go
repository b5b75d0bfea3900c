package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"allpairs/bench"
	"allpairs/internal/sys/exit"
)

func benchGenerateCommand() *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "write proteomes or genomes that have evolved down a known tree",
		ArgsUsage: "[ANCESTOR...]",
		Description: `The ancestor is random, unless FASTA files or folders are given. It splits in
two, again and again, and each branch redraws some of its residues or bases. The
tree is written beside the files, as true-tree.nwk.

Examples:
   allpairs bench generate -o proteomes --count 1024
   allpairs bench generate -o genomes --alphabet dna --count 8 --size 5M --spread 0.3
   allpairs bench generate -o assemblies --genes --count 8 --size 50k
   allpairs bench generate bacteria/ -o diverse --count 256`,
		Flags: []cli.Flag{
			outputFlag("", "write to `DIR`, which must be new or empty"),
			&cli.IntFlag{Name: "count", Value: 16, Usage: "make `N` files"},
			&cli.StringFlag{Name: "size", Value: "1M", Usage: "the mean `LENGTH` of a file in residues or bases, such as 300, 20k or 150M"},
			&cli.Float64Flag{Name: "spread", Usage: "make the sizes log-normal with this `SIGMA`, up to 3"},
			&cli.Float64Flag{Name: "divergence", Value: 0.06, Usage: "the `FRACTION` of sites redrawn on each branch"},
			&cli.StringFlag{Name: "alphabet", Value: "protein", Usage: "`KIND` of sequence: protein or dna"},
			switchFlag("genes", "", "write each proteome as a DNA assembly that encodes it, for run --translate; --size counts the residues"),
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "the same `NUMBER` gives the same files"},
		},
		Action: benchAction(benchGenerate),
	}
}

func benchGenerate(ctx context.Context, c *cli.Context) error {
	if c.NArg() > 0 && (c.IsSet("size") || c.IsSet("spread") || c.IsSet("alphabet")) {
		return exit.Refuse(errors.New("given ancestors determine the size and the alphabet; leave out --size, --spread and --alphabet"))
	}
	alphabet := strings.ToLower(c.String("alphabet"))
	if alphabet != "protein" && alphabet != "dna" {
		return exit.Refuse(fmt.Errorf("--alphabet must be protein or dna, not %q", c.String("alphabet")))
	}
	// Residues are counted in powers of ten, unlike memory.
	size, err := humanize.ParseBytes(c.String("size"))
	if err != nil || strings.Contains(c.String("size"), ",") {
		return exit.Refuse(fmt.Errorf("--size: %q is not a number of residues or bases; write it like 300, 20k or 1.5M", c.String("size")))
	}
	return bench.Generation{
		Count:      c.Int("count"),
		Size:       int64(size),
		Spread:     c.Float64("spread"),
		Divergence: c.Float64("divergence"),
		Seed:       c.Uint64("seed"),
		DNA:        alphabet == "dna",
		Genes:      c.Bool("genes"),
		Ancestors:  c.Args().Slice(),
	}.Write(ctx, c.String("output"), c.App.ErrWriter)
}
