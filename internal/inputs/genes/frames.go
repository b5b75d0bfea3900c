package genes

import (
	"context"
	"math/bits"
)

// shortestGene is in codons, with the stop.
const shortestGene = 30

// A gene is the bases from low up to high in a region, counted on the stored strand.
// It lacks a start or a stop if it runs off a contig, or into a gap in a scaffold.
type gene struct {
	region, low, high          int32
	score                      int32
	reverse, hasStart, hasStop bool
}

// scan adds the candidate genes of one strand of a region.
func (f *finder) scan(ctx context.Context, region int, reverse bool) error {
	s := f.genome.strand(f.regions[region], reverse)
	// Each frame's open reading frame so far: where it begins, and whether after a stop.
	from, afterStop := [3]int{0, 1, 2}, [3]bool{}
	const step = 48 // leaves room in a word to look ahead
	// Beyond the end all is unknown, so the three bases there end the last frames as a gap does.
	for position := 0; position < s.length+3; position += step {
		if position%(step<<12) == 0 {
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		w := s.at(position)
		stops := f.code.stops(w)
		// Ten unknown bases are a gap in a scaffold, of a length that may not keep the frame.
		gaps := w.unknown & (w.unknown >> 1)
		gaps &= gaps >> 2
		gaps &= gaps >> 4
		gaps &= gaps >> 2
		for ends := (stops | gaps) & (1<<step - 1); ends != 0; ends &= ends - 1 {
			i := uint(bits.TrailingZeros64(ends))
			to, frame, isStop := position+int(i), i%3, stops>>i&1 != 0
			if to-from[frame] >= 3*(shortestGene-1) {
				f.addCandidates(s, gene{region: int32(region), reverse: reverse, hasStop: isStop}, from[frame], to, afterStop[frame])
			}
			from[frame], afterStop[frame] = to+3, isStop
		}
	}
	return nil
}

// addCandidates adds the genes that an open reading frame may hold: that from its best
// start, and shorter ones nearly as good, in case the best overlaps a neighbour.
func (f *finder) addCandidates(s strand, g gene, from, to int, afterStop bool) {
	if afterStop {
		// Many frames have no start early enough, and need not be read.
		if from = f.firstStart(s, from, to); to-from < 3*(shortestGene-1) {
			return
		}
	}
	f.codons = s.codons(f.codons, from, (to-from)/3)
	codons := f.codons
	for !g.hasStop && len(codons) > 0 && codons[len(codons)-1] == unknownCodon {
		codons, to = codons[:len(codons)-1], to-3
	}
	for !afterStop && len(codons) > 0 && codons[0] == unknownCodon {
		codons, from = codons[1:], from+3
	}
	if g.hasStop {
		to += 3
	}
	last := (to-from)/3 - shortestGene // the last codon that can be a start
	if last < 0 {
		return
	}
	total, lowest := f.sumCodons(&f.coding.tables[f.coding.class(s, from, to)], codons, last)
	if total-lowest < geneCost-startReach {
		return
	}
	add := func(start, score int) {
		g.low, g.high, g.score = int32(from+3*start), int32(to), int32(min(score, 1<<30))
		if s.reverse {
			g.low, g.high = int32(s.length)-g.high, int32(s.length)-g.low
		}
		f.candidates.add(g)
	}
	best := 0
	for i := len(f.sums) - 1; i >= 0; i-- {
		start := f.sums[i]
		if int(start.sum) > lowest+alternativeReach {
			continue
		}
		score := total - int(start.sum) - geneCost + f.starts.score(s.at(from+3*int(start.codon)-upstream))
		if score > best {
			best, g.hasStart = score, true
			add(int(start.codon), score)
		}
	}
	if score := total - edgeCost; !afterStop && score > best {
		g.hasStart = false
		add(0, score)
	}
}

// firstStart returns the position of a frame's first start codon. If there is none, the
// position leaves no room for a gene.
func (f *finder) firstStart(s strand, from, to int) int {
	const inFrame = (1<<63 - 1) / 7 // every third of 63 bits
	for ; to-from >= 3*(shortestGene-1); from += 63 {
		if starts := f.code.starts(s.at(from)) & inFrame; starts != 0 {
			return from + bits.TrailingZeros64(starts)
		}
	}
	return from
}

// A startSum is a start codon's index in its frame, and the frame's score up to there.
type startSum struct{ codon, sum int }

// sumCodons returns the score of a frame, and the lowest sum at which a gene can begin.
// It lists in f.sums the start codons up to last that may be worth scoring.
func (f *finder) sumCodons(table *scoreTable, codons []byte, last int) (total, lowest int) {
	const mostStarts = 64 // bounds the work on repeats of ATG
	f.sums = f.sums[:0]
	for i := 0; i < len(codons); i++ {
		if i, total = table.sumToStart(codons, &f.code.isStart, i, total, lowest+alternativeReach); i > last {
			continue
		}
		if total < lowest-alternativeReach {
			f.sums = f.sums[:0]
		}
		if lowest = min(lowest, total); len(f.sums) < mostStarts {
			f.sums = append(f.sums, startSum{i, total})
		} else if total == lowest {
			f.sums[mostStarts-1] = startSum{i, total}
		}
	}
	return total, lowest
}

// sumToStart adds to sum the scores from codon i to the next start codon at which the sum
// is within limit, or to the end. Most of the time goes here, so it is kept apart from its
// caller, where the loop's variables would not stay in registers.
//
//go:noinline
func (t *scoreTable) sumToStart(codons []byte, isStart *[256]bool, i, sum, limit int) (int, int) {
	before := byte(unknownCodon)
	if i > 0 {
		before = codons[i-1]
	}
	for ; i < len(codons); i++ {
		codon := codons[i]
		sum += t.score(before, codon)
		if sum <= limit && isStart[codon] {
			break
		}
		before = codon
	}
	return i, sum
}
