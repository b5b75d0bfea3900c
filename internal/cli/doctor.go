package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"allpairs/internal/cli/doctor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		Usage:     "show what a job would get from the machines, and what to fix",
		ArgsUsage: " ",
		Description: `Start it as you would start the job. It ends with status 0 if a job could run,
even with problems that would slow it down.

There is a line for each host, which describes the host's first rank:
   ranks            how many the host has
   CPUs             how many the rank may run on, perhaps shared with others
   threads, memory  the rank's share
   instruction set  avx512, avx2 or portable
   free, scratch    free space for working files, and where

Examples:
   allpairs doctor
   mpirun -n 8 allpairs doctor
   srun --mpi=pmix -N 4 allpairs doctor`,
		Flags: rankFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() > 0 {
				return usageError(c, errors.New("doctor takes no files"), false)
			}
			f := &flagReader{Context: c}
			o := f.rankOptions()
			if f.err != nil {
				return f.err
			}
			return doctor.Run(c.Context, o, c.App.Writer)
		},
	}
}
