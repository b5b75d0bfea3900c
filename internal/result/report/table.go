package report

import (
	"slices"
	"strconv"
)

// tableBytes leaves 2 MB of a sparse result's page for its warnings, job and scripts.
const tableBytes = 8_000_000

// A neighbourTable has the closest neighbours of each file. To fit in its room it
// gives up neighbours down to one a file, then the middles of labels, and then the last files.
type neighbourTable struct {
	Depth  int      `json:"depth"`  // the most neighbours that a file has here
	Labels []string `json:"labels"` // of the files, and then of any other neighbours

	// By file:
	Counts []int `json:"counts"` // of the neighbours that the job kept
	Groups []int `json:"groups"` // from 1 for the largest, or 0 for none; null if there are no groups

	// For each file in turn, min(Depth, its count) neighbours, closest first.
	Neighbours []int         `json:"neighbours"` // positions in Labels
	Values     []shortNumber `json:"values"`
}

// A shortNumber has seven digits, which leaves room for more neighbours than a number's ten would.
type shortNumber float64

func (n shortNumber) MarshalJSON() ([]byte, error) { return n.appendTo(nil), nil }

func (n shortNumber) appendTo(b []byte) []byte {
	if n-n != 0 { // JSON has no infinity, but JavaScript reads these as it
		return append(b, map[bool]string{true: "1e999", false: "-1e999"}[n > 0]...)
	}
	return strconv.AppendFloat(b, float64(n), 'g', 7, 64)
}

// newNeighbourTable also returns the file of each of the table's labels.
func newNeighbourTable(k *keptPairs, groups [][]int, room int) (t neighbourTable, labelled []int) {
	l := k.list.Layout
	labels := slices.Concat(l.Rows, l.Cols)
	files, depth, width := fitTable(k, labels, len(groups), room)
	t = neighbourTable{Depth: depth, Counts: k.counts[:files], Neighbours: []int{}, Values: []shortNumber{}}
	position := slices.Repeat([]int{-1}, len(labels))
	place := func(file int) int {
		if position[file] < 0 {
			position[file], t.Labels = len(t.Labels), append(t.Labels, clip(labels[file], width))
			labelled = append(labelled, file)
		}
		return position[file]
	}
	for file := range files {
		place(file)
	}
	for _, closest := range k.closest[:files] {
		for _, n := range closest[:min(len(closest), depth)] {
			t.Neighbours, t.Values = append(t.Neighbours, place(k.firstCol+n.col)), append(t.Values, shortNumber(n.value))
		}
	}
	if len(groups) > 0 {
		t.Groups = make([]int, len(l.Rows))
		for i, group := range groups {
			for _, file := range group {
				t.Groups[file] = i + 1
			}
		}
		t.Groups = t.Groups[:files]
	}
	return t, labelled
}

// fitTable returns for how many files there is room, with how many neighbours, and labels of what width.
func fitTable(k *keptPairs, labels []string, groups, room int) (files, depth, width int) {
	const narrowest = 48
	for width = longestLabel; ; width = max(width*3/4, narrowest) {
		size := tableSize{keptPairs: k, labels: labels, width: width, groups: groups, placed: make([]bool, len(labels))}
		for files = 0; files < len(k.counts); files++ {
			if size.addFile(files); size.bytes > room {
				break
			}
		}
		switch {
		case files == len(k.counts):
			return files, size.deepest(room), width
		case width == narrowest:
			return files, 1, width
		}
	}
}

// A tableSize is at least the bytes of a neighbourTable as JSON.
type tableSize struct {
	*keptPairs
	labels        []string
	width, groups int
	placed        []bool // labels
	bytes         int
}

// addFile counts a file with its nearest neighbour.
func (s *tableSize) addFile(file int) {
	s.addLabel(file)
	if s.bytes += listedSize(s.counts[file]); s.groups > 0 {
		s.bytes += listedSize(s.groups)
	}
	s.addNeighbour(file, 0)
}

// deepest adds a neighbour to every file for as long as they fit, and returns how many each then has.
func (s *tableSize) deepest(room int) int {
	for depth := 1; depth < mostNeighbours; depth++ {
		for file := range s.closest {
			s.addNeighbour(file, depth)
		}
		if s.bytes > room {
			return depth
		}
	}
	return mostNeighbours
}

func (s *tableSize) addNeighbour(file, rank int) {
	if rank < len(s.closest[file]) {
		var text [24]byte
		n := s.closest[file][rank]
		s.addLabel(s.firstCol + n.col)
		s.bytes += listedSize(len(s.labels)) + len(shortNumber(n.value).appendTo(text[:0])) + len(",")
	}
}

func (s *tableSize) addLabel(file int) {
	if !s.placed[file] {
		s.placed[file] = true
		s.bytes += jsonSize(clip(s.labels[file], s.width))
	}
}

func listedSize(n int) int { return len(strconv.Itoa(n)) + len(",") }
