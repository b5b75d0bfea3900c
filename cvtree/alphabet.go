package cvtree

import (
	"fmt"
	"slices"
	"strings"

	"allpairs/cvtree/internal/tally"
)

// An Alphabet is the kind of sequence that a file holds.
type Alphabet int

// The alphabets.
const (
	Detect Alphabet = iota // from each file's letters
	Protein
	DNA // or RNA
)

const shortestWord = 3

type conventions struct {
	name, letters      string
	defaultK, longestK int

	// Pairs of a letter and the one that it is read as: always, and with Compat.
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
		groupOf := func(letter int) byte {
			if strand > 0 {
				letter = len(c.letters) - 1 - letter
			}
			return byte(slices.IndexFunc(groups, func(g string) bool { return strings.Contains(g, c.letters[letter:][:1]) }))
		}
		other, aliases := byte(tally.Break), c.aliases
		if compat {
			other, aliases = groupOf(0), c.aliases+c.compatAliases
		}
		for b := range t {
			t[b] = other
		}
		for i, letter := range c.letters {
			t[letter] = groupOf(i)
		}
		for ; aliases != ""; aliases = aliases[2:] {
			t[aliases[0]] = t[aliases[1]]
		}
		copy(t['a':'z'+1], t['A':])
		t[tally.EndOfRecord] = tally.Break
	}
	return tables
}

// groups reads a list such as "AG,CT" into a standard spelling. A letter that
// it does not mention is a group by itself.
func (a Alphabet) groups(list string) (groups []string, err error) {
	letters := a.conventions().letters
	rest := letters
	for group := range strings.FieldsFuncSeq(strings.ToUpper(list), func(r rune) bool { return r == ',' || r == ' ' }) {
		if a == DNA {
			group = strings.ReplaceAll(group, "U", "T")
		}
		for _, letter := range group {
			if !strings.ContainsRune(letters, letter) {
				return nil, fmt.Errorf("the groups %q hold %q, which is not among the %s letters, %s", list, letter, a, letters)
			}
			if !strings.ContainsRune(rest, letter) {
				return nil, fmt.Errorf("the groups %q hold %q twice", list, letter)
			}
			rest = strings.Replace(rest, string(letter), "", 1)
		}
		groups = append(groups, string(slices.Sorted(slices.Values([]byte(group)))))
	}
	groups = append(groups, strings.Split(rest, "")...)
	if len(groups) < 2 {
		return nil, fmt.Errorf("the group %q leaves one %s letter; at least two must stay apart", list, a)
	}
	slices.Sort(groups)
	return groups, nil
}

// A census counts the letters of a file's records, in classes that overlap.
type census [classes]int64

const (
	anyLetter = iota
	base
	aminoAcid
	neverBase // not even as an IUPAC code
	letterN
	letterX
	classes
)

// classTallies has, for each byte, a one in ten bits for each class that it is in.
var classTallies = func() (t [256]uint64) {
	for class, letters := range [classes]string{
		anyLetter: "ABCDEFGHIJKLMNOPQRSTUVWXYZ?",
		base:      DNA.conventions().letters + "U",
		aminoAcid: Protein.conventions().letters + "U",
		neverBase: "EFIJLOPQZ",
		letterN:   "N?",
		letterX:   "X",
	} {
		for _, letter := range letters + strings.ToLower(letters) {
			t[letter] |= 1 << (10 * class)
		}
	}
	return t
}()

func (c *census) add(letters []byte) {
	t := &classTallies
	for part := range slices.Chunk(letters, 1<<10-4) {
		var sum uint64
		for ; len(part) >= 4; part = part[4:] {
			sum += t[part[0]] + t[part[1]] + t[part[2]] + t[part[3]]
		}
		for _, letter := range part {
			sum += t[letter]
		}
		for class := range c {
			c[class] += int64(sum >> (10 * class) % (1 << 10))
		}
	}
}

// telling is how many known letters leave no doubt of their alphabet.
const telling = 100

func (c *census) known() int64 { return c[anyLetter] - c[letterN] - c[letterX] }

// alphabet tells DNA from protein. N, X and ?, which mask any share of a genome,
// have no say. About a third of a protein's letters are also bases, and a third
// never are: a long text with none of those is not a protein.
func (c *census) alphabet() Alphabet {
	known := c.known()
	switch {
	case known == 0 && c[letterX] > c[letterN]:
		return Protein
	case 10*c[base] >= 9*known, known >= telling && 2*c[base] > known && c[neverBase] == 0:
		return DNA
	}
	return Protein
}
