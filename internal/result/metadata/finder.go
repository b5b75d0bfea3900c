package metadata

import (
	"regexp"
	"strings"

	"allpairs/internal/result/labels"
)

// The ways in which an ID can name a label, the surest first.
const (
	exactly     = iota
	looksAlike  // see labels.Folded
	accession   // the ID begins the label
	unversioned // the ID has a version, which the label lacks
	ways
)

// A finder holds, for each way, the labels that each ID would name.
type finder [ways]map[string][]string

func newFinder(all []string) (f finder) {
	for way := range f {
		f[way] = map[string][]string{}
	}
	for _, label := range all {
		if f[exactly][label] != nil {
			continue
		}
		add := func(way int, id string) { f[way][id] = append(f[way][id], label) }
		folded := labels.Folded(CleanCell(label))
		add(exactly, label)
		add(looksAlike, folded)
		accessions := labels.Accessions(withoutSource(folded))
		for _, id := range accessions {
			add(accession, id)
		}
		if len(accessions) == 1 {
			add(unversioned, accessions[0])
		}
	}
	return f
}

// versioned is an accession as NCBI gives them, so that s1.2 is not taken for a version of s1.
var versioned = regexp.MustCompile(`^([A-Z_]+\d{5,})\.\d+$`)

// find returns the labels that an ID names in the surest way that it names any.
func (f finder) find(id string) (way int, found []string) {
	folded := labels.Folded(id)
	ids := [ways]string{exactly: id, looksAlike: folded, accession: withoutSource(folded)}
	if match := versioned.FindStringSubmatch(ids[accession]); match != nil {
		ids[unversioned] = match[1]
	}
	for way, id := range ids {
		if found = f[way][id]; found != nil {
			return way, found
		}
	}
	return 0, nil
}

// withoutSource drops the GB_ or RS_ by which GTDB marks GenBank's and RefSeq's accessions.
func withoutSource(id string) string {
	if strings.HasPrefix(id, "GB_GCA_") || strings.HasPrefix(id, "RS_GCF_") {
		return id[len("GB_"):]
	}
	return id
}
