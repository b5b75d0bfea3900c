package report

import (
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/result/record"
)

func sampled(run *record.Run) {
	run.Estimate = &record.Estimate{Sample: 16, TypicalError: 0.00234, Pairs: 28}
}

func testEstimate(t *testing.T, b *browser) {
	f := onALine()
	dir, run := f.folder(t), f.record()
	sampled(run)
	check(t, run.Write(dir))
	ofFile, err := Request{}.Rebuild(t.Context(), filepath.Join(dir, "matrix.tsv"), "")
	check(t, err)
	for _, page := range []string{f.page(t, sampled), ofFile[0], f.sparsePage(t, record.Sparse{Nearest: 1}, sampled)} {
		b.open(page)
		contains(t, b.texts("h1, #estimate:not([hidden])"), "Estimated ", "estimates from 1/16 of the k-mers", "typical error is 0.0023", "on 28 pairs")
		contains(t, b.texts("#warnings"), "1 set of files that may be near-identical", "without --sample")
	}
	b.open(f.page(t, sampled, func(run *record.Run) { run.Estimate.Pairs = 0 }))
	contains(t, b.texts("#estimate"), "was not measured")
	if text := strings.Join(b.texts("#estimate"), " "); strings.Contains(text, "typical error") || strings.Contains(text, "0.0023") {
		t.Errorf("an error that was not measured has a figure: %s", text)
	}
	if b.open(f.page(t)); len(b.texts("#estimate[hidden]:empty")) != 1 {
		t.Error("exact values are called estimates")
	}
}

func testSlices(t *testing.T, b *browser) {
	b.open(distances(numbered("s", 8)).page(t, func(run *record.Run) {
		run.Slices = 2
		for i := range run.Ranks {
			run.Ranks[i].KmerShare, run.Ranks[i].SumBytesSent = 0.5, 1024
		}
	}))
	contains(t, b.texts("#totals div"), "2 slicesof the k-mer space; 3 KiB of partial sums", "75%storage saved: a slice of at most 4 of 8 files")
	contains(t, b.point(".lines", 0.5, 0.5), "50% of the k-mer space")
}
