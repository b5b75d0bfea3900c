// Package suffix knows the endings of file names. Letter case never matters.
package suffix

import "strings"

// Fasta returns the extensions of FASTA files.
func Fasta() []string {
	return []string{".fa", ".faa", ".fna", ".fasta", ".fas", ".ffn", ".frn", ".fsa", ".fsa_aa", ".fsa_nt", ".mfa", ".pep"}
}

// Compression returns the extensions of compressed files.
func Compression() []string {
	return []string{".gz", ".gzip", ".bgz", ".bgzf", ".zst", ".zstd", ".xz", ".bz2", ".bzip2"}
}

// Cut removes one of the endings from name, unless that would leave nothing.
func Cut(name string, endings []string) (stem string, found bool) {
	for _, ending := range endings {
		if n := len(name) - len(ending); n > 0 && strings.EqualFold(name[n:], ending) {
			return name[:n], true
		}
	}
	return name, false
}
