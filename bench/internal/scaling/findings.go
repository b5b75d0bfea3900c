package scaling

import (
	"math"
	"slices"

	"allpairs/bench/internal/job"
	"allpairs/bench/internal/timing"
	"allpairs/internal/engine/slicing"
)

type findings struct {
	Job      []string     `json:"job"`
	Weak     bool         `json:"weak"`
	Launcher job.Launcher `json:"launcher"`
	Price    float64      `json:"price_per_node_hour,omitempty"`
	Rows     []row        `json:"layouts"`

	// Misfit says that the projection missed a measured time, or much CPU time.
	Misfit bool `json:"projection_misfit"`

	base int // the row that the others are set against
}

// A row is one layout's results.
type row struct {
	job.Layout
	Files  int    `json:"files"`
	Work   int64  `json:"work"` // pairs, or tasks
	Digest string `json:"matrix_xxh3,omitempty"`

	// The bytes of vector that all ranks made, and that they received from each other.
	Prepared  int64 `json:"bytes_prepared"`
	Exchanged int64 `json:"bytes_exchanged"`

	// Slices are those that the job had. Without any, FasterSlices is a number that would probably gain time.
	Slices       int `json:"slices,omitempty"`
	FasterSlices int `json:"faster_slices,omitempty"`

	// Crowded says that there were more threads than cores. Measured then has no rates.
	Crowded   bool         `json:"crowded"`
	Measured  figures      `json:"measured"`
	Projected []projection `json:"projected,omitempty"`

	// CPUOnly is the projection with a free network. Unless the layout was
	// crowded it should match Measured, and Miss is its relative error.
	CPUOnly float64  `json:"projected_t_total_without_network,omitempty"`
	Miss    *float64 `json:"projection_error,omitempty"`

	// Accounted is the share of the processes' CPU time that the phases hold,
	// and so that the projection knows of. It is 0 where we cannot tell.
	Accounted float64 `json:"cpu_share_in_phases,omitempty"`

	Elapsed float64       `json:"elapsed_seconds"` // with the start-up of the launcher and MPI
	Ranks   []timing.Rank `json:"ranks"`
}

type projection struct {
	Gigabits float64 `json:"network_gbit_per_second"`
	figures
}

// figures are those of the repeat with the median T_total.
type figures struct {
	timing.Times

	SpeedUp    float64 `json:"speed_up,omitempty"`
	Efficiency float64 `json:"efficiency,omitempty"`
	PerCore    float64 `json:"seconds_per_work_per_core,omitempty"`
	Cost       float64 `json:"cost_amortised,omitempty"`
	Billed     float64 `json:"cost_billed,omitempty"`
}

func (r row) misfit() bool {
	const mostMiss, leastAccounted = 0.15, 0.75
	return r.Miss != nil && math.Abs(*r.Miss) > mostMiss || r.Accounted > 0 && r.Accounted < leastAccounted
}

// links are the networks of the projection: a cluster's, and an office's.
func links() []timing.Link { return []timing.Link{25 * timing.Gigabit, timing.Gigabit} }

func (o Options) analyse(launcher job.Launcher, outcomes [][]job.Outcome) *findings {
	f := &findings{Job: o.Job.Words(), Weak: o.Weak, Launcher: launcher, Price: o.Price}
	for i, layout := range o.Layouts {
		f.Rows = append(f.Rows, newRow(launcher, layout, outcomes[i]))
		if layout.Cores() < o.Layouts[f.base].Cores() {
			f.base = i
		}
	}
	base := f.Rows[f.base]
	for i := range f.Rows {
		r := &f.Rows[i]
		f.Misfit = f.Misfit || r.misfit()
		if !r.Crowded {
			f.addRates(&r.Measured, *r, base.Measured.Total)
		}
		for link := range r.Projected {
			f.addRates(&r.Projected[link].figures, *r, base.Projected[link].Total)
		}
	}
	return f
}

func newRow(launcher job.Launcher, layout job.Layout, repeats []job.Outcome) row {
	median, measured := timing.Measured(repeats)
	r := row{
		Layout: layout, Files: median.Files, Work: median.Work, Digest: median.Digest,
		Crowded:  launcher.Crowded(layout),
		Measured: figures{Times: measured},
		Elapsed:  median.Elapsed,
		Ranks:    timing.Ranks(median.Run),
	}
	for _, rank := range median.Ranks {
		r.Prepared, r.Exchanged = r.Prepared+rank.BytesPrepared, r.Exchanged+rank.BytesReceived
	}
	if r.Slices = median.Slices; r.Slices == 0 && median.Exchange && median.Settings["kernel"] == "cvtree" {
		best := slicing.Job{
			Hosts: layout.Nodes, Threads: layout.Cores() / layout.Nodes, Files: r.Files, Pairs: r.Work, ItemBytes: float64(r.Prepared) / float64(r.Files),
		}.Best()
		if best > 1 {
			r.FasterSlices = best
		}
	}
	if launcher.SharedCores == 0 { // real nodes need no model
		return r
	}
	for _, link := range links() {
		r.Projected = append(r.Projected, projection{float64(link / timing.Gigabit), figures{Times: timing.Projected(repeats, link)}})
	}
	r.CPUOnly = timing.Projected(repeats, timing.FreeLink).Total
	if launcher.Family != job.Slurm {
		for _, rank := range r.Ranks {
			r.Accounted += rank.CPU.Total / median.CPU
		}
	}
	if !r.Crowded {
		r.Miss = new(r.CPUOnly/r.Measured.Total - 1)
	}
	return r
}

// addRates completes the figures of row r, given the base row's time on the same basis.
func (f *findings) addRates(to *figures, r row, baseSeconds float64) {
	base := f.Rows[f.base]
	to.SpeedUp = (float64(r.Work) / to.Total) / (float64(base.Work) / baseSeconds)
	to.Efficiency = to.SpeedUp * float64(base.Cores()) / float64(r.Cores())
	to.PerCore = to.Total * float64(r.Cores()) / float64(r.Work)
	hours := to.Total / 3600
	to.Cost = f.Price * float64(r.Nodes) * hours
	to.Billed = f.Price * float64(r.Nodes) * math.Ceil(hours)
}

// A basis is one source of figures: the clock, or a projection.
type basis struct {
	name      string
	projected bool
	of        func(row) figures
}

func (f *findings) bases() []basis {
	bases := []basis{{"measured", false, func(r row) figures { return r.Measured }}}
	for i := range f.Rows[0].Projected {
		bases = append(bases, basis{"projected, " + links()[i].String(), true, func(r row) figures { return r.Projected[i].figures }})
	}
	return bases
}

// perNode lists the divisions of a node into ranks and threads.
func (f *findings) perNode() (names []string) {
	for _, r := range f.Rows {
		if !slices.Contains(names, r.PerNode()) {
			names = append(names, r.PerNode())
		}
	}
	return names
}

func (f *findings) unit() string {
	if f.Job[0] == "map" {
		return "task"
	}
	return "pair"
}
