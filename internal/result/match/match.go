// Package match says how small a distance must be for two genomes to be called close relatives.
package match

// Threshold returns the largest distance that is a match under the settings of
// a job, as run.json has them. It returns false if no threshold can be trusted.
func Threshold(settings map[string]string) (distance float64, ok bool) {
	if settings["kernel"] != "cvtree" {
		return 0, false
	}
	switch settings["metric"] {
	case "hao":
		return 0.3, true
	case "mash":
		return 0.05, true
	}
	return 0, false
}
