package cli

import "github.com/urfave/cli/v2"

func taxonomyCommand() *cli.Command {
	return &cli.Command{
		Name:  "taxonomy",
		Usage: "check a tree against the groups in a metadata table",
	}
}
