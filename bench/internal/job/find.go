package job

import (
	"io"

	"allpairs/internal/inputs/badfiles"
	"allpairs/io/input"
)

// Find returns the files that a job would take, in its order.
func Find(request input.Request) ([]input.File, error) {
	listing, err := badfiles.Find(request, false, "Fix or remove them", io.Discard)
	return listing.Files, err
}

// Paths is like Find, but returns only the paths.
func Paths(request input.Request) (paths []string, err error) {
	files, err := Find(request)
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths, err
}
