package sparse

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/io/journal"
	"allpairs/placement"
)

func square(files int, rule Rule) *Matrix {
	m := &Matrix{Rule: rule, Rows: files, Position: map[journal.ID]int32{}}
	for i := range files {
		m.Files, m.Position[journal.ID(i+1)] = append(m.Files, journal.ID(i+1)), int32(i)
	}
	return m
}

// value ties often.
func value(a, b journal.ID) float64 {
	return float64(rand.NewPCG(uint64(min(a, b)), uint64(max(a, b))).Uint64() % 100)
}

func valuesOf(t journal.Tile) (values []float64) {
	for r, row := range t.Rows {
		cols := t.Cols
		if cols == nil {
			cols = t.Rows[r+1:]
		}
		for _, col := range cols {
			values = append(values, value(row, col))
		}
	}
	return values
}

// recordsOf gives a selector the matrix in tiles of one side.
func recordsOf(t testing.TB, m *Matrix, side int) (payloads [][]byte) {
	s := NewSelector(m, nil, func(payload []byte) error {
		payloads = append(payloads, slices.Clone(payload))
		return nil
	})
	strips := slices.Collect(slices.Chunk(m.Files, side))
	for i, rows := range strips {
		for _, cols := range append([][]journal.ID{nil}, strips[i+1:]...) {
			tile := journal.Tile{Rows: rows, Cols: cols}
			if err := s.Add(tile, valuesOf(tile)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
	return payloads
}

func closestOf(m *Matrix, row int) (pairs []Neighbour) {
	for col, id := range m.Files {
		if v := value(m.Files[row], id); v <= m.Limit && (col > row || col < row && m.Count > 0) {
			pairs = append(pairs, Neighbour{int32(col), v, v})
		}
	}
	if m.Count > 0 {
		slices.SortFunc(pairs, closestFirst)
		pairs = pairs[:m.Count]
	}
	return pairs
}

func TestLargeTilesAndLittleMemoryGiveEveryRow(t *testing.T) {
	const files = 1100
	for _, rule := range []Rule{{Limit: math.Inf(1), Count: 5}, {Limit: 1}, {Limit: 60}} {
		m := square(files, rule)
		payloads := recordsOf(t, m, 600)
		var cutoffs Cutoffs
		passes := 0
		for ; len(cutoffs) < files; passes++ {
			lists := NewLists(m, len(cutoffs), int64(len(closestOf(m, 0)))*files*8)
			for _, payload := range payloads {
				if err := lists.AddRecord(payload); err != nil {
					t.Fatal(err)
				}
			}
			for row := len(cutoffs); row < lists.End(); row++ {
				if got, want := lists.Row(row), closestOf(m, row); !slices.Equal(got, want) {
					t.Fatalf("%+v: row %d is %v, want %v", rule, row, got, want)
				}
				cutoffs = append(cutoffs, m.CutoffOf(lists.Row(row)))
			}
		}
		if passes < 2 {
			t.Errorf("%+v: the lists took more than their memory", rule)
		}

		stale := make([]bool, files)
		var done []placement.Done
		for _, payload := range payloads {
			r, _ := m.Read(payload)
			r.MarkStale(stale, cutoffs)
			done = r.AppendDone(done, stale)
		}
		if left := placement.Triangle(files).Without(slices.Values(done)).Pairs(); left > 0 || slices.Contains(stale, true) {
			t.Errorf("%+v: %d pairs are left, or a row is stale", rule, left)
		}
	}
}

func TestRecordsGrowWithThePairsKept(t *testing.T) {
	const files, count = 1000, 5
	size := len(slices.Concat(recordsOf(t, square(files, Rule{Limit: math.Inf(1), Count: count}), 8)...))
	if most := files * (bytesPerFile + (count+2)*bytesPerPair); size > most {
		t.Errorf("thousands of small tiles took %d bytes, want at most %d", size, most)
	}
}

func TestScatteredStaleRowsSpreadToEarlierRuns(t *testing.T) {
	const runs = 9
	stale := make(Stale, runs)
	for run := range stale {
		for row := range 1 << runs {
			stale[run] = append(stale[run], row>>run&1 != 0)
		}
	}
	if !stale.Scattered() || stale[1:].Scattered() {
		t.Error("512 sets of runs should be too many, and 256 not")
	}
	stale.SpreadToEarlierRuns()
	for run := range stale {
		for row, got := range stale[run] {
			if got != (row>>run != 0) {
				t.Fatalf("row %b in run %d: %t", row, run, got)
			}
		}
	}
}

func FuzzARecordIsRefusedOrEncodesTheSame(f *testing.F) {
	m := square(9, Rule{Limit: math.Inf(1), Count: 2})
	whole := recordsOf(f, m, 4)[0]
	f.Add(whole)
	for at := 0; at < len(whole); at += 28 {
		f.Add(whole[:at])
		f.Add(slices.Replace(slices.Clone(whole), at, at+1, 0x7f))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		r, err := m.Read(payload)
		if err != nil {
			return
		}
		stale := make([]bool, m.Rows)
		r.MarkStale(stale, nil)
		r.AppendDone(nil, stale)
		if !slices.Equal(r.encode(nil), payload) {
			t.Error("the record changed")
		}
	})
}
