package scaling

import (
	"fmt"
	"math"

	"allpairs/bench/internal/job"
	"allpairs/internal/sys/exit"
)

// shrink returns a job with a share of the work that j did in whole.
func shrink(j job.Job, whole job.Outcome, share float64, dir string) (job.Job, error) {
	var files []string
	for _, in := range whole.Inputs {
		files = append(files, in.Path)
	}
	if j.Command == "map" { // its record does not list them, but it takes every file
		var err error
		if files, err = job.Paths(j.Inputs); err != nil {
			return j, err
		}
	}
	count := int(math.Round(share * float64(len(files))))
	if j.Command == "run" && len(whole.References) == 0 {
		count = filesForShareOfPairs(len(files), share)
	}
	if count == 0 {
		return j, exit.Refuse(fmt.Errorf("%d files are too few to share among so many nodes", len(files)))
	}
	// Neighbours in a listing tend to be alike, so take files from all of it.
	some := make([]string, count)
	for i := range some {
		some[i] = files[i*len(files)/count]
	}
	return j.Only(some, dir)
}

// filesForShareOfPairs returns 0 if no number of files has so few pairs.
func filesForShareOfPairs(files int, share float64) int {
	twicePairs := share * float64(files) * float64(files-1)
	if count := int(math.Round(0.5 + math.Sqrt(0.25+twicePairs))); count >= 2 {
		return count
	}
	return 0
}
