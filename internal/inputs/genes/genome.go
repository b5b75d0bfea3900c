package genes

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/bits"
	"slices"
)

const (
	shortestContig = 3 * shortestGene
	mostBases      = 1 << 30 // keeps every position within 32 bits
)

// A genome holds the contigs that are long enough for a gene. Each is on the strand that
// sorts first, and they are sorted, so nothing later can depend on how they were given.
type genome struct {
	words   []word
	contigs []region
	known   int64 // bases, in all contigs
}

// A region is a contig, or a part of one that is used for training.
type region struct {
	firstWord, length int32
	number            int32 // of the contig in the input
	flipped           bool  // whether it is stored as its reverse complement
}

func (g *genome) strand(r region, reverse bool) strand {
	return strand{g.words[r.firstWord:][:(r.length+63)/64], int(r.length), reverse}
}

// letterBits holds a letter's low, high and unknown bits 16 apart, so that one shift and
// OR adds it to all three. A gap has a fourth bit, above them.
var letterBits = func() (table [256]uint64) {
	for i := range table {
		table[i] = 1 << 32
	}
	for base, letters := range [...]string{"Aa", "Cc", "Gg", "TtUu"} {
		for _, letter := range letters {
			table[letter] = uint64(base>>1<<16 | base&1)
		}
	}
	table['-'], table['.'] = gapBit, gapBit
	return table
}()

const gapBit = 1 << 48

func (g *genome) load(ctx context.Context, contigs Contigs) error {
	*g = genome{words: g.words[:0], contigs: g.contigs[:0]}
	contig := region{number: 1}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		letters, more, err := contigs.Next()
		if err != nil && err != io.EOF {
			return err
		}
		if 64*int64(len(g.words))+int64(len(letters)) > mostBases {
			return errors.New("it has about a billion bases or more, too many for the genome of a prokaryote or phage")
		}
		g.add(&contig, letters)
		if !more || err == io.EOF {
			g.finish(contig)
			contig = region{firstWord: int32(len(g.words)), number: contig.number + 1}
		}
		if err == io.EOF {
			slices.SortFunc(g.contigs, func(a, b region) int {
				return cmp.Or(g.strand(a, false).compare(g.strand(b, false)), cmp.Compare(a.number, b.number))
			})
			return nil
		}
	}
}

// add appends letters to the last contig.
func (g *genome) add(contig *region, letters []byte) {
	for len(letters) > 0 {
		at := int(contig.length & 63)
		n := min(16, 64-at, len(letters))
		var packed uint64
		if n == 16 {
			packed = packEight(letters) | packEight(letters[8:])<<8
		} else {
			for i, letter := range letters[:n] {
				packed |= letterBits[letter] << i
			}
		}
		if packed >= gapBit {
			if n, packed = 1, letterBits[letters[0]]; packed == gapBit {
				letters = letters[1:]
				continue
			}
		}
		if at == 0 {
			g.words = append(roomFor(g.words), word{})
		}
		w := &g.words[len(g.words)-1]
		w.low |= packed & 0xffff << at
		w.high |= packed >> 16 & 0xffff << at
		w.unknown |= packed >> 32 << at
		g.known += int64(n - bits.OnesCount64(packed>>32))
		contig.length += int32(n)
		letters = letters[n:]
	}
}

// packEight is written out because the compiler does not unroll loops.
func packEight(letters []byte) uint64 {
	l, b := (*[8]byte)(letters), &letterBits
	return b[l[0]] | b[l[1]]<<1 | b[l[2]]<<2 | b[l[3]]<<3 | b[l[4]]<<4 | b[l[5]]<<5 | b[l[6]]<<6 | b[l[7]]<<7
}

func (g *genome) finish(contig region) {
	if contig.length < shortestContig {
		g.words = g.words[:contig.firstWord]
		return
	}
	if forward := g.strand(contig, false); g.strand(contig, true).compare(forward) < 0 {
		forward.flip()
		contig.flipped = true
	}
	g.contigs = append(roomFor(g.contigs), contig)
}

// sample appends to regions about so many bases, spread evenly over the genome.
func (g *genome) sample(regions []region, bases int) []region {
	const size = 512 * 64 // long enough that few genes are cut
	total, owed := 0, 0
	for _, c := range g.contigs {
		total += int(c.length)
	}
	for _, c := range g.contigs {
		for at := int32(0); at < c.length; at += size {
			part := region{firstWord: c.firstWord + at/64, length: min(size, c.length-at)}
			if owed >= 0 {
				regions = append(regions, part)
				owed -= int(part.length) * total
			}
			owed += int(part.length) * bases
		}
	}
	return regions
}

// roomFor grows a full slice by half. Append alone grows in smaller steps, and so leaves
// twice the garbage.
func roomFor[T word | region | gene](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, len(s)+len(s)/2+256), s...)
}
