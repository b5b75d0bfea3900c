package results

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A Table is for people to read.
type Table struct {
	Title string
	Rows  [][]string // the first is the header
	Notes []string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t Table) write(w io.Writer) {
	fmt.Fprintf(w, "\n%s\n", t.Title)
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range t.Rows {
		fmt.Fprintln(columns, "  "+strings.Join(row, "\t"))
	}
	columns.Flush()
	for _, note := range t.Notes {
		fmt.Fprintln(w, "  "+note)
	}
}

// Number writes v with at least three significant digits, and no exponent.
func Number(v float64) string {
	if v == 0 {
		return "0"
	}
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(v))))
	return strconv.FormatFloat(v, 'f', min(max(decimals, 0), 9), 64)
}

// Seconds is like Number, but stops at milliseconds.
func Seconds(v float64) string {
	if v < 1 {
		return fmt.Sprintf("%.3f", max(v, 0))
	}
	return Number(v)
}

// Percent writes a share.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Range writes the least and the most seconds of some repeats.
func Range(least, most float64) string {
	if least == most {
		return "-"
	}
	return Seconds(least) + "-" + Seconds(most)
}
