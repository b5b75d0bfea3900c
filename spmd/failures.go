package spmd

import "sync"

// failures holds the causes of a tile's failed pairs, by position in the tile.
type failures struct {
	mu     sync.Mutex
	causes map[int]error
}

func (f *failures) add(at int, cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.causes == nil {
		f.causes = map[int]error{}
	}
	f.causes[at] = cause
}
