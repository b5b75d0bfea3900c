package job

import (
	"errors"
	"fmt"

	"allpairs/internal/exit"
	"allpairs/io/input"
)

// Find returns the files that a job would take, in its order.
func Find(request input.Request) ([]input.File, error) {
	listing, err := input.Find(request)
	switch {
	case err != nil:
	case len(listing.Problems) > 0:
		err = fmt.Errorf("%s: %s", listing.Problems[0].Path, listing.Problems[0].Cause)
	case len(listing.Files) == 0:
		err = errors.New("there are no input files")
	}
	return listing.Files, exit.Refuse(err)
}

// Paths is like Find, but returns only the paths.
func Paths(request input.Request) (paths []string, err error) {
	files, err := Find(request)
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths, err
}
