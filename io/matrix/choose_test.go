package matrix

import (
	"math"
	"strings"
	"testing"

	"allpairs/internal/sys/npy"
)

func loadAs(t *testing.T, o Options, path string) (whole, error) {
	r, err := o.Open(t.Context(), path)
	if err != nil {
		return whole{}, err
	}
	return drain(r)
}

func columns(list string) Options { return Options{Columns: strings.Split(list, ",")} }

func TestChosenLayouts(t *testing.T) {
	const (
		numbers = "1,2,10\n1,3,40\n2,3,45\n"
		zeros   = ",a,b,c\na,0,0,0\nb,1,0,0\nc,2,3,0\n"
		wide    = "q,md5,r,d,note\na,f0,b,0.25,x\na,f0,c,0.5,y\nb,f1,c,0.125,z\n"
	)
	abc, na := []string{"a", "b", "c"}, math.NaN()
	asItStands := whole{Layout{Rows: abc}, []float64{0, 0, 0, 1, 0, 0, 2, 3, 0}}
	for _, c := range []struct {
		options Options
		text    string
		want    whole
	}{
		{Options{Layout: "pairs"}, numbers, whole{Layout{Rows: []string{"1", "2", "3"}, Symmetric: true}, []float64{0, 10, 40, 10, 0, 45, 40, 45, 0}}},
		{Options{Layout: "square"}, numbers, whole{Layout{Rows: numbered(3)}, []float64{1, 2, 10, 1, 3, 40, 2, 3, 45}}},
		{Options{Layout: "square"}, zeros, asItStands},
		{Options{AsWritten: true}, zeros, asItStands},
		{Options{Layout: "square"}, ",x,y\na,0,1\nb,2,3\n", whole{Layout{Rows: abc[:2]}, []float64{0, 1, 2, 3}}},
		{Options{Layout: "square"}, "a,b\n0.5,1\n2,3\n", whole{Layout{Rows: abc[:2]}, []float64{.5, 1, 2, 3}}},
		{Options{Layout: "triangle"}, ",a,b\na,0,0\nb,1,0\n", whole{Layout{Rows: abc[:2], Symmetric: true}, []float64{0, 1, 1, 0}}},
		{Options{Layout: "triangle"}, ",a,b,c\na,0,NA,0\nb,0.25,0,0\nc,0.5,0.125,0\n", three(abc...)},
		{Options{Layout: "triangle"}, cleanTable, three(abc...)},
		{columns("q,r,d"), wide, three(abc...)},
		{columns("1,3,4"), wide, three(abc...)},
		{columns("1,2,3"), "a,a,0,\na,b,0.25,x\na,c,0.5,x\nb,c,0.125,x\n", three(abc...)},
		{columns("3,2,1"), "0.25 b a\n0.5 c a\n0.125 c b\n", three(abc...)},
		{columns("x,y,d"), "d x y\n1 0.25 a b\n2 0.5 a c\n3 0.125 b c\n", three(abc...)},
		{columns("1,2,3"), "x y 0\na b 1\n", whole{Layout{Rows: []string{"x", "y", "a", "b"}, Symmetric: true}, []float64{0, 0, na, na, 0, 0, na, na, na, na, 0, 1, na, na, 1, 0}}},

		// A first pair whose labels never come again is no header.
		{Options{}, "x y 2\na b 1\na c 3\nb c 4\n", whole{Layout{Rows: []string{"x", "y", "a", "b", "c"}, Symmetric: true},
			[]float64{0, 2, na, na, na, 2, 0, na, na, na, na, na, 0, 1, 3, na, na, 1, 0, 4, na, na, 3, 4, 0}}},
		{Options{}, "0,1,2\na,b,0.25\na,c,0.5\nb,c,0.125\n", three(abc...)},

		// A first line of one whole number need not be the count of PHYLIP.
		{Options{}, "1,,\n0.5,1,\n0.25,0.75,1\n", whole{Layout{Rows: numbered(3), Symmetric: true}, []float64{1, .5, .25, .5, 1, .75, .25, .75, 1}}},
		{Options{}, "100\n98\t100\n97\t96\t100\n", whole{Layout{Rows: numbered(3), Symmetric: true}, []float64{100, 98, 97, 98, 100, 96, 97, 96, 100}}},

		// What only resembles a triangle, or a square with other labels for its columns, stays as it is.
		{Options{}, ",a,b\na,0,0\nb,1,0\n", whole{Layout{Rows: abc[:2]}, []float64{0, 0, 1, 0}}},
		{Options{}, ",a,b,c\na,0,NA,0\nb,1,0,0\nc,2,3,0\n", whole{Layout{Rows: abc}, []float64{0, na, 0, 1, 0, 0, 2, 3, 0}}},
		{Options{}, ",x,y,z\na,0,1,2\nb,3,0,4\nc,5,6,0\n", whole{Layout{Rows: abc, Cols: []string{"x", "y", "z"}}, []float64{0, 1, 2, 3, 0, 4, 5, 6, 0}}},
		{Options{}, ",a,b\nb,1,0\nc,2,3\n", whole{Layout{Rows: abc[1:], Cols: abc[:2]}, []float64{1, 0, 2, 3}}},
		{Options{AsWritten: true}, ",x,y\na,0,1\nb,1,0\n", whole{Layout{Rows: abc[:2], Cols: []string{"x", "y"}}, []float64{0, 1, 1, 0}}},

		// The two directions may differ in a table that lacks some labels.
		{Options{}, "a,b,c\n1,0.2,0.3\n0.4,1,0.5\n0.6,0.7,1\n", whole{Layout{Rows: abc}, []float64{1, .2, .3, .4, 1, .5, .6, .7, 1}}},
		{Options{}, ",X1,a.b\n1,0,2\na-b,3,0\n", whole{Layout{Rows: []string{"1", "a-b"}}, []float64{0, 2, 3, 0}}},
		{Options{}, string(npy.AppendValues(npy.AppendHeader(nil, "3, 3"), []float64{0, 0, 0, .25, 0, 0, .5, .125, 0})), three(numbered(3)...)},
	} {
		t.Run("", func(t *testing.T) {
			got, err := loadAs(t, c.options, save(t, c.text))
			check(t, err)
			wantSame(t, got, c.want)
		})
	}
}

// With numbers for labels, these values would make a table pass for a list, and a list for a table.
func TestAFoldersMatrixIsReadAsWritten(t *testing.T) {
	for format, m := range map[Format]whole{
		TSV:   {Layout{Rows: numbered(4), Cols: []string{"x", "y", "z"}}, []float64{1, 3, 5, 1, 4, 6, 2, 3, 7, 2, 4, 8}},
		Pairs: {Layout{Rows: []string{"1", "2", "3"}, Cols: []string{"1"}}, []float64{1, .5, 1}},
	} {
		t.Run(string(format), func(t *testing.T) {
			dir := t.TempDir()
			store(t, dir, format, m)
			got, err := load(dir)
			check(t, err)
			wantSame(t, got, m)
		})
	}
}

func TestChosenLayoutsThatDoNotFit(t *testing.T) {
	const list = "x,y,d\na,b,1\n"
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{Options{Layout: "long"}, list, "square, triangle or pairs"},
		{Options{Layout: "square"}, list, `line 2: "b" is not a number`},
		{Options{Layout: "triangle"}, changed("b\t0.25", "b\t0.3"), "it is not a triangle"},
		{Options{Layout: "triangle"}, ",x,y\na,1,2\n", `not a triangle, since "a" has a row and no column`},
		{Options{Layout: "square"}, savedForms()["lower half, ragged"], "the row has 1 values, for 3 columns"},
		{Options{Layout: "pairs"}, string(npy.AppendHeader(nil, "0,")), "this is an npy array"},
		{Options{Layout: "square", Columns: []string{"1", "2", "3"}}, list, "not for --layout square"},
		{columns("x,y"), list, "needs three columns"},
		{columns("x,y,dist"), list, `no heading "dist"; it has ["x" "y" "d"]`},
		{columns("1,2,9"), list, "no column 9"},
		{columns("x,1,d"), list, "column 1 twice"},
		{columns("x,d,y"), list, `line 2: "b" is not a number`},
	} {
		if m, err := loadAs(t, c.options, save(t, c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v and %q gave %v, %v; want %s", c.options, c.text, m, err, c.want)
		}
	}
}

// FuzzOptions checks that no choice of layout or columns crashes, or opens what cannot be read.
func FuzzOptions(f *testing.F) {
	for _, text := range savedForms() {
		f.Add(text, uint8(len(text)), "")
	}
	f.Add(savedForms()["pairs, long header"], uint8(0), "x,2,dist")
	f.Fuzz(func(t *testing.T, text string, layout uint8, list string) {
		o := Options{Layout: []string{"", "square", "triangle", "pairs"}[layout%4]}
		if list != "" {
			o = columns(list)
		}
		if r, err := o.Open(t.Context(), save(t, text)); err == nil {
			if m, err := drain(r); err != nil || len(m.values) == 0 || len(m.values) != len(m.Rows)*len(m.Columns()) {
				t.Errorf("got %v, %v", m, err)
			}
		}
	})
}
