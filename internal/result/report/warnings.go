package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"allpairs/internal/result/record"
	"allpairs/io/input"
)

// A warning is something to act on, with the first few cases of it.
type warning struct {
	Title  string   `json:"title"`
	Advice string   `json:"advice"`
	Items  []string `json:"items"`
	More   int      `json:"more"` // cases not listed
}

const (
	mostItems  = 40
	itemLength = 400

	nearFraction      = 0.01 // of the distance between unlike files
	ambiguousFraction = 0.01 // of a file's sequence
	sizeFactor        = 2    // from the median, and also
	sizeDeviations    = 3.5  // robust standard deviations of the logarithm
)

// warn returns a warning about some cases, or none if there are none.
func warn[T any](cases []T, singular, plural, advice string, describe func(T) string) []warning {
	if len(cases) == 0 {
		return nil
	}
	w := warning{Title: count(int64(len(cases)), singular, plural), Advice: advice, More: max(len(cases)-mostItems, 0)}
	for _, c := range cases[:len(cases)-w.More] {
		w.Items = append(w.Items, clip(describe(c), itemLength))
	}
	return []warning{w}
}

func count(n int64, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return humanize.Comma(n) + " " + plural
}

// warnings returns those about the files. typical is the distance between unlike files, or 0 if it is unknown.
func (s *subject) warnings(n *neighbours, typical float64) []warning {
	run := cmp.Or(s.run, new(record.Run))
	labels, inputs := slices.Concat(s.layout.Rows, s.layout.Cols), slices.Concat(run.Inputs, run.References)
	absent := "They are in neither the matrix nor the tree."
	if run.Sparse != nil {
		absent = "They are in no pair."
	}
	return slices.Concat(
		recommendation(run),
		warn(run.Skipped, "file was skipped", "files were skipped",
			absent+" Fix them and run the same command again: only their pairs are computed.",
			func(s record.Skipped) string { return s.Path + ": " + s.Cause }),
		warn(copies(inputs), "set of identical files", "sets of identical files",
			"The files of a set have the same bytes. Unless that is intended, one was copied under the wrong name.",
			func(set []int) string { return names(labels, set) }),
		s.nearWarning(n, typical, labels, inputs),
		sizeWarning(inputs, run.Settings["kernel"]),
		ambiguousWarning(inputs),
		warn(run.Notes, "note from the run", "notes from the run", "", func(note string) string { return note }),
	)
}

func recommendation(run *record.Run) []warning {
	if run.Recommendation == "" {
		return nil
	}
	return []warning{{Title: "Recommendation", Advice: clip(strings.ToUpper(run.Recommendation[:1])+run.Recommendation[1:]+".", itemLength)}}
}

// copies returns the sets of files with the same bytes. A query that is also a
// reference is one file, and no copy.
func copies(inputs []record.Input) [][]int {
	sets := repeats(len(inputs), func(i int) string { return cmp.Or(inputs[i].Hash, inputs[i].Path) })
	return slices.DeleteFunc(sets, func(set []int) bool {
		return !slices.ContainsFunc(set, func(i int) bool { return inputs[i].Path != inputs[set[0]].Path })
	})
}

func failedWarning(pairs int64) []warning {
	if pairs == 0 {
		return nil
	}
	return []warning{{
		Title:  count(pairs, "pair failed", "pairs failed"),
		Advice: "The result is not complete. failures.tsv has the causes; running the same command again tries only those pairs.",
	}}
}

func gapWarnings(h *heatMap) []warning {
	list := failedWarning(h.failed)
	if h.missing > 0 {
		list = append(list, warning{
			Title:  count(h.missing, "pair has no value", "pairs have no value"),
			Advice: "They are grey in the heat map and NA in the matrix. That is not the same as zero.",
		})
	}
	return list
}

func names(labels []string, files []int) string {
	const most = 6
	var list []string
	for _, file := range files[:min(len(files), most)] {
		list = append(list, labels[file])
	}
	if len(files) > most {
		list = append(list, fmt.Sprintf("and %d more", len(files)-most))
	}
	return strings.Join(list, ", ")
}

func (s *subject) nearWarning(n *neighbours, typical float64, labels []string, inputs []record.Input) []warning {
	limit, ok := s.nearLimit(n, typical)
	if !ok {
		return nil
	}
	sets := slices.DeleteFunc(n.groups(limit), func(set []int) bool {
		// Sets of plain copies have a warning of their own.
		return inputs != nil && !slices.ContainsFunc(set, func(i int) bool { return inputs[i].Hash != inputs[set[0]].Hash })
	})
	advice := fmt.Sprintf("Each has a %s of %.3g or closer to another of its set. "+
		"If they are one sample twice, keep one; if they should differ, look for a mix-up.", s.values, limit*n.sign)
	files := "near-identical files"
	if s.estimate != nil {
		files = "files that may be near-identical"
		advice = fmt.Sprintf("Each has an estimated %s of %.3g or closer to another of its set. Files can differ in the k-mers that were not sampled, "+
			"and a pair near that limit can fall on either side of it. Compare them without --sample before you drop any.", s.values, limit*n.sign)
	}
	return warn(sets, "set of "+files, "sets of "+files, advice, func(set []int) string {
		closest := slices.MinFunc(set, func(a, b int) int { return cmp.Compare(n.key[a], n.key[b]) })
		return fmt.Sprintf("%s (closest %.6g)", names(labels, set), n.value(closest))
	})
}

// nearLimit returns the greatest key of a near-identical pair, if values have such a meaning.
func (s *subject) nearLimit(n *neighbours, typical float64) (float64, bool) {
	switch {
	case s.values == "similarity":
		// A measure that goes past 1, such as covariance, has no value for "the same".
		return nearFraction - 1, slices.Min(n.key) >= -1-1e-9
	case s.values != "distance":
		return 0, false
	case s.run != nil && s.run.Settings["kernel"] == "cvtree":
		return nearFraction * 0.5, true
	}
	return nearFraction * typical, true
}

// sizeWarning uses sequence lengths where they are known, as bytes depend on compression.
func sizeWarning(inputs []record.Input, kernel string) []warning {
	if len(inputs) < 4 || kernel == "vectors" { // whose lengths are equal
		return nil
	}
	logs := make([]float64, len(inputs))
	for i, in := range inputs {
		logs[i] = math.Log(float64(max(cmp.Or(in.Letters, input.File{Path: in.Path, Size: in.Bytes}.Weight()), 1)))
	}
	middle := median(slices.Clone(logs))
	away := func(i int) float64 { return math.Abs(logs[i] - middle) }
	deviations := make([]float64, len(logs))
	for i := range logs {
		deviations[i] = away(i)
	}
	limit := max(math.Log(sizeFactor), sizeDeviations*1.4826*median(deviations))
	odd := slices.DeleteFunc(inputOrder(len(logs)), func(i int) bool { return away(i) <= limit })
	slices.SortStableFunc(odd, func(a, b int) int { return cmp.Compare(away(b), away(a)) })
	return warn(odd, "file of unusual size", "files of unusual size",
		"A small file may be incomplete, and a large one may hold several samples.",
		func(i int) string {
			size := humanize.IBytes(uint64(inputs[i].Bytes))
			if inputs[i].Letters > 0 {
				size = humanize.Comma(inputs[i].Letters) + " residues or bases"
			}
			side := "larger"
			if logs[i] < middle {
				side = "smaller"
			}
			return fmt.Sprintf("%s: %s, %.1f times %s than the median", inputs[i].Label, size, math.Exp(away(i)), side)
		})
}

// median sorts its argument.
func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}

func ambiguousWarning(inputs []record.Input) []warning {
	share := func(in record.Input) float64 { return float64(in.Ambiguous) / float64(max(in.Letters, 1)) }
	ambiguous := slices.DeleteFunc(slices.Clone(inputs), func(in record.Input) bool { return share(in) <= ambiguousFraction })
	slices.SortStableFunc(ambiguous, func(a, b record.Input) int { return cmp.Compare(share(b), share(a)) })
	return warn(ambiguous, "file with many ambiguous residues or bases", "files with many ambiguous residues or bases",
		"Codes such as N or X stand for unknown sequence, which tends to put a file further from its relatives. Look for a better assembly.",
		func(in record.Input) string {
			return fmt.Sprintf("%s: %.1f%% of its sequence", in.Label, 100*share(in))
		})
}
