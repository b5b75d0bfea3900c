package cli

import "github.com/urfave/cli/v2"

func treeCommand() *cli.Command { return &cli.Command{Name: "tree"} }
