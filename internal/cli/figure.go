package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/metadata"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

const metadataCategory, rootCategory = "Metadata", "Rooting"

func metadataFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "metadata", Category: metadataCategory, TakesFile: true, Usage: "read a row about each genome from this CSV or TSV `TABLE`"},
		&cli.StringFlag{Name: "id-column", Category: metadataCategory, DefaultText: "the first", Usage: "the `COLUMN` that holds each row's label, or the accession that begins it"},
	}
}

func labelByFlag() cli.Flag {
	return &cli.StringFlag{Name: "label-by", Category: metadataCategory, Usage: "name the leaves by this `COLUMN` of the metadata"}
}

func colorByFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "color-by", Category: metadataCategory, KeepSpace: true, Usage: "draw a colour strip for this `COLUMN` of the metadata; may be repeated"}
}

func rootFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "outgroup", Category: rootCategory, KeepSpace: true, Usage: "root between this `LABEL` and the rest; repeat it for a group"},
		&cli.StringFlag{Name: "outgroup-by", Category: rootCategory, Usage: "root between the rest and the genomes whose metadata has `COLUMN=VALUE`"},
		switchFlag("midpoint", rootCategory, "root half way along the longest path"),
	}
}

// figureFlags are for the commands that draw a tree.
func figureFlags() []cli.Flag {
	return slices.Concat(metadataFlags(), []cli.Flag{labelByFlag(), colorByFlag()}, rootFlags())
}

// figure reads whichever of figureFlags the command has.
func (f *flagReader) figure() record.Figure {
	return record.Figure{
		Metadata: f.notEmpty("metadata"), IDColumn: f.notEmpty("id-column"), LabelBy: f.notEmpty("label-by"), ColorBy: f.StringSlice("color-by"),
		Outgroup: f.StringSlice("outgroup"), OutgroupBy: f.notEmpty("outgroup-by"), Midpoint: f.Bool("midpoint"),
	}
}

// notEmpty returns a flag's value, which is "" only if the flag was not given.
func (f *flagReader) notEmpty(name string) string {
	if f.IsSet(name) && f.String(name) == "" {
		f.refuse("--%s is empty; is a shell variable unset?", name)
	}
	return f.String(name)
}

// readMetadata returns the rows of --metadata for some labels, or nil without that flag.
func readMetadata(c *cli.Context, labels []string) (*metadata.Matched, error) {
	f := &flagReader{Context: c}
	request := record.Figure{Metadata: f.notEmpty("metadata"), IDColumn: f.notEmpty("id-column")}
	if f.err != nil {
		return nil, f.err
	}
	opened, err := openFigure(c, request, labels)
	if err != nil {
		return nil, err
	}
	return opened.Metadata, nil
}

// openFigure is figure.Open, and says what the metadata left unmatched.
func openFigure(c *cli.Context, request record.Figure, labels []string) (*figure.Figure, error) {
	f, err := figure.Open(request, labels)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	if f.Metadata != nil {
		for _, note := range f.Metadata.Notes {
			fmt.Fprintln(c.App.ErrWriter, "note:", note)
		}
	}
	return f, nil
}
