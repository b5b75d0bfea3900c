package sizing

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/inputs/download"
	"allpairs/io/input"
)

func (j *Job) hasDownloads() bool { return slices.ContainsFunc(j.files, input.File.IsRemote) }

// AssumeSizes gives the inputs that are to be downloaded the size that the job's
// own plan will assume. It returns a note that says so, or "" if there are none.
func AssumeSizes(files []input.File) (note string) {
	weight, unknown := download.AssumedWeight(slices.Values(files)), 0
	for i, f := range files {
		if download.SizeUnknown(f) {
			f.Size = weight
			files[i].Size = max(1, int64(float64(weight)*float64(weight)/float64(max(f.Weight(), 1)))) // less, if it is compressed
			unknown++
		}
	}
	if unknown == 0 {
		return ""
	}
	like := "like a bacterial genome"
	if unknown < len(files) {
		like = "the mean of the local files"
	}
	return fmt.Sprintf("nothing is downloaded for an estimate, so the size of %s is unknown and is taken to be %s each when unpacked, %s; "+
		"larger files need more memory and scratch, and the time to download them is left out",
		english.Plural(unknown, "input", ""), humanize.Bytes(uint64(weight)), like)
}
