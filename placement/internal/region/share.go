package region

import "sort"

// A Share is some pairs, numbered by a local index of just the files they name.
type Share struct {
	Spans []Span // ascending; laid end to end, they are the local index
	Tiles []Tile // over the local index, in order of their first rows
}

// NewShare renumbers and merges tiles, which it overwrites.
func NewShare(tiles []Tile) Share {
	spans := Cover(tiles, Rows, Cols)
	starts := localStarts(spans)
	local := func(s Span) Span {
		i := sort.Search(len(spans), func(i int) bool { return spans[i].Hi > s.Lo })
		shift := starts[i] - spans[i].Lo
		return Span{s.Lo + shift, s.Hi + shift}
	}
	for i, t := range tiles {
		tiles[i] = Tile{local(t.Rows), local(t.Cols)}
	}
	return Share{spans, Merge(tiles)}
}

func localStarts(spans []Span) []int {
	starts := make([]int, len(spans)+1)
	for i, s := range spans {
		starts[i+1] = starts[i] + s.Len()
	}
	return starts
}

// Lift takes a share whose spans are over the local index of s, and returns
// it with spans over the same positions as those of s.
func (s Share) Lift(part Share) Share {
	starts := localStarts(s.Spans)
	var spans []Span
	i := 0
	for _, span := range part.Spans {
		for span.Len() > 0 {
			for starts[i+1] <= span.Lo {
				i++
			}
			end, shift := min(span.Hi, starts[i+1]), s.Spans[i].Lo-starts[i]
			spans = append(spans, Span{span.Lo + shift, end + shift})
			span.Lo = end
		}
	}
	return Share{spans, part.Tiles}
}

// PairsAmong counts the pairs whose files are both in some ascending spans.
func (s Share) PairsAmong(spans []Span) (pairs int64) {
	before := make([]int, 1, Len(s.Spans)+1) // how many such files precede each local position
	for _, span := range s.Spans {
		for at := span.Lo; at < span.Hi; at++ {
			for len(spans) > 0 && spans[0].Hi <= at {
				spans = spans[1:]
			}
			n := before[len(before)-1]
			if len(spans) > 0 && spans[0].Lo <= at {
				n++
			}
			before = append(before, n)
		}
	}
	for _, t := range s.Tiles {
		pairs += Tile{Span{before[t.Rows.Lo], before[t.Rows.Hi]}, Span{before[t.Cols.Lo], before[t.Cols.Hi]}}.Pairs()
	}
	return pairs
}
