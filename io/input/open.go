// Package input finds, labels and opens the files of a job.
package input

import (
	"io"
	"os"
)

// Open returns a file's contents.
func Open(path string) (io.ReadCloser, error) { return os.Open(path) }
