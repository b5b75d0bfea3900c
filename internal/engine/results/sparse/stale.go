package sparse

import (
	"slices"

	"allpairs/placement"
)

// A Record is a sparse record of a journal, laid on a matrix.
type Record struct {
	*record
	m        *Matrix
	position []int32 // of each of its files
}

// Read decodes a record.
func (m *Matrix) Read(payload []byte) (Record, error) {
	r, err := decode(payload)
	if err != nil {
		return Record{}, err
	}
	return Record{r, m, m.appendPositions(nil, r.files)}, nil
}

// bounded reports whether a file's list says anything of use about its dropped pairs.
func (r Record) bounded(file int) bool {
	l := r.lists[file]
	return !l.dropped || len(l.pairs) > 0 && (r.order == r.m.Order || r.order != Largest && r.m.Order != Largest && r.m.Similarity != nil)
}

// MarkStale sets the rows for which the record may have dropped a pair that the cutoffs admit.
func (r Record) MarkStale(stale []bool, cutoffs Cutoffs) {
	// A dropped pair that ties with a bound is with a later file of the record. The
	// inputs may have been reordered since, so find the first column that those have now.
	firstAfter, first := make([]int32, len(r.files)), int32(lastColumn)
	for i, at := range slices.Backward(r.position) {
		if firstAfter[i] = first; at >= r.m.firstColumn() {
			first = min(first, at)
		}
	}
	for i, row := range r.position {
		l := r.lists[i]
		if row == absent || int(row) >= r.m.Rows || !l.dropped || !r.bounded(i) {
			continue
		}
		bound, cutoff := l.pairs[len(l.pairs)-1], r.m.cutoff(cutoffs, row)
		switch {
		case r.order == r.m.Order:
			stale[row] = stale[row] || Cutoff{r.m.key(bound.Value), firstAfter[bound.Col]}.before(cutoff)
		case r.m.Order == MostSimilar: // the two orders agree only where the similarities differ
			stale[row] = stale[row] || -r.m.Similarity(bound.Value) <= cutoff.Key
		default:
			stale[row] = stale[row] || r.m.Similarity(bound.Value) >= r.m.Similarity(cutoff.Key)
		}
	}
}

// AppendTiles appends all the record's pairs, kept or not.
func (r Record) AppendTiles(done []placement.Done) []placement.Done {
	for _, t := range r.tiles {
		done = append(done, placement.Done{Rows: r.present(t.rows, nil), Cols: r.present(t.cols, nil), Triangle: len(t.cols) == 0})
	}
	return done
}

// AppendDone appends the record's pairs that need not be computed again, given the stale rows.
func (r Record) AppendDone(done []placement.Done, stale []bool) []placement.Done {
	current := func(file int) bool {
		row := int(r.position[file])
		return row < r.m.Rows && !stale[row] && r.bounded(file)
	}
	for _, t := range r.tiles {
		if len(t.cols) == 0 {
			t.cols = t.rows
		}
		rows := r.present(t.rows, current)
		switch {
		case r.m.Ordered:
			done = append(done, placement.Done{Rows: rows, Cols: r.present(t.cols, nil)})
		case r.m.listsOnce() || r.m.firstColumn() > 0:
			// The pair is listed once at most, and either of its files' lists would have it.
			done = append(done, placement.Done{Rows: rows, Cols: r.present(t.cols, nil)},
				placement.Done{Rows: r.present(t.rows, nil), Cols: r.present(t.cols, current)})
		default:
			done = append(done, placement.Done{Rows: rows, Cols: r.present(t.cols, current)})
		}
	}
	return done
}

// present returns the positions of a side's files that are in the job, and pass any test.
func (r Record) present(s side, test func(file int) bool) (positions []int) {
	for _, span := range s {
		for file := int(span.first); file < int(span.first+span.count); file++ {
			if at := r.position[file]; at != absent && (test == nil || test(file)) {
				positions = append(positions, int(at))
			}
		}
	}
	return positions
}

// Stale says, for each run from the oldest, for which rows it may have dropped a pair
// that is now wanted. Going by single records would leave pairs too scattered to plan.
type Stale [][]bool

// Scattered reports whether the rows are stale in too many different sets of runs,
// as the planner holds a row of bits for each.
func (stale Stale) Scattered() bool {
	const mostGroups = 256
	type step struct {
		group int
		stale bool
	}
	group := make([]int, len(stale[0]))
	for _, rows := range stale {
		groups := map[step]int{}
		for row, isStale := range rows {
			s := step{group[row], isStale}
			if _, ok := groups[s]; !ok {
				groups[s] = len(groups)
			}
			group[row] = groups[s]
		}
		if len(groups) > mostGroups {
			return true
		}
	}
	return false
}

// SpreadToEarlierRuns makes a row stale in all the runs before one in which it is
// stale, which leaves at most one set for each run.
func (stale Stale) SpreadToEarlierRuns() {
	for run := len(stale) - 1; run > 0; run-- {
		for row, isStale := range stale[run] {
			stale[run-1][row] = stale[run-1][row] || isStale
		}
	}
}
