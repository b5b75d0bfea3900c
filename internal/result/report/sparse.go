package report

import (
	"context"
	"io"
	"slices"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// sparseData is what the scripts of a sparse result's page read.
type sparseData struct {
	Values     string `json:"values"`
	Ordered    bool   `json:"ordered"`
	Files      int    `json:"files"`      // with --against, the queries
	References int    `json:"references"` // 0 without --against

	// How the job chose its pairs, and how many it kept.
	Flags   string `json:"flags"`
	Nearest int    `json:"nearest"`
	Limit   number `json:"limit"` // null if there was none
	File    string `json:"file"`
	Lines   int64  `json:"lines"`

	Histogram *histogram     `json:"histogram"` // of the value of each file's nearest
	Alone     fileList       `json:"alone"`     // the files with no neighbour
	Groups    *groupSummary  `json:"groups"`
	Table     neighbourTable `json:"table"`
	Metadata  *metadataData  `json:"metadata"` // of the table's labels
	Hits      *hitTable      `json:"hits"`     // with --against

	Estimate *record.Estimate `json:"estimate"`
	Warnings []warning        `json:"warnings"`
	Job      *runSummary      `json:"job"`
}

// A fileList is a number of files, and the labels of the first few.
type fileList struct {
	Files  int      `json:"files"`
	Labels []string `json:"labels"`
}

func newFileList(labels []string, files []int, most int) fileList {
	list := fileList{Files: len(files), Labels: []string{}}
	for _, file := range files[:min(len(files), most)] {
		list.Labels = append(list.Labels, clip(labels[file], longestLabel))
	}
	return list
}

// writeSparse makes the page of a sparse result, in one pass over its list.
func (r Request) writeSparse(ctx context.Context, list *sparse.List, target string) error {
	s := sparseSubject(list)
	if err := r.annotate(s); err != nil {
		return err
	}
	k := newKeptPairs(list)
	if err := list.Each(ctx, k.add); err != nil {
		return exit.Refuse(err)
	}
	return k.write(s, target)
}

func sparseSubject(list *sparse.List) *subject {
	return &subject{run: list.Run, layout: list.Layout, values: valueName(list), estimate: list.Run.Estimate}
}

func (k *keptPairs) write(s *subject, target string) error {
	list, l := k.list, k.list.Layout
	d := sparseData{
		Values: s.values, Ordered: list.Run.Ordered, Files: len(l.Rows), References: len(l.Cols),
		File: matrix.Pairs.Files()[0], Flags: list.Flags(), Nearest: list.Kept.Count, Limit: number(list.Kept.Limit), Lines: list.Run.Sparse.Lines,
		Histogram: newHistogram(k.nearestValues()), Estimate: s.estimate, Job: summarise(list.Run),

		// The kept pairs say nothing of the typical distance between unlike files.
		Warnings: slices.Concat(failedWarning(list.Run.PairsFailed), s.warnings(&k.neighbours, 0), s.remarks),
	}
	if list.Run.PairsFailed > 0 {
		d.File = sparse.PartialFile
	}
	d.Alone = newFileList(l.Rows, slices.DeleteFunc(inputOrder(len(l.Rows)), func(file int) bool { return k.counts[file] > 0 }), mostItems)
	var groups [][]int
	if k.linked != nil {
		groups = k.linked.sets()
		slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
		d.Groups = summariseGroups(groups, l.Rows)
	}
	k.addTables(&d, s, groups)
	return outfile.Write(target, exit.Failed, func(w io.Writer) error { return writePage(w, "sparse.html", d, nil) })
}

// addTables shares out tableBytes. With --against, the metadata is in the table of hits.
func (k *keptPairs) addTables(d *sparseData, s *subject, groups [][]int) {
	switch {
	case s.layout.Cols != nil:
		d.Hits = s.newHitTable(k.closest, tableBytes)
		d.Table, _ = newNeighbourTable(k, groups, tableBytes-encodedSize(d.Hits))
	case s.figure != nil:
		var files []int
		d.Table, files = newNeighbourTable(k, groups, tableBytes*2/3)
		d.Metadata = s.newMetadataData(files, tableBytes-encodedSize(d.Table))
	default:
		d.Table, _ = newNeighbourTable(k, groups, tableBytes)
	}
}

func valueName(list *sparse.List) string {
	if list.Kept.Similar {
		return "similarity"
	}
	return "distance"
}
