// Package fastalimit holds the limit on a FASTA file's size, which a job applies
// to the files as listed, and the reader to what they decompress to.
package fastalimit

import "fmt"

// Bytes is the most text that a file may hold.
const Bytes = 8 << 30

// ErrTooLarge is the cause for a file that holds more.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d GiB of FASTA text; each file is one genome, so split it, or use its proteins", Bytes>>30)
