package schedule

import (
	"cmp"

	"allpairs/internal/engine/catalog"
)

// Accept does for files that were prepared outside any plan what a State does once
// all of its own are: it returns the catalog with their facts and without the bad
// ones, or refuses them. Each file has one outcome at most.
func Accept(c catalog.Catalog, outcomes []Outcome, skipBad bool) (catalog.Catalog, error) {
	files := newFileStatus(c)
	for _, o := range outcomes {
		if err := files.hear("", o, false); err != nil {
			return c, err
		}
	}
	good, err := files.accept(Config{SkipBad: skipBad})
	if err != nil {
		return c, err
	}
	return *good, nil
}

// Describe returns a good file with what its outcome says of it.
func (o Outcome) Describe(f catalog.File) catalog.File {
	f.Hash, f.Kind, f.Self, f.HasSelf = o.Hash, o.Facts.Kind, o.Facts.Self, o.Facts.HasSelf
	f.Records, f.Letters, f.Ambiguous = o.Facts.Records, o.Facts.Residues, o.Facts.Ambiguous
	if f.Size = cmp.Or(f.Size, o.FileSize); o.Replaced {
		f.ChangeTime = 0 // the listed times must not vouch for these contents
	}
	return f
}
