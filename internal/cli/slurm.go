package cli

import "github.com/urfave/cli/v2"

func slurmCommand() *cli.Command { return &cli.Command{Name: "slurm"} }
