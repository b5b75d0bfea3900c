package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/inputs/badfiles"
)

// SmallFilesWarning is empty if every file is large enough to sample, or s is nil.
func (c Catalog) SmallFilesWarning(s *engine.Sampling) string {
	if s == nil {
		return ""
	}
	small := slices.DeleteFunc(slices.Clone(c.Files), func(f File) bool { return f.Letters >= s.LeastResidues })
	if len(small) == 0 {
		return ""
	}
	smallest := slices.MinFunc(small, func(a, b File) int { return cmp.Compare(a.Letters, b.Letters) })
	remedy := "leave out --sample"
	if rate := smallest.Letters * int64(s.Rate) / s.LeastResidues; rate > 1 {
		remedy = fmt.Sprintf("use --sample %d or less", rate)
	}
	return fmt.Sprintf("%s of %s files %s too small for --sample %d, which needs about %s residues or bases, so %s values are rough; the smallest, %s, has %s: %s",
		humanize.Comma(int64(len(small))), humanize.Comma(int64(len(c.Files))), english.PluralWord(len(small), "is", "are"), s.Rate, humanize.Comma(s.LeastResidues),
		english.PluralWord(len(small), "its", "their"), badfiles.ShowPath(smallest.Path), humanize.Comma(smallest.Letters), remedy)
}
