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

// table says what each byte of a record stands for.
func (a Alphabet) table(compat bool) *[256]byte {
	c := a.conventions()
	var t [256]byte // with compat, what is not listed is the first letter
	aliases := c.aliases + c.compatAliases
	if !compat {
		for b := range t {
			t[b] = tally.Break
		}
		t['-'], t['.'], aliases = tally.Gap, tally.Gap, c.aliases
	}
	for i, letter := range c.letters {
		t[letter] = byte(i)
	}
	for ; aliases != ""; aliases = aliases[2:] {
		t[aliases[0]] = t[aliases[1]]
	}
	copy(t['a':'z'+1], t['A':])
	t[endOfRecord] = tally.Break
	return &t
}

// grouping gives each letter's group, and the groups in a standard spelling.
// A letter that is not mentioned is a group by itself.
func (a Alphabet) grouping(list string) (of [tally.Break + 1]byte, groups []string, err error) {
	letters := a.conventions().letters
	rest := letters
	for group := range strings.FieldsFuncSeq(strings.ToUpper(list), func(r rune) bool { return r == ',' || r == ' ' }) {
		if a == DNA {
			group = strings.ReplaceAll(group, "U", "T")
		}
		for _, letter := range group {
			if !strings.ContainsRune(letters, letter) {
				return of, nil, fmt.Errorf("the groups %q hold %q, which is not among the %s letters, %s", list, letter, a, letters)
			}
			if !strings.ContainsRune(rest, letter) {
				return of, nil, fmt.Errorf("the groups %q hold %q twice", list, letter)
			}
			rest = strings.Replace(rest, string(letter), "", 1)
		}
		groups = append(groups, string(slices.Sorted(slices.Values([]byte(group)))))
	}
	groups = append(groups, strings.Split(rest, "")...)
	if len(groups) < 2 {
		return of, nil, fmt.Errorf("the group %q leaves one %s letter; at least two must stay apart", list, a)
	}
	slices.Sort(groups)
	for i, group := range groups {
		for _, letter := range group {
			of[strings.IndexRune(letters, letter)] = byte(i)
		}
	}
	of[tally.Break] = tally.Break
	return of, groups, nil
}

// A census counts each byte of a file's records.
type census [256]int64

func (c *census) of(letters string) (n int64) {
	for _, letter := range letters {
		n += c[letter] + c[letter-'A'+'a']
	}
	return n
}

const allLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// alphabet tells DNA from protein. N and X, which mask any share of a genome,
// have no say. Bases are a third of a protein, and so are the letters that are
// no IUPAC code for bases: a long text with none of those is not a protein.
func (c *census) alphabet() Alphabet {
	bases, known := c.of("ACGTU"), c.of(allLetters)-c.of("NX")
	switch {
	case known == 0 && c.of("X") > c.of("N"):
		return Protein
	case 10*bases >= 9*known, known >= 100 && 2*bases > known && c.of("EFIJLOPQZ") == 0:
		return DNA
	}
	return Protein
}
