package report

import "slices"

// links is a union-find forest: it has each file's parent, and a root is its own.
type links []int

func newLinks(files int) links { return inputOrder(files) }

func (l links) root(file int) int {
	for ; l[file] != file; file = l[file] {
		l[file] = l[l[file]]
	}
	return file
}

func (l links) join(a, b int) { l[l.root(a)] = l.root(b) }

// sets returns the connected groups of two or more files, in order of their first files.
func (l links) sets() [][]int { return repeats(len(l), l.root) }

// A groupSummary describes the connected groups of two or more files.
type groupSummary struct {
	Count   int        `json:"count"`
	Sizes   []sizeBand `json:"sizes"`
	Largest []fileList `json:"largest"`
}

// A sizeBand counts the groups that have from Least to Most files.
type sizeBand struct {
	Least  int `json:"least"`
	Most   int `json:"most"`
	Groups int `json:"groups"`
	Files  int `json:"files"`
}

// summariseGroups takes the groups with the largest first.
func summariseGroups(groups [][]int, labels []string) *groupSummary {
	const shownGroups, shownLabels = 8, 3
	s := &groupSummary{Count: len(groups), Sizes: []sizeBand{}, Largest: []fileList{}}
	for _, group := range groups[:min(len(groups), shownGroups)] {
		s.Largest = append(s.Largest, newFileList(labels, group, shownLabels))
	}
	bound := 0
	for _, group := range slices.Backward(groups) {
		if len(group) > bound {
			for bound = 2; bound < len(group); {
				bound *= 2
			}
			s.Sizes = append(s.Sizes, sizeBand{Least: len(group)})
		}
		band := &s.Sizes[len(s.Sizes)-1]
		band.Most, band.Groups, band.Files = len(group), band.Groups+1, band.Files+len(group)
	}
	return s
}
