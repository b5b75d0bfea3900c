package cli

import (
	"github.com/urfave/cli/v2"

	"allpairs/bench"
)

func benchPeersCommand() *cli.Command {
	return &cli.Command{
		Name:  "peers",
		Usage: "time whole runs on one core, beside Mash and CVTree 3",
		Description: `The data folder holds FASTA files in shigella/, bacteria/, viruses/ and
klebsiella/. A row whose data or peer is missing is left out. The generated and
sampled rows need no data: unless the folder has generated/, they make 1,024
proteomes (1 GB) as bench generate --count 1024 does.

Rows:
   shigella, diverse                 beside mash triangle -a -k 9
   generated, sampled                the same, exact and with --sample 16
   shigella12, viruses, klebsiella   beside CVTree 3, whose matrices must match ours
   avx2, portable                    beside the best instruction set
   threads                           two threads beside one
   vector                            bytes of vector per residue

Columns:
   time, range         seconds by the clock: the median, and the range of the repeats
   memory              the subject's peak, resident
   matrices differ by  the largest difference in any cell

Examples:
   allpairs bench peers -o results --data genomes/ --mash mash --cvtree CVTree/build/bin/cvtree
   allpairs bench peers -o results --data genomes/ --rows avx2,threads
   allpairs bench peers -o results --mash mash --rows generated,sampled`,
		Flags: experimentFlags(
			&cli.StringFlag{Name: "data", TakesFile: true, Usage: "the data folder: a `DIR` of the sub-folders above, or of their .tar.xz archives"},
			&cli.StringFlag{Name: "mash", TakesFile: true, Usage: "the mash `PROGRAM`"},
			&cli.StringFlag{Name: "cvtree", TakesFile: true, Usage: "CVTree 3's cvtree `PROGRAM`"},
			&cli.StringFlag{Name: "rows", DefaultText: "all that can run", Usage: "run only these `NAMES`, with commas between them"},
		),
		Action: experimentAction(benchPeers),
	}
}

func benchPeers(f *flagReader) bench.Peers {
	if f.NArg() > 0 {
		f.refuse("%q is not a flag; name the folder of genomes with --data", f.Args().First())
	}
	return bench.Peers{Data: f.String("data"), Mash: f.String("mash"), CVTree: f.String("cvtree"), Rows: splitList(f.String("rows"))}
}
