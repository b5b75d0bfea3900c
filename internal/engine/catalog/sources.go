package catalog

import "allpairs/io/input"

// Sources yields each file as it was listed.
func (c Catalog) Sources(yield func(input.File) bool) {
	for i := range c.Files {
		if !yield(c.Files[i].Source()) {
			return
		}
	}
}
