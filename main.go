// Allpairs compares every pair of a set of files, on one machine or a cluster.
package main

import (
	"context"
	"os"

	"allpairs/internal/cli"
	"allpairs/internal/sys/exit"
)

func main() {
	err := cli.Run(context.Background(), os.Args, os.Stdout, os.Stderr)
	os.Exit(exit.Status(exit.Report(os.Stderr, err)))
}
