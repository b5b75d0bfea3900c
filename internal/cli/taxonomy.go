package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/taxonomy"
	"allpairs/internal/sys/exit"
)

func taxonomyCommand() *cli.Command {
	return &cli.Command{
		Name:      "taxonomy",
		Usage:     "check a tree against the groups in a metadata table",
		ArgsUsage: "RESULT",
		Description: `RESULT is an output folder, whose tree.nwk is used if it has one, a Newick
file, or a matrix, of which the neighbour-joining tree is built.

Every column in which some genomes share a value is checked. A group's pieces
are the largest subtrees in which no leaf has another value, and one piece
means monophyletic. A tree with two branches at its root is rooted, and is
taken as it is. In any other, a subtree is either side of any branch.

DIR gets groups.tsv, with each group's size and pieces; agreement.tsv, which is
printed too, and in which 1 is perfect; and conflicts.tsv, with the genomes that
lie alone inside another group, and then the values suggested for blank cells.

Examples:
   allpairs taxonomy out --metadata strains.csv -o check
   allpairs taxonomy tree.nwk --metadata gtdb.tsv --outgroup-by domain=Archaea -o check`,
		Flags:  slices.Concat([]cli.Flag{outputFlag("", "write the tables into the folder `DIR`")}, metadataFlags(), rootFlags(), buildingFlags(""), matrixFlags()),
		Action: checkTaxonomy,
	}
}

// checkTablesAreOurs lets a table replace only one with the same headings. The
// user named just the folder, and may well keep a groups.tsv of their own in it.
func checkTablesAreOurs(dir string, tables []namedText) error {
	for _, table := range tables {
		path := filepath.Join(dir, table.name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		headings, _, _ := strings.Cut(table.text, "\n")
		if old, _ := os.ReadFile(path); !bytes.HasPrefix(old, []byte(headings+"\n")) {
			return exit.Refuse(fmt.Errorf("%s is there already, and is not as allpairs wrote it; move it, or choose another folder with -o", path))
		}
	}
	return nil
}

func checkTaxonomy(c *cli.Context) error {
	r, err := findResultTree(c)
	if err != nil {
		return err
	}
	if r.request().Metadata == "" {
		return exit.Refuse(errors.New("give the table of groups with --metadata TABLE"))
	}
	r.job.LabelBy, r.job.ColorBy = "", nil // of no use here
	if err := r.load(c); err != nil {
		return err
	}
	result := taxonomy.Check(r.tree, r.labels, r.figure.Metadata.Columns)
	agreement := result.AgreementTable()
	files := []namedText{{"groups.tsv", result.GroupsTable()}, {"agreement.tsv", agreement}, {"conflicts.tsv", result.ConflictsTable()}}
	if err := checkTablesAreOurs(c.String("output"), files); err != nil {
		return err
	}
	if result.Skipped != nil {
		fmt.Fprintf(c.App.ErrWriter, "note: left out the columns that form no groups, as their values are blank, all different or measurements: %s\n", listLeaves(result.Skipped))
	}
	for _, column := range result.Columns {
		if column.MostlyUnique {
			fmt.Fprintf(c.App.ErrWriter, "note: nearly all the values in column %q differ, so groups.tsv lists only those that are shared\n", column.Name)
		}
	}
	if !result.Rooted {
		fmt.Fprintln(c.App.ErrWriter, "note: the tree is unrooted, so a piece may be either side of any branch; to root it, give --midpoint, --outgroup or --outgroup-by")
	}
	if err := r.writeFolder(c, files); err != nil {
		return err
	}
	_, err = io.WriteString(c.App.Writer, agreement)
	return err
}
