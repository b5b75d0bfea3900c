// Package autok chooses k for a job with -k auto. The job and its estimate both
// go by it, so that they agree.
package autok

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"allpairs/internal/engine"
	"allpairs/internal/result/folder"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// A Request is a job whose kernel has Hints.AutoK.
type Request struct {
	Kernel    *engine.Kernel
	Files     []input.File
	Output    string // the job's folder, or "" if it has none yet
	Overwrite bool

	// Measure prepares one of Files with AutoK.Measure. A bad file is no error:
	// it has no facts, and the job reports it in its turn.
	Measure func(file int) (engine.Facts, error)
}

// A Choice is a k, and a line that says why.
type Choice struct {
	K       int // zero if no file could be read
	Reason  string
	Warning bool // K is not the one that the inputs suggest
}

// Choose returns the k of the folder's results, or else the one that suits the median file.
func Choose(r Request) (Choice, error) {
	kept := r.folderK()
	var measured []engine.Facts
	// Measuring cannot change the folder's k, so it is worth no download.
	if kept == 0 || !slices.ContainsFunc(r.Files, input.File.IsRemote) {
		var err error
		if measured, err = r.measureSample(); err != nil {
			return Choice{}, err
		}
	}
	switch {
	case measured == nil && kept == 0:
		return Choice{Reason: "-k auto could read none of the files that it tried, so it takes the default k", Warning: true}, nil
	case measured == nil:
		return Choice{K: kept, Reason: fmt.Sprintf("-k auto keeps the k=%d of %s", kept, r.Output)}, nil
	}
	median := engine.Median(measured)
	k, limit, err := r.Kernel.AutoK.Suggest(median)
	if err != nil {
		return Choice{}, exit.Refuse(err)
	}
	if kept != 0 && kept != k {
		return Choice{K: kept, Warning: true, Reason: fmt.Sprintf(
			"-k auto keeps the k=%d of the results in %s, though the inputs now suggest k=%d; for that, choose another folder with -o, or add --overwrite", kept, r.Output, k)}, nil
	}
	unit := "residues"
	if median.Kind == "DNA" {
		unit = "bases"
	}
	reason := fmt.Sprintf("-k auto chose k=%d, for a median file of about %s %s", k, humanize.Comma(median.Residues), unit)
	if limit != "" {
		reason += "; " + limit
	}
	return Choice{K: k, Reason: reason}, nil
}

// folderK is zero unless the job would resume the folder's results, given their k.
func (r Request) folderK() int {
	if r.Overwrite || r.Output == "" {
		return 0
	}
	saved := folder.SavedSettings(r.Output)
	k, err := strconv.Atoi(saved["k"])
	if err != nil {
		return 0
	}
	if kernel, err := r.Kernel.AutoK.With(k); err != nil || !maps.Equal(kernel.Settings(saved[engine.KindSetting]), saved) {
		return 0
	}
	return k
}

// measureSample reads the files at 1/2, 1/4, 3/4, 1/8 and so on of the way through
// the list by size, until it has enough good ones. The middle file alone would not
// do, as compression and translation change a file's place in that list.
func (r Request) measureSample() (measured []engine.Facts, err error) {
	const mostTried = 63
	if len(r.Files) == 0 {
		return nil, nil
	}
	bySize := make([]int, len(r.Files))
	for i := range bySize {
		bySize[i] = i
	}
	weights := make([]int64, len(r.Files))
	for i, f := range r.Files {
		weights[i] = f.Weight()
	}
	slices.SortStableFunc(bySize, func(a, b int) int {
		return cmp.Or(cmp.Compare(weights[a], weights[b]), cmp.Compare(r.Files[a].Label, r.Files[b].Label))
	})
	wanted, tried := sampleSize(weights[bySize[len(bySize)/2]]), map[int]bool{}
	for step := uint8(1); step <= mostTried && len(measured) < wanted; step++ {
		file := bySize[int(bits.Reverse8(step))*len(bySize)/256]
		if tried[file] {
			continue
		}
		tried[file] = true
		facts, err := r.Measure(file)
		if err != nil {
			return nil, err
		}
		if facts.Kind != "" {
			measured = append(measured, facts)
		}
	}
	return measured, nil
}

// sampleSize is smaller for large files, because all ranks wait while one reads them.
func sampleSize(medianBytes int64) int {
	switch {
	case medianBytes > 256<<20:
		return 1
	case medianBytes > 32<<20:
		return 3
	}
	return 7
}
