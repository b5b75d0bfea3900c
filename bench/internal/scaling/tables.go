package scaling

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"allpairs/bench/internal/results"
	"allpairs/bench/internal/timing"
)

func (f *findings) Tables() []results.Table {
	var tables []results.Table
	for _, b := range f.bases() {
		tables = append(tables, f.table(b))
	}
	tables[0].Notes = f.notes()
	if len(f.bases()) > 1 {
		tables = append(tables, f.check())
	}
	return append(tables, f.ranks())
}

func (f *findings) title() string {
	if f.Weak {
		return "Weak scaling"
	}
	return "Strong scaling"
}

func (f *findings) table(b basis) results.Table {
	t := results.Table{Title: fmt.Sprintf("%s, %s (seconds)", f.title(), b.name)}
	header := slices.Concat([]string{"nodes", "per node", "files"}, timing.Parts(),
		[]string{"T_total", "range", "speed-up", "efficiency", "per " + f.unit() + " per core"})
	if f.Price > 0 {
		header = append(header, "cost", "billed")
	}
	t.Add(header...)
	if b.projected && f.Misfit {
		t.Notes = []string{"Warning: the projection does not fit this job; see its check below."}
	}
	for _, r := range f.Rows {
		v := b.of(r)
		cells := append([]string{strconv.Itoa(r.Nodes), r.PerNode(), strconv.Itoa(r.Files)}, v.Cells()...)
		if r.Crowded && !b.projected {
			t.Add(append(cells, "crowded", "-", "-")...)
			continue
		}
		cells = append(cells, fmt.Sprintf("%.2f", v.SpeedUp), results.Percent(v.Efficiency), duration(v.PerCore))
		if f.Price > 0 {
			cells = append(cells, results.Number(v.Cost), results.Number(v.Billed))
		}
		t.Add(cells...)
	}
	return t
}

// duration writes seconds to three digits, in the unit that suits.
func duration(seconds float64) string {
	step := math.Pow(10, math.Floor(math.Log10(seconds*1e9))-2)
	return time.Duration(seconds * 1e9).Round(time.Duration(step)).String()
}

func (f *findings) notes() []string {
	notes := []string{
		"Job: " + strings.Join(f.Job, " "),
		fmt.Sprintf("Started by %v. Speed-up is against %v.", f.Launcher, f.Rows[f.base].Layout),
	}
	if f.Launcher.SharedCores > 0 {
		notes = append(notes, fmt.Sprintf("All ranks shared the %d cores of this machine.", f.Launcher.SharedCores))
	}
	if slices.ContainsFunc(f.Rows, func(r row) bool { return r.Crowded }) {
		notes = append(notes, "Crowded layouts had more threads than cores: read their projected figures.")
	}
	for _, r := range f.Rows {
		if r.Slices > 0 {
			notes = append(notes, fmt.Sprintf("On %v the job had %d slices.", r.Layout, r.Slices))
		} else if r.FasterSlices > 0 {
			notes = append(notes, fmt.Sprintf("On %v, --slices %d would probably be faster; to see, add --slices auto to the job.", r.Layout, r.FasterSlices))
		}
	}
	if f.Rows[0].Digest != "" {
		notes = append(notes, "All runs on the same files gave the same matrix, byte for byte.")
	}
	return notes
}

// check sets the projection beside the clock, where the clock can be believed.
func (f *findings) check() results.Table {
	t := results.Table{Title: "The projection against the clock (T_total in seconds, with no time for the network)"}
	t.Add("nodes", "per node", "measured", "projected", "error", "CPU time in the phases")
	for _, r := range f.Rows {
		clock, miss, accounted := "crowded", "-", "-"
		if r.Miss != nil {
			clock, miss = results.Seconds(r.Measured.Total), fmt.Sprintf("%+.1f%%", 100**r.Miss)
		}
		if r.Accounted > 0 {
			accounted = results.Percent(r.Accounted)
		}
		t.Add(strconv.Itoa(r.Nodes), r.PerNode(), clock, results.Seconds(r.CPUOnly), miss, accounted)
	}
	if f.Misfit {
		t.Notes = []string{"Warning: the projection does not fit this job. It counts the phases' CPU time, so it fails for a job",
			"that is very short, waits for storage or runs programs from in-process ranks, and on a busy machine."}
	}
	return t
}

func (f *findings) ranks() results.Table {
	t := results.Table{Title: "Each rank, measured (seconds)"}
	t.Add("nodes", "per node", "rank", "finished at", "comparing", "CPU distribution", "CPU comparison", "CPU output")
	for _, r := range f.Rows {
		for i, rank := range r.Ranks {
			cells := []string{strconv.Itoa(r.Nodes), r.PerNode(), strconv.Itoa(i)}
			for _, seconds := range append([]float64{rank.Finished, rank.Comparing}, rank.CPU.Seconds()...) {
				cells = append(cells, results.Seconds(seconds))
			}
			t.Add(cells...)
		}
	}
	return t
}
