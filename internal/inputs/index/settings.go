package index

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings are all that the vectors depend on, as run.json has them.
type Settings map[string]string

// Kind is that of the genomes: "protein" or "DNA".
func (s Settings) Kind() string { return s["input"] }

// Conflicts says how a job's settings differ from an index's, a line for each, or
// returns "" if the job would make the very same vectors of the index's genomes.
func (s Settings) Conflicts(job map[string]string) string {
	names := maps.Clone(s)
	maps.Copy(names, job)
	if s.Kind() == "protein" && s["translate"] == "" {
		// Proteomes are taken as they are, however the job would translate DNA.
		delete(names, "translate")
		delete(names, "genetic-code")
	}
	if s["kernel"] != job["kernel"] {
		names = Settings{"kernel": ""} // the other settings cannot be compared
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if s[name] != job[name] {
			fmt.Fprintf(&lines, "\n  %s is %s in the index, and %s in this job", name, show(s[name]), show(job[name]))
		}
	}
	return lines.String()
}

func show(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}
