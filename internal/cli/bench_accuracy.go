package cli

import (
	"github.com/urfave/cli/v2"

	"allpairs/bench"
)

func benchAccuracyCommand() *cli.Command {
	return &cli.Command{
		Name:  "accuracy",
		Usage: "score trees against published ones, beside Mash's",
		Description: `The score is the normalised Robinson-Foulds distance, as from tree --compare:
0 for the published tree, and 1 if no branch is shared. Each row is scored with
no flags, with the recommended ones, and for Mash by neighbour joining on mash
triangle (with -a -k 9 for proteins).

The data folder holds each row's FASTA files in ROW/ or ROW.tar.xz, and its
published tree in trees/ROW.nwk. A row whose data is missing is left out.

Rows:
   prokaryotes  assemblies of diverse bacteria and archaea, with --translate
   fish         mitochondrial genomes, with -k auto
   shigella     proteomes of Shigella and E. coli, with --metric snp
   ecoli414     414 such proteomes, from the folder named by --ecoli414

Examples:
   allpairs bench accuracy -o results --data genomes/ --mash mash
   allpairs bench accuracy -o results --data genomes/ --ecoli414 Genomes_faa/ --rows ecoli414`,
		Flags: append(resultFlags(),
			&cli.StringFlag{Name: "data", TakesFile: true, Usage: "the `DIR` of genomes and published trees"},
			&cli.StringFlag{Name: "ecoli414", TakesFile: true, Usage: "the `DIR` of ShigellaProject's 414 proteomes"},
			&cli.StringFlag{Name: "mash", TakesFile: true, Usage: "the mash `PROGRAM`"},
			&cli.StringFlag{Name: "rows", DefaultText: "all that have data", Usage: "run only these `NAMES`, with commas between them"},
		),
		Action: experimentAction(benchAccuracy),
	}
}

func benchAccuracy(f *flagReader) bench.Accuracy {
	if f.NArg() > 0 {
		f.refuse("%q is not a flag; name the folder of genomes with --data", f.Args().First())
	}
	return bench.Accuracy{Data: f.String("data"), EColi: f.String("ecoli414"), Mash: f.String("mash"), Rows: splitList(f.String("rows"))}
}
