package matrix

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// hardValues lie on and beside the places where rounding turns, at every size.
func hardValues() []float64 {
	random := rand.New(rand.NewPCG(3, 4))
	centres := []float64{0, 5e-11, 1e-5, 0.5, 0.99999999995, 9.9, 9.99999999995, 10, 1 << 53, 1 << 63, math.MaxFloat64 / 2}
	for range 20_000 {
		centres = append(centres,
			random.Float64()/2,
			(float64(random.Int64N(1e11))+0.5)/1e10,
			float64(random.IntN(1<<16))/(1<<11), // exact halves
			math.Pow(10, 34*random.Float64()-14))
	}
	var values []float64
	for _, v := range centres {
		values = append(values, v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1)))
	}
	return values
}

func TestNumbersAreThoseOfStrconv(t *testing.T) {
	values := hardValues()
	text := appendValues(nil, values, '\t', false)
	s := newScanner(strings.NewReader(string(text[1:])), '\t')
	s.nextLine()
	parsed := s.values(nil)
	check(t, s.finish())
	for i, got := range strings.Split(string(text[1:]), "\t") {
		want := strconv.FormatFloat(values[i], 'f', 10, 64)
		if want == "-0.0000000000" {
			want = want[1:]
		}
		if got != want {
			t.Fatalf("%v is written %s, not %s", values[i], got, want)
		}
		if v, _ := strconv.ParseFloat(got, 64); parsed[i] != v {
			t.Fatalf("%s is read as %v", got, parsed[i])
		}
	}
}

func TestKeepTiny(t *testing.T) {
	got := string(appendValues(nil, []float64{0, 1e-30, -2.5e-11, 1.2345e-6, 1.0 / 3e6, 1.0 / 3, math.Inf(-1), Failed()}, ' ', true))
	if want := " 0.0000000000 1e-30 -2.5e-11 0.0000012345 3.3333333333333335e-07 0.3333333333 -Inf FAILED"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestPlainCellsHaveOnlyDigits(t *testing.T) {
	for at := range plainWidth + 1 {
		for c := range 256 {
			cell := []byte("0.4987654321\t")
			want := cell[at] == byte(c) || cell[at] >= '0' && c >= '0' && c <= '9'
			cell[at] = byte(c)
			if values, _ := appendPlain(nil, cell, '\t'); (len(values) == 1) != want {
				t.Fatalf("%q gave %v", cell, values)
			}
		}
	}
}

// BenchmarkWrite formats a matrix in each format, and with strconv for comparison.
func BenchmarkWrite(b *testing.B) {
	m := random(Layout{Rows: numbered(1000), Symmetric: true})
	perCell := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(m.values)), "ns/cell") }
	for _, f := range allFormats() {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				sink, err := Output{Format: f}.Stream(io.Discard, m.Layout)
				check(b, err)
				check(b, sink.WriteRows(m.values))
			}
			perCell(b)
		})
	}
	b.Run("strconv", func(b *testing.B) {
		var line []byte
		for b.Loop() {
			for row := range slices.Chunk(m.values, len(m.Rows)) {
				line = line[:0]
				for _, v := range row {
					line = strconv.AppendFloat(append(line, '\t'), v, 'f', 10, 64)
				}
			}
		}
		perCell(b)
	})
}

// BenchmarkRead opens a file and reads every row.
func BenchmarkRead(b *testing.B) {
	m := random(Layout{Rows: numbered(1500), Symmetric: true})
	for _, f := range allFormats() {
		b.Run(string(f), func(b *testing.B) {
			dir := b.TempDir()
			store(b, dir, f, m)
			for b.Loop() {
				r, err := Open(dir)
				for err == nil {
					_, err = r.Next()
				}
				if err != io.EOF {
					b.Fatal(err)
				}
				r.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(m.values)), "ns/cell")
		})
	}
}
