package cvtree

import (
	"fmt"
	"slices"
	"strings"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/simd"
)

// An Alphabet is the kind of sequence that a file holds.
type Alphabet int

// The alphabets.
const (
	Detect Alphabet = iota // from each file's residues
	Protein
	DNA // or RNA
)

const shortestK = 3

type conventions struct {
	name, residues     string
	defaultK, longestK int

	// Pairs of a residue and the one that it is read as: always, and with Compat.
	aliases, compatAliases string
}

func (a Alphabet) conventions() conventions {
	if a == DNA {
		return conventions{"DNA", "ACGT", 12, 27, "UT", "YTKTBTSC"}
	}
	return conventions{"protein", "ACDEFGHIKLMNPQRSTVWY", 6, 14, "UC", "BDXGZE"}
}

func (a Alphabet) String() string {
	if a == Detect {
		return "protein or DNA"
	}
	return a.conventions().name
}

// strands gives the group of each byte of a record, and that of its complement
// if both strands count.
func (a Alphabet) strands(groups []string, compat bool) [][256]byte {
	c := a.conventions()
	tables := make([][256]byte, 1, 2)
	if a == DNA && !compat {
		tables = tables[:2]
	}
	for strand := range tables {
		t := &tables[strand]
		groupOf := func(residue int) byte {
			if strand > 0 {
				residue = len(c.residues) - 1 - residue
			}
			return byte(slices.IndexFunc(groups, func(g string) bool { return strings.Contains(g, c.residues[residue:][:1]) }))
		}
		other, aliases := byte(simd.Break), c.aliases
		if compat {
			other, aliases = groupOf(0), c.aliases+c.compatAliases
		}
		for b := range t {
			t[b] = other
		}
		for i, residue := range c.residues {
			t[residue] = groupOf(i)
		}
		for ; aliases != ""; aliases = aliases[2:] {
			t[aliases[0]] = t[aliases[1]]
		}
		copy(t['a':'z'+1], t['A':])
		t[count.EndOfRecord] = simd.Break
	}
	return tables
}

// groups reads a list such as "AG,CT" into a standard spelling. A residue that
// it does not mention is a group by itself.
func (a Alphabet) groups(list string) (groups []string, err error) {
	residues := a.conventions().residues
	rest := residues
	for group := range strings.FieldsFuncSeq(strings.ToUpper(list), func(r rune) bool { return r == ',' || r == ' ' }) {
		if a == DNA {
			group = strings.ReplaceAll(group, "U", "T")
		}
		for _, residue := range group {
			if !strings.ContainsRune(residues, residue) {
				return nil, fmt.Errorf("the groups %q hold %q, which is not among the %s residues, %s", list, residue, a, residues)
			}
			if !strings.ContainsRune(rest, residue) {
				return nil, fmt.Errorf("the groups %q hold %q twice", list, residue)
			}
			rest = strings.Replace(rest, string(residue), "", 1)
		}
		groups = append(groups, string(slices.Sorted(slices.Values([]byte(group)))))
	}
	groups = append(groups, strings.Split(rest, "")...)
	if len(groups) < 2 {
		return nil, fmt.Errorf("the group %q leaves one %s residue; at least two must stay apart", list, a)
	}
	slices.Sort(groups)
	return groups, nil
}

// residueCounts counts the residues of a file's records, in classes that overlap.
type residueCounts [classes]int64

const (
	anyResidue = iota
	base
	aminoAcid
	neverBase // not even as an IUPAC code
	maskN
	maskX
	classes
)

// classBits has, for each byte, ten bits for each class, which hold 1 if it is in that class.
var classBits = func() (t [256]uint64) {
	for class, residues := range [classes]string{
		anyResidue: "ABCDEFGHIJKLMNOPQRSTUVWXYZ?",
		base:       DNA.conventions().residues + "U",
		aminoAcid:  Protein.conventions().residues + "U",
		neverBase:  "EFIJLOPQZ",
		maskN:      "N?",
		maskX:      "X",
	} {
		for _, residue := range residues + strings.ToLower(residues) {
			t[residue] |= 1 << (10 * class)
		}
	}
	return t
}()

func (c *residueCounts) add(residues []byte) {
	t := &classBits
	for part := range slices.Chunk(residues, 1<<10-4) {
		var sum uint64
		for ; len(part) >= 4; part = part[4:] {
			sum += t[part[0]] + t[part[1]] + t[part[2]] + t[part[3]]
		}
		for _, residue := range part {
			sum += t[residue]
		}
		for class := range c {
			c[class] += int64(sum >> (10 * class) % (1 << 10))
		}
	}
}

// enoughToDetect is how many known residues leave no doubt of their alphabet.
const enoughToDetect = 100

func (c *residueCounts) known() int64 { return c[anyResidue] - c[maskN] - c[maskX] }

// alphabet tells DNA from protein. N, X and ?, which mask any share of a genome,
// are not counted. About a third of a protein's residues are also bases, and a third
// never are: a long sequence with none of those is not a protein.
func (c *residueCounts) alphabet() Alphabet {
	known := c.known()
	switch {
	case known == 0 && c[maskX] > c[maskN]:
		return Protein
	case 10*c[base] >= 9*known, known >= enoughToDetect && 2*c[base] > known && c[neverBase] == 0:
		return DNA
	}
	return Protein
}
