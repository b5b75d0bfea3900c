// Package seqext lists the extensions of annotated sequence files, for the code
// that reads them and the code that keeps them from being overwritten.
package seqext

// GenBank returns the extensions of GenBank files.
func GenBank() []string { return []string{".gb", ".gbk", ".gbff", ".gbf", ".genbank"} }

// GenPept returns the extensions of GenPept files.
func GenPept() []string { return []string{".gp", ".gpff", ".genpept"} }

// GFF3 returns the extensions of GFF3 files.
func GFF3() []string { return []string{".gff", ".gff3"} }
