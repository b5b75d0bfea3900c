package report

import (
	"slices"

	"allpairs/internal/result/figure"
	"allpairs/internal/result/metadata"
)

// metadataData is the columns that there is room for, with a cell for each of some files.
type metadataData struct {
	Columns []columnData `json:"columns"`
	LabelBy int          `json:"labelBy"` // a position in Columns, or -1
	ColorBy []int        `json:"colorBy"`
	LeftOut fileList     `json:"leftOut"` // the names of the other columns
	Palette []string     `json:"palette"` // for strips that the reader adds
}

// A columnData has a column's distinct cells, and for each file one of them or -1.
type columnData struct {
	Name    string   `json:"name"`
	Groups  []string `json:"groups"`
	Colours []string `json:"colours"`
	Of      []int    `json:"of"`
}

// newMetadataData returns nil if there is no metadata. The files are positions among the labels
// that the table was matched to. The columns that the flags chose have the first claim on the room.
func (a *annotation) newMetadataData(files []int, room int) *metadataData {
	if a.figure == nil {
		return nil
	}
	const namedLeftOut = 10
	columns, chosen := a.rankedColumns()
	d := &metadataData{Columns: []columnData{}, ColorBy: []int{}, Palette: figure.Palette()}
	room -= encodedSize(d) + namedLeftOut*6*longestLabel
	var names []string
	var leftOut []int
	for i, column := range columns {
		c, ok := a.fitColumn(column, files, &room, i < chosen)
		if names = append(names, column.Name); ok {
			d.Columns = append(d.Columns, c)
		} else {
			leftOut = append(leftOut, i)
		}
	}
	d.LeftOut = newFileList(names, leftOut, namedLeftOut)
	position := func(name string) int {
		return slices.IndexFunc(d.Columns, func(c columnData) bool { return c.Name == clip(name, longestLabel) })
	}
	if d.LabelBy = -1; a.labelBy != "" {
		d.LabelBy = position(columns[0].Name)
	}
	for _, strip := range a.figure.Strips {
		if at := position(strip.Column); at >= 0 {
			d.ColorBy = append(d.ColorBy, at)
		}
	}
	return d
}

// rankedColumns lists each column once: first those of --label-by and --color-by, which it counts.
func (a *annotation) rankedColumns() (columns []metadata.Column, chosen int) {
	listed := map[string]bool{}
	add := func(c metadata.Column, notFound error) {
		if notFound == nil && !listed[c.Name] {
			columns, listed[c.Name] = append(columns, c), true
		}
	}
	add(a.figure.Metadata.Column(a.labelBy))
	for _, strip := range a.figure.Strips {
		add(a.figure.Metadata.Column(strip.Column))
	}
	chosen = len(columns)
	for _, c := range a.figure.Metadata.Columns {
		add(c, nil)
	}
	return columns, chosen
}

// fitColumn takes a column's bytes from room, if they are there. To that end it may shorten a chosen column's cells.
func (a *annotation) fitColumn(column metadata.Column, files []int, room *int, chosen bool) (columnData, bool) {
	if *room < len("0,")*len(files) {
		return columnData{}, false
	}
	strip := figure.NewStrip(column)
	if i := slices.IndexFunc(a.figure.Strips, func(s figure.Strip) bool { return s.Column == column.Name }); i >= 0 {
		strip = a.figure.Strips[i] // with the colours that iTOL's files have too
	}
	for width := longestLabel; width >= 24; width = width * 3 / 4 {
		c := newColumnData(strip, files, width)
		if size := encodedSize(c) + len(",") + listedSize(len(files)); size <= *room {
			*room -= size
			return c, true
		}
		if !chosen {
			break
		}
	}
	return columnData{}, false
}

// newColumnData keeps only the groups that the files have.
func newColumnData(strip figure.Strip, files []int, width int) columnData {
	c := columnData{Name: clip(strip.Column, longestLabel), Groups: []string{}, Colours: []string{}, Of: slices.Repeat([]int{-1}, len(files))}
	members := make([][]int, len(strip.Groups))
	for at, file := range files {
		if strip.Of[file] >= 0 {
			members[strip.Of[file]] = append(members[strip.Of[file]], at)
		}
	}
	for i, group := range strip.Groups {
		for _, at := range members[i] {
			c.Of[at] = len(c.Groups)
		}
		if members[i] != nil {
			c.Groups, c.Colours = append(c.Groups, clip(group.Name, width)), append(c.Colours, group.Colour)
		}
	}
	return c
}
