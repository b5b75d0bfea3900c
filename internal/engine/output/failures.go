package output

import (
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// writeFailures writes the table of failed pairs, and words the job's error.
func (f *Folder) writeFailures(c catalog.Catalog, failures results.Failures) error {
	path, table := filepath.Join(f.locked.Dir, failuresFile), []byte("a\tb\tcause\n")
	for _, x := range failures.Listed {
		table = fmt.Appendf(table, "%s\t%s\t%s\n", matrix.Cell(c.Files[x.Row].Label), matrix.Cell(c.Files[x.Col].Label), matrix.Cell(x.Cause))
	}
	f.failure = failedPairs(c, failures, "See "+path)
	f.written = append(f.written, failuresFile)
	return outfile.WriteBytes(path, table)
}

func failedPairs(c catalog.Catalog, failures results.Failures, more string) error {
	const shown = 3
	text := humanize.Comma(failures.Count) + " of the pairs failed:"
	for _, x := range failures.Listed[:min(shown, len(failures.Listed))] {
		text += fmt.Sprintf("\n  %s and %s: %s", c.Files[x.Row].Label, c.Files[x.Col].Label, x.Cause)
	}
	return fmt.Errorf("%s\n%s. The other pairs are saved; to retry only these, run the same command again", text, more)
}
