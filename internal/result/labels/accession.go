package labels

import (
	"regexp"
	"strings"
)

// accession matches the start of a label such as GCA_000005845.2_ASM584v2,
// NZ_CP015840.1 or MN908947|Wuhan, and its version apart.
var accession = regexp.MustCompile(`^((?:[A-Z]{2,3}_)?[A-Za-z0-9]*\d)(\.\d+)?(?:$|[^\pL\d])`)

// Accessions returns the accession that begins a label, if one does: first
// without its version, and then with it if it has one.
func Accessions(label string) []string {
	switch match := accession.FindStringSubmatch(label); {
	case match == nil:
		return nil
	case match[2] == "":
		return []string{match[1]}
	default:
		return []string{match[1], match[1] + match[2]}
	}
}

// Folded is the same for labels that look the same, or differ only as blanks
// and underscores do, which Newick takes for each other.
func Folded(label string) string { return strings.ReplaceAll(look(label), " ", "_") }
