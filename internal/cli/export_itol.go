package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/itol"
	"allpairs/internal/result/taxonomy"
	"allpairs/internal/sys/exit"
)

// itolFlags are those of export that apply to no other format.
func itolFlags() []cli.Flag { return append(figureFlags(), buildingFlags("Building a tree")...) }

func wantsITOL(c *cli.Context) bool { return strings.EqualFold(c.String("format"), "itol") }

// checkFlagsFitFormat refuses the flags of export that its format would ignore.
func checkFlagsFitFormat(c *cli.Context) error {
	for _, name := range []string{"max-distance", "min-similarity", "nearest", "safe-labels"} {
		if wantsITOL(c) && c.IsSet(name) {
			return exit.Refuse(fmt.Errorf("--%s does not apply to --format itol; leave it out", name))
		}
	}
	for _, flag := range itolFlags() {
		if name := flag.Names()[0]; !wantsITOL(c) && c.IsSet(name) {
			return exit.Refuse(fmt.Errorf("--%s is for a tree; add --format itol, or leave it out", name))
		}
	}
	return nil
}

func exportITOL(c *cli.Context) error {
	r, err := findResultTree(c)
	if err != nil {
		return err
	}
	if err := r.load(c); err != nil {
		return err
	}
	if table := r.figure.Metadata; table != nil && len(r.figure.Strips) == 0 {
		for _, column := range table.Columns {
			if taxonomy.HasGroups(column) {
				r.figure.AddStrip(column)
			}
		}
	}
	if i := slices.IndexFunc(r.figure.Strips, func(s figure.Strip) bool { return len(s.Groups) == 0 }); i >= 0 {
		return exit.Refuse(fmt.Errorf("--color-by: column %q is blank for every leaf; choose another", r.figure.Strips[i].Column))
	}
	var files []namedText
	for _, file := range itol.Files(r.tree, r.labels, r.figure) {
		files = append(files, namedText{file.Name, file.Text})
	}
	return r.writeFolder(c, files)
}
