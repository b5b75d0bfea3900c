package job

import (
	"errors"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// Find returns the files that a job would take, in its order.
func Find(request input.Request) ([]input.File, error) {
	listing, err := input.Find(request)
	switch {
	case err != nil:
	case len(listing.Problems) > 0:
		err = errors.New(badfiles.Describe(listing.Problems))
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
