package output

import (
	"fmt"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
)

// Recommend names a better method, if the kernel knows of one, for the log and the
// run's record. It follows WriteMatrix. The log gets one line, however many folders the job has.
func (f *Folder) Recommend(c catalog.Catalog) {
	if !f.rt.IsRoot() || f.kernel.Recommend == nil {
		return
	}
	facts := make([]engine.Facts, len(c.Files))
	for i, file := range c.Files {
		facts[i] = engine.Facts{Kind: file.Kind, Residues: file.Letters, Ambiguous: file.Ambiguous}
	}
	line := f.kernel.Recommend(engine.Median(facts), f.byDistance)
	if line == "" {
		return
	}
	if f.job.recommendation == "" {
		f.job.recommendation = line
		f.rt.Progress.Close()
		fmt.Fprintln(f.rt.Info, "Recommendation:", line)
	}
	f.advice.Recommendation = f.job.recommendation
}
