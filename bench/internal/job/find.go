package job

import (
	"errors"
	"fmt"

	"allpairs/internal/exit"
	"allpairs/io/input"
)

// Find returns the paths of the files that a job would take, in its order.
func Find(request input.Request) ([]string, error) {
	listing, err := input.Find(request)
	switch {
	case err != nil:
		return nil, exit.Refuse(err)
	case len(listing.Problems) > 0:
		return nil, exit.Refuse(fmt.Errorf("%s: %s", listing.Problems[0].Path, listing.Problems[0].Cause))
	case len(listing.Files) == 0:
		return nil, exit.Refuse(errors.New("there are no input files"))
	}
	paths := make([]string, len(listing.Files))
	for i, file := range listing.Files {
		paths[i] = file.Path
	}
	return paths, nil
}
