package cli

import "github.com/urfave/cli/v2"

// slicesFlag is shared by run and plan.
func slicesFlag(category string) cli.Flag {
	return &cli.StringFlag{Name: "slices", Category: category, DefaultText: "1",
		Usage: "divide the nodes into `N` groups, each holding 1/N of the k-mer space of every vector, or auto; the values stay the same"}
}
