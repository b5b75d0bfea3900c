package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "points")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, text string) (points [][]float64, err error) {
	err = readPoints(write(t, text), 0, func(x []float64) { points = append(points, x) })
	return points, err
}

func TestClustersSeparate(t *testing.T) {
	var text bytes.Buffer
	generate(1000, &text)
	points, err := read(t, text.String())
	if err != nil {
		t.Fatal(err)
	}
	m, err := train(points[:600])
	if err != nil {
		t.Fatal(err)
	}
	if want := noise * (1 - noise); math.Abs(1/m.Beta-want) > 0.1*want {
		t.Errorf("the model's variance is %g, and that of the bits %g", 1/m.Beta, want)
	}

	// Among points that training never saw, each one's nearest is of its own cluster.
	var positions [][]float64
	for _, x := range points[600:] {
		positions = append(positions, m.projector()(x))
	}
	for i, a := range positions {
		own, other := math.Inf(1), math.Inf(1)
		for j, b := range positions {
			if d := floats.Distance(a, b, 2); i%clusters != j%clusters {
				other = min(other, d)
			} else if i != j {
				own = min(own, d)
			}
		}
		if !(own < other && other > 0.3) {
			t.Fatalf("point %d, at %v, is %g from its own cluster and %g from another", i, a, own, other)
		}
	}
}

func TestPlaceFollowsTheFormula(t *testing.T) {
	m := model{Mean: []float64{1, 2, 3}, Beta: 4}
	for _, z := range grid(gridSide) {
		m.Centres = append(m.Centres, []float64{z[0], z[1] * z[1], z[0] * z[1]})
	}
	want, total := make([]float64, 2), 0.0
	for k, z := range grid(gridSide) {
		d := floats.Distance([]float64{0.5, 0.25, -0.25}, m.Centres[k], 2)
		r := math.Exp(-m.Beta / 2 * d * d)
		floats.AddScaled(want, r, z)
		total += r
	}
	floats.Scale(1/total, want)
	if got := m.projector()([]float64{1.5, 2.25, 2.75}); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReading(t *testing.T) {
	want := [][]float64{{1, 2.5}, {3, -4}}
	for _, text := range []string{
		"1 2.5\n3 -4\n", "1 2.5\r3 -4\r", "1;2.5\n3;-4\n", "1,2.5,\n3,-4,\n,,\n",
		`"1","2.5"` + "\n3,-4", "\ufeff1,2.5\r\n3, -4", "# two\n\n 1\t2.5\n\n3e0\t-4\n",
	} {
		if got, err := read(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"1 2\n3\n": "line 2: it has 1 numbers", "1,5\t2,5\n": "decimal points", "x y\n1 2\n": `line 1: "x"`,
		"1,5;2\n": "decimal points", "1,2\n3,\n": "line 2",
		"1 nan\n": `"nan"`, "1 2\r\n\r3\r": "line 3", "#N/A 2\n1 2\n": "#N/A", "": "no points",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzReadPoints requires that accepted points are finite and of one width, and
// read the same when they are written out plainly or with other line ends.
func FuzzReadPoints(f *testing.F) {
	for _, seed := range []string{"1 2.5\n3 -4\n", "1;2\r3;4\r", "\"1\",\"2\",\r\n,,\r\n3, 4e-300", "# two\n\n 1\t0x1p-2\n", "1 2\n3\n", "1,5;2", "1 inf", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		points, err := read(t, text)
		if err != nil {
			return
		}
		var plain []string
		for _, x := range points {
			if len(x) == 0 || len(x) != len(points[0]) || floats.HasNaN(x) || math.IsInf(floats.Norm(x, math.Inf(1)), 0) {
				t.Fatalf("%q gives %v", text, points)
			}
			plain = append(plain, strings.Trim(fmt.Sprint(x), "[]"))
		}
		for _, end := range []string{"\n", "\r", "\r\n"} {
			if again, err := read(t, strings.Join(plain, end)); err != nil || !reflect.DeepEqual(again, points) {
				t.Errorf("%v came back as %v, %v, with lines that end in %q", points, again, err, end)
			}
		}
	})
}

func TestModelWithNoDimensionsIsRefused(t *testing.T) {
	empty := `{"gtm_version":1,"beta":1,"centres":[` + strings.Repeat("[],", gridSide*gridSide-1) + "[]]}"
	if err := interpolateCommand(write(t, empty), write(t, "1 2\n"), new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "not a model") {
		t.Errorf("got %v", err)
	}
}
