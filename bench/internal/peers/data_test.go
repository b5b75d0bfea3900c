package peers

import (
	"os"
	"testing"
)

func TestGeneratedRowsNeedNoData(t *testing.T) {
	rows, _, err := Options{Mash: "mash", Rows: []string{"generated", "sampled"}}.chooseRows()
	if err != nil || len(rows) != 2 || rows[0].workload.generate != 1024 {
		t.Fatalf("the rows are %+v, and the error %v", rows, err)
	}
	w, dir := rows[0].workload, t.TempDir()
	w.generate = 2
	files, err := w.unpack(t.Context(), "", dir)
	if all, _ := os.ReadDir(dir); err != nil || len(files) != 2 || len(all) != 2 {
		t.Errorf("the files are %v, of %v, and the error %v", files, all, err)
	}
}
