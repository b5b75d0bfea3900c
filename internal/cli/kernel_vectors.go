package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"allpairs/internal/kernel/vector"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/isa"
	"allpairs/spmd"
)

// vectorKernels returns the kernel of --kernel vectors, whose only flag is --metric.
func vectorKernels(c *cli.Context) ([]spmd.Kernel, error) {
	metric, err := vector.ParseMetric(cmp.Or(c.String("metric"), string(vector.Cosine)))
	if err != nil {
		return nil, exit.Refuse(err)
	}
	set, err := isa.Choose()
	if err != nil {
		return nil, exit.Refuse(err)
	}
	return []spmd.Kernel{vector.New(metric, set)}, nil
}
