package cli

import "github.com/urfave/cli/v2"

func clusterCommand() *cli.Command {
	return &cli.Command{
		Name:  "cluster",
		Usage: "group the files of a finished result, and choose a representative of each group",
	}
}
