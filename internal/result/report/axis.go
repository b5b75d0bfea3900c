package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"allpairs/io/matrix"
)

const (
	longestLabel = 200     // characters
	labelBytes   = 2 << 20 // for all labels, as JSON

	// mostDetailed is the most files for which the page has a tree and nearest neighbours.
	mostDetailed = 40_000
)

// An axis is the rows or the columns, in the page's order.
type axis struct {
	Files int `json:"files"`
	Bin   int `json:"bin"` // files for each line of the heat map

	// Labels has every Step-th label: all of them, unless there is no room.
	Labels []string `json:"labels"`
	Step   int      `json:"step"`

	// Nearest has each file's neighbour, as a position on the other axis, or -1.
	Nearest      []int    `json:"nearest"`
	NearestValue []number `json:"nearestValue"`
}

// newAxes returns nil for the columns of a square matrix.
func newAxes(l matrix.Layout, order []int, h *heatMap) (rows axis, cols *axis) {
	all := slices.Concat(l.Rows, l.Cols)
	width, step := fitLabels(all)
	position := make([]int, len(all))
	colOrder := inputOrder(len(all))[len(l.Rows):]
	for _, files := range [][]int{order, colOrder} {
		for at, file := range files {
			position[file] = at
		}
	}
	describe := func(files []int, bin int) axis {
		a := axis{Files: len(files), Bin: bin, Step: step}
		for at, file := range files {
			if at%step == 0 {
				a.Labels = append(a.Labels, clip(all[file], width))
			}
			if h.sign == 0 || len(all) > mostDetailed {
				continue
			}
			nearest := h.nearest[file]
			if nearest >= 0 {
				nearest = position[nearest]
			}
			a.Nearest, a.NearestValue = append(a.Nearest, nearest), append(a.NearestValue, number(h.value(file)))
		}
		return a
	}
	if l.Cols != nil {
		cols = new(describe(colOrder, h.cols.size))
	}
	return describe(order, h.rows.size), cols
}

// fitLabels shortens the labels until they fit, and failing that thins them out.
func fitLabels(labels []string) (width, step int) {
	for width = longestLabel; ; width = width * 3 / 4 {
		total := 0
		for _, label := range labels {
			total += jsonSize(clip(label, width))
		}
		if total <= labelBytes || width < 32 {
			return width, ceilDiv(total, labelBytes)
		}
	}
}

// jsonSize is at least the bytes that clipped text takes in a JSON list.
func jsonSize(text string) int {
	size := len(`"",`) + len(text)
	for i := range len(text) {
		switch text[i] {
		case '"', '\\', '<', '>', '&':
			size += len(`\u003c`) - 1
		}
	}
	return size
}

// clip makes text fit to show: it drops the middle of a long one, and replaces
// what SVG cannot hold or what would turn the text around it backwards.
func clip(text string, width int) string {
	if len(text) > width {
		if r := []rune(text); len(r) > width {
			text = string(r[:width/2]) + "…" + string(r[len(r)-(width-1)/2:])
		}
	}
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.In(r, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A number goes to the page with the digits that it shows, or as null.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', 10, 64), nil
}
