package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"allpairs/placement"
)

// maxAssignments lines come to some 15 GB.
const maxAssignments = 1_000_000_000

// A planRow describes the plan for one number of nodes.
type planRow struct {
	Placement string `json:"placement"`
	placement.Summary
	Slices   int              `json:"slices,omitempty"` // only if they were asked for
	PerNode  []placement.Load `json:"per_node"`
	Estimate *estimate        `json:"estimate,omitempty"`
}

func printPlanJSON(w io.Writer, rows []planRow) error {
	out := json.NewEncoder(w)
	out.SetIndent("", " ")
	if len(rows) == 1 {
		return out.Encode(rows[0])
	}
	return out.Encode(rows)
}

func printPlanTables(w io.Writer, rows []planRow, haveSizes bool) error {
	size := func(bytes int64) string {
		if !haveSizes {
			return "-"
		}
		return humanize.IBytes(uint64(bytes))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%d files, %d pairs, %s placement\n\n", rows[0].Files, rows[0].Pairs, rows[0].Placement)
	if len(rows) == 1 {
		fmt.Fprintln(table, "node\tfiles\tbytes\tpairs\t")
		for node, l := range rows[0].PerNode {
			fmt.Fprintf(table, "%d\t%d\t%s\t%d\t\n", node, l.Files, size(l.Bytes), l.Pairs)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprint(table, "nodes\tfiles\tbytes\tpairs\tbound\tsaving\tlocality\tcopies\t")
	if rows[0].Slices > 0 {
		fmt.Fprint(table, "slices\t")
	}
	fmt.Fprintln(table)
	for _, r := range rows {
		fmt.Fprintf(table, "%d\t%d\t%s\t%d\t%d\t%.1f%%\t%.1f%%\t%.2f\t",
			r.Nodes, r.MaxFiles, size(r.MaxBytes), r.MaxPairs, r.LowerBound, 100*r.StorageSaving, 100*r.Locality, r.Copies)
		if r.Slices > 0 {
			fmt.Fprintf(table, "%d\t", r.Slices)
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// writeAssignments writes each pair's node and files, the lower file first.
func writeAssignments(w io.Writer, plan *placement.Plan, r placement.Request) error {
	share := 0
	for node, ranks := range r.Hosts {
		for range ranks {
			files := plan.Files(share)
			for _, t := range plan.Tiles(share) {
				if err := writeTile(w, node, files, t); err != nil {
					return err
				}
			}
			share++
		}
	}
	return nil
}

func writeTile(w io.Writer, node int, files []int, t placement.Tile) error {
	line := fmt.Appendf(nil, "%d\t", node)
	start := len(line)
	for row := t.Rows.Lo; row < t.Rows.Hi; row++ {
		if t.Triangle {
			t.Cols.Lo = row + 1
		}
		for _, other := range files[t.Cols.Lo:t.Cols.Hi] {
			line = append(strconv.AppendInt(line[:start], int64(min(files[row], other)), 10), '\t')
			line = append(strconv.AppendInt(line, int64(max(files[row], other)), 10), '\n')
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}
