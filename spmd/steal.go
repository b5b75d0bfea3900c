package spmd

import "fmt"

// steals reports whether a rank that runs out of pairs takes some from another.
func steals(o Options, _ config) (bool, error) {
	if o.Schedule != "" && o.Schedule != "static" && o.Schedule != "steal" {
		return false, fmt.Errorf("--schedule takes static or steal, not %q", o.Schedule)
	}
	return o.Schedule == "steal", nil
}
