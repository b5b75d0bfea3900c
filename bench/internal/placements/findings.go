package placements

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"allpairs/bench/internal/chart"
	"allpairs/bench/internal/job"
	"allpairs/bench/internal/results"
	"allpairs/bench/internal/timing"
	"allpairs/placement"
)

type findings struct {
	Nodes     int          `json:"nodes"`
	ReadLimit int64        `json:"read_limit_bytes_per_second"`
	Launcher  job.Launcher `json:"launcher"`
	Crowded   bool         `json:"crowded"` // more ranks than cores
	Rows      []row        `json:"jobs"`
}

type row struct {
	Placement string `json:"placement"`
	placement.Summary

	// These are the most of any node, as the job recorded them.
	BytesRead    int64 `json:"max_bytes_read"` // fetches included
	BytesFetched int64 `json:"max_bytes_fetched"`

	Measured  timing.Times  `json:"measured"`
	Projected *timing.Times `json:"projected,omitempty"`
	Ranks     []timing.Rank `json:"ranks"`
}

func (t *trial) row(link timing.Link, launcher job.Launcher) row {
	median, measured := timing.Measured(t.outcomes)
	r := row{Placement: t.method, Summary: t.plan, Measured: measured, Ranks: timing.Ranks(median.Run)}
	for _, rank := range median.Ranks {
		r.BytesRead, r.BytesFetched = max(r.BytesRead, rank.BytesRead), max(r.BytesFetched, rank.BytesFetched)
	}
	if launcher.SharedCores > 0 {
		r.Projected = new(timing.Projected(t.outcomes, link))
	}
	return r
}

func (f *findings) setting() string {
	return fmt.Sprintf("%d nodes, each reading at most %v, with no exchange between them", f.Nodes, timing.Link(f.ReadLimit))
}

func (f *findings) Tables() []results.Table {
	storage := results.Table{Title: "Storage and locality (the most of any node)",
		Notes: []string{fmt.Sprintf("%s. Started by %v.", f.setting(), f.Launcher), "All placements gave the same matrix, byte for byte."}}
	storage.Add("files", "placement", "files stored", "storage saving", "locality", "pairs", "MB read", "of which fetched")
	for _, r := range f.Rows {
		storage.Add(strconv.Itoa(r.Files), r.Placement, strconv.Itoa(r.MaxFiles), results.Percent(r.StorageSaving), results.Percent(r.Locality),
			fmt.Sprint(r.MaxPairs), results.Number(float64(r.BytesRead)/1e6), results.Number(float64(r.BytesFetched)/1e6))
	}
	measured := f.timeTable("measured", !f.Crowded, func(r row) timing.Times { return r.Measured })
	if f.Crowded {
		measured.Notes = []string{fmt.Sprintf("Crowded: the %d ranks shared %d cores. Read the projected figures.", f.Nodes, f.Launcher.SharedCores)}
	}
	tables := []results.Table{storage, measured}
	if f.Rows[0].Projected != nil {
		projected := f.timeTable("projected, with a core for each rank", true, func(r row) timing.Times { return *r.Projected })
		projected.Notes = []string{"Reading is added to CPU time with no overlap, which counts most against a placement that reads most."}
		tables = append(tables, projected)
	}
	return tables
}

// timeTable gives ratios only of times that are comparable, as a crowded clock's are not.
func (f *findings) timeTable(basis string, withRatios bool, of func(row) timing.Times) results.Table {
	t := results.Table{Title: fmt.Sprintf("Time, %s (seconds)", basis)}
	t.Add(slices.Concat([]string{"files", "placement"}, timing.Parts(), []string{"T_total", "range", "against design"})...)
	for rows := range f.byCount() {
		for _, r := range rows {
			ratio := "crowded"
			if withRatios {
				ratio = fmt.Sprintf("%.2fx", of(r).Total/of(rows[0]).Total)
			}
			t.Add(slices.Concat([]string{strconv.Itoa(r.Files), r.Placement}, of(r).Cells(), []string{ratio})...)
		}
	}
	return t
}

// byCount yields the rows for each number of files, ours first.
func (f *findings) byCount() iter.Seq[[]row] {
	return slices.Chunk(f.Rows, len(Options{}.methods()))
}

func (f *findings) Charts() map[string]chart.Chart {
	storage := chart.Bars{Title: "Files stored on the fullest node", Subtitle: f.setting(), Axis: "files"}
	durations := chart.Bars{Title: "Time under each placement, measured", Subtitle: f.setting(), Parts: timing.Parts(), Axis: "seconds"}
	if f.Crowded {
		durations.Title, durations.Axis = "Time under each placement, projected", "seconds, projected with a core for each rank"
	}
	for rows := range f.byCount() {
		name := fmt.Sprint(rows[0].Files, " files")
		stored, timed := chart.Group{Name: name}, chart.Group{Name: name}
		for _, r := range rows {
			stored.Bars = append(stored.Bars, chart.Bar{Label: r.Placement, Parts: []float64{float64(r.MaxFiles)},
				End: fmt.Sprintf("%d (%.0f%% of pairs local)", r.MaxFiles, 100*r.Locality)})
			v := r.Measured
			if f.Crowded {
				v = *r.Projected
			}
			timed.Bars = append(timed.Bars, chart.Bar{Label: r.Placement, Parts: v.Seconds(), End: results.Seconds(v.Total) + " s", Projected: f.Crowded})
		}
		storage.Groups, durations.Groups = append(storage.Groups, stored), append(durations.Groups, timed)
	}
	return map[string]chart.Chart{"storage": storage, "time": durations}
}
