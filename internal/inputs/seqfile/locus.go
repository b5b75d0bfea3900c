package seqfile

import (
	"regexp"
	"strconv"
	"strings"
)

// A locus is what the first line of a GenBank record states.
type locus struct {
	name   string
	unit   string // bp, aa, rc (the records of a master record) or none
	digits string // those before the unit

	// Prokka lets a long name run into the length, as in NODE_1_cov_5.07148773 bp.
	// The length is then only the end of digits.
	joined bool
}

// Few programs keep to NCBI's columns, and SnapGene allows blanks in a name. So
// the length is the last number that has a unit.
var locusLength = regexp.MustCompile(`^(.*\D|)(\d+)\s*(bp|aa|rc)(?:\s|$)`)

func parseLocus(line []byte) locus {
	text := strings.TrimSpace(string(line[len("LOCUS"):]))
	match := locusLength.FindStringSubmatch(text)
	if match == nil {
		name, _, _ := strings.Cut(text, " ")
		return locus{name: name}
	}
	l := locus{name: strings.TrimSpace(match[1]), digits: match[2], unit: match[3]}
	if l.joined = l.name == match[1]; l.joined {
		l.name += l.digits
	}
	return l
}

// length returns the stated number of residues, or 0 if that is not known.
func (l locus) length() int64 {
	if l.joined || l.unit == "rc" {
		return 0
	}
	n, _ := strconv.ParseInt(l.digits, 10, 64)
	return n
}

// allows reports whether a record of that many residues is whole. One may be
// longer than stated, since people paste bases in and leave the LOCUS line alone.
func (l locus) allows(residues int64) bool {
	if l.joined {
		return strings.HasSuffix(l.digits, strconv.FormatInt(residues, 10))
	}
	return residues >= l.length()
}
