package report

import (
	"math"
	"slices"

	"allpairs/internal/result/match"
)

const (
	hitsPerQuery = 5 // as in allpairs query
	hitBytes     = 3_000_000
)

// A hitTable has the closest references of each query, or of the first queries if room is short.
type hitTable struct {
	Queries    []string      `json:"queries"`
	References []string      `json:"references"` // those that are some query's hit
	Hits       []hit         `json:"hits"`
	Threshold  number        `json:"threshold"` // null if nothing can be called a match
	Metadata   *metadataData `json:"metadata"`  // of References
}

// A hit has positions in its table's Queries and References.
type hit struct {
	Query     int    `json:"q"`
	Reference int    `json:"r"`
	Value     number `json:"value"`
	Match     bool   `json:"match,omitempty"`
}

// threshold returns the greatest distance between close relatives, or NaN if that is unknown.
func (s *subject) threshold() float64 {
	if s.maxDistance != nil {
		return *s.maxDistance
	}
	if s.run != nil && s.values == "distance" {
		if distance, ok := match.Threshold(s.run.Settings); ok {
			return distance
		}
	}
	return math.NaN()
}

// newHitTable takes each query's closest references, in order.
func (s *subject) newHitTable(closest [][]neighbour, room int) *hitTable {
	room = min(room, hitBytes)
	threshold, forHits := s.threshold(), room
	if s.figure != nil {
		forHits = room * 2 / 3
	}
	var references []int
	t := fitRows(min(len(closest), room/32), forHits, func(queries int) *hitTable {
		t := &hitTable{Queries: []string{}, References: []string{}, Hits: []hit{}, Threshold: number(threshold)}
		position := slices.Repeat([]int{-1}, len(s.layout.Cols))
		references = nil
		for query, list := range closest[:queries] {
			t.Queries = append(t.Queries, clip(s.layout.Rows[query], longestLabel))
			for _, n := range list[:min(len(list), hitsPerQuery)] {
				if position[n.col] < 0 {
					position[n.col], references = len(references), append(references, n.col)
					t.References = append(t.References, clip(s.layout.Cols[n.col], longestLabel))
				}
				t.Hits = append(t.Hits, hit{query, position[n.col], number(n.value), match.Within(n.value, threshold)})
			}
		}
		return t
	})
	t.Metadata = s.newMetadataData(references, room-encodedSize(t))
	return t
}

// closestIn returns the closest few of a row's columns. sign is that of neighbours.
func closestIn(values []float64, sign float64) (closest []neighbour) {
	farthest := math.Inf(1)
	for col, v := range values {
		if sign*v < farthest {
			if closest = insertNeighbour(closest, neighbour{col, v}, sign, hitsPerQuery); len(closest) == hitsPerQuery {
				farthest = sign * closest[hitsPerQuery-1].value
			}
		}
	}
	return closest
}
