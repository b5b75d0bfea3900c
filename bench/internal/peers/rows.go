package peers

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/isa"
)

// A program is one way to do a workload.
type program string

const (
	ours       program = "allpairs"
	compatible program = "allpairs --compat cvtree3"
	sampled    program = "allpairs --sample 16"
	twoThreads program = "allpairs, 2 threads"
	onAVX2     program = "allpairs, avx2"
	portable   program = "allpairs, portable"
	mash       program = "mash triangle"
	cvtree     program = "CVTree 3"
)

// A row sets one program against another on a workload. With no other, it
// tells the size of the vectors.
type row struct {
	name             string
	workload         workload
	subject, against program
}

func allRows() []row {
	shigella := workload{name: "Shigella proteomes", source: "shigella", k: "6"}
	twelve := workload{name: "Shigella proteomes", source: "shigella", first: 12, k: "6"}
	diverse := workload{name: "diverse proteomes", source: "bacteria", evolve: 256, k: "6"}
	bacteria := workload{name: "bacterial proteomes", source: "bacteria", k: "6"}
	viruses := workload{name: "viral proteomes", source: "viruses", k: "5,6,7"}
	klebsiella := workload{name: "Klebsiella genomes", source: "klebsiella", dna: true, k: "12"}
	generated := workload{name: "generated proteomes", source: "generated", generate: 1024, k: "6"}
	return []row{
		{"shigella", shigella, ours, mash},
		{"diverse", diverse, ours, mash},
		{"generated", generated, ours, mash},
		{"sampled", generated, sampled, mash},
		{"shigella12", twelve, compatible, cvtree},
		{"viruses", viruses, compatible, cvtree},
		{"klebsiella", klebsiella, compatible, cvtree},
		{"avx2", shigella, onAVX2, ours},
		{"avx2", diverse, onAVX2, ours},
		{"portable", shigella, portable, ours},
		{"portable", diverse, portable, ours},
		{"threads", shigella, twoThreads, ours},
		{"threads", diverse, twoThreads, ours},
		{"vector", shigella, ours, ""},
		{"vector", bacteria, ours, ""},
	}
}

// chooseRows returns the rows to run. One that cannot run is left out with a note,
// unless it was asked for by name.
func (o Options) chooseRows() (rows []row, notes []string, err error) {
	var names []string
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	for _, name := range o.Rows {
		if !slices.Contains(names, name) {
			return nil, nil, exit.Refuse(fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(slices.Compact(names), ", ")))
		}
	}
	for _, r := range allRows() {
		if len(o.Rows) > 0 && !slices.Contains(o.Rows, r.name) {
			continue
		}
		switch err := o.checkRunnable(r); {
		case err == nil:
			rows = append(rows, r)
		case len(o.Rows) > 0:
			return nil, nil, exit.Refuse(fmt.Errorf("row %s: %w", r.name, err))
		default:
			notes = append(notes, fmt.Sprintf("Left out %s (%s): %v.", r.name, r.workload.name, err))
		}
	}
	// A wrong --data must not pass unnoticed because some rows need none.
	if len(o.Rows) == 0 && !slices.ContainsFunc(rows, func(r row) bool { return r.workload.generate == 0 }) {
		if o.Data == "" {
			return nil, nil, exit.Refuse(errNoData)
		}
		return nil, nil, exit.Refuse(fmt.Errorf("%s holds none of shigella, bacteria, viruses and klebsiella that a row could use", o.Data))
	}
	return rows, notes, nil
}

func (o Options) checkRunnable(r row) error {
	best, err := isa.Choose()
	switch {
	case err != nil:
		return err
	case r.against == mash && o.Mash == "":
		return errors.New("it needs --mash")
	case r.against == cvtree && o.CVTree == "":
		return errors.New("it needs --cvtree")
	case r.subject == onAVX2 && best != isa.AVX512:
		return errors.New("it needs AVX-512 to compare with")
	case r.subject == portable && best == isa.Portable:
		return errors.New("the portable code is all that runs here")
	case r.subject == twoThreads && runtime.NumCPU() < 2:
		return errors.New("it needs two cores")
	}
	if r.workload.generate > 0 {
		return nil
	}
	_, err = r.workload.locate(o.Data)
	return err
}
