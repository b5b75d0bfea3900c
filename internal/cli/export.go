package cli

import "github.com/urfave/cli/v2"

func exportCommand() *cli.Command { return &cli.Command{Name: "export"} }
