package cli

import (
	"cmp"

	"allpairs/internal/kernel/vector"
	"allpairs/internal/sys/isa"
	"allpairs/spmd"
)

// vectorKernels returns the kernel of --kernel vectors, whose only flag is --metric.
func vectorKernels(f *flagReader) []spmd.Kernel {
	metric, err := vector.ParseMetric(cmp.Or(f.String("metric"), string(vector.Cosine)))
	f.check(err)
	set, err := isa.Choose()
	f.check(err)
	return []spmd.Kernel{vector.New(metric, set)}
}
