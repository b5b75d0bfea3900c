package record

import "slices"

// Balance is how a job's pairs were shared among its ranks as it ran.
type Balance struct {
	Schedule string `json:"schedule,omitempty"` // "steal", or empty for the static plan

	// Moves are what the ranks took from each other, in order of From and To.
	Moves []Move `json:"moves,omitempty"`

	// Imbalance is set if a static job spent much of its time waiting for one rank.
	Imbalance *Imbalance `json:"imbalance,omitempty"`
}

// A Move is all that one rank took from another. A pair that was taken again counts in each move.
type Move struct {
	From  int   `json:"from"`
	To    int   `json:"to"`
	Pairs int64 `json:"pairs"`
	Files int   `json:"files"` // that To was sent, or read, for these pairs
	Bytes int64 `json:"bytes"` // of those

	// Prepared counts the files that To staged and prepared in From's place, before any pair moved.
	Prepared int `json:"files_prepared"`
}

// Add adds the counts of another move to m's.
func (m *Move) Add(other Move) {
	m.Pairs, m.Files, m.Bytes = m.Pairs+other.Pairs, m.Files+other.Files, m.Bytes+other.Bytes
	m.Prepared += other.Prepared
}

// AddMove adds m to the move between the same ranks, or else to the list.
func AddMove(moves []Move, m Move) []Move {
	i := slices.IndexFunc(moves, func(old Move) bool { return old.From == m.From && old.To == m.To })
	if i < 0 {
		return append(moves, m)
	}
	moves[i].Add(m)
	return moves
}

// An Imbalance names the rank that took longest over its pairs.
type Imbalance struct {
	Rank           int     `json:"rank"`
	Host           string  `json:"host"`
	Seconds        float64 `json:"seconds"`      // that it spent comparing
	MeanSeconds    float64 `json:"mean_seconds"` // of all ranks
	Recommendation string  `json:"recommendation"`
}
