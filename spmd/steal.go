package spmd

import (
	"cmp"
	"fmt"
)

// steals reports whether a rank that runs out of pairs takes some from another.
func steals(o Options, c config) (bool, error) {
	switch schedule := cmp.Or(o.Schedule, "static"); {
	case schedule == "static":
		return false, nil
	case schedule != "steal":
		return false, fmt.Errorf("--schedule takes static or steal, not %q", o.Schedule)
	case c.placement.Slices != 1: // auto too, or the size of the cluster would decide whether a command works
		return false, fmt.Errorf("--schedule steal cannot go with --slices %s, as ranks that hold slices of the same files must compare the same pairs; leave one of them out", o.Slices)
	}
	return true, nil
}
