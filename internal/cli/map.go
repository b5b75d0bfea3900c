package cli

import "github.com/urfave/cli/v2"

func mapCommand() *cli.Command { return &cli.Command{Name: "map"} }
