package vector

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/npy"
	"allpairs/internal/test/testbed"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	want := []float64{1.5, -2, 1234, 0.25}
	for name, text := range map[string]string{
		"column":             "1.5\n-2\n1234\n0.25\n",
		"row":                "1.5 -2  1234\t0.25",
		"commas":             "1.5,-2,1234,.25,\n",
		"commas and spaces":  "+1.5, -2,\t1.234e3 , 25E-2\n",
		"tabs":               "1.5\t-2\t1234\t0.25\t\n",
		"Windows":            "\ufeff1.5\r\n-2\r\n1234\r\n0.25\r\n\r\n",
		"old Mac":            "1.5\r-2\r1234\r0.25",
		"UTF-16":             "\xff\xfe" + strings.Join(strings.Split("1.5 -2 1234 0.25\n", ""), "\x00") + "\x00",
		"quoted":             `"1.5","-2","1234","0.25"`,
		"comments":           "# sample 7\n1.5 # first\n\n  -2\n1234\n#\n0.25",
		"headings":           "Sample 12\n\n\"value\"\n1.5\n-2\n1234\n0.25\n",
		"named columns":      "a,b,c,d\n1.5,-2,1234,0.25\n,,,\n",
		"blank row in CSV":   "My report\n\"\"\nvalue\n1.5\n-2\n1234\n0.25\n",
		"blank rows, quoted": "\"My report\",\"\"\n\"\",\"\"\n1.5,-2,1234,0.25\n\"\"\n",
		"margins":            ",,\n,1.5,\n,-2,\n,1234,\n,0.25,\n",
		"tab margin":         "\t1.5\n\t-2\n\t1234\n\t0.25\n",
		"decimal commas":     "sep=;\n1,5;-2;1234,000;0,250\n",
		"commas and tabs":    "1,500\t-2\t1234\t0,25\n",
		"commas in quotes":   "\"1,5\"\n-2\n1234\n\"0,25\"\n",
		"commas in a sheet":  "1,5;\n-2;\n1234;\n0,25;\n",
		"typeset":            "1.5\u00a0−2 1234 0.25",
		"printed by NumPy":   "[ 1.500e+00 -2.000e+00\n  1.234e+03  2.500e-01]\n",
		"JSON":               "[\n  1.5,\n  -2,\n  1234,\n  0.25\n]\n",
		"nested column":      "[[1.5],\n [-2],\n [1234],\n [0.25]]",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, _, err := read(r, 0); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
	}
}

func TestAmbiguousTextIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "no numbers",
		"1,234":                           `line 1: "1,234" may be one number or two`,
		"12\n1,234\n":                     `line 2: "1,234" may be one number or two`,
		"1,5\n2,5\n":                      `"1,5", on line 1, may be one number or two`,
		"7;1,234;2,345":                   `line 1: the comma in "1,234" may mark decimals or thousands`,
		"1.234;2,5":                       `"2,5" has a decimal comma, but line 1 has a point`,
		`"1,234.5",2`:                     "no thousands separator",
		"1,234 2,345":                     `line 1: "234 2" is not a number`,
		"1,234, 2,345":                    "line 1: commas",
		"5\n1 234\n":                      "line 2: this is a table",
		"1 2\n3 4\n":                      "line 2: this is a table",
		"[[1, 2],\n [3, 4]]":              "line 2: this is a table",
		"[[1, 2], [3, 4]]":                "line 1:",
		"[\n[\n1,\n2\n],\n[\n3,\n4\n]\n]": "line 7: this is a table",
		"[1, 2,\n 3":                      "line 2: the file ends before its closing bracket",
		"[1. 2. ... 9.]":                  `"..." is not a number`,
		"gene,level\nA,1\nB,2\n":          `line 2: "A" is not a number`,
		"1\n2\nthree\n":                   `line 3: "three" is not a number`,
		"x 1 2\n3 4":                      `line 1: "x" is not a number`,
		"1_000\n2\n":                      "line 1:",
		"1,,3":                            `line 1: number 2 is ""`,
		",2,3":                            `line 1: number 1 is ""`,
		"\t2\t3":                          `line 1: number 1 is ""`,
		"1.5\t\t2.5":                      `line 1: number 2 is ""`,
		"1\n\"\"\n3\n":                    `line 2: number 2 is ""`,
		"value\n\"\"\n2\n3\n":             `line 2: number 1 is ""`,
		"1\n2\n\"\"\n":                    `line 3: number 3 is ""`,
		"NA\n2\n3\n":                      `line 1: number 1 is "NA"`,
		"nan\n2\n3\n":                     `line 1: number 1 is "nan"`,
		"1\n#DIV/0!\n3\n":                 `line 2: number 2 is "#DIV/0!"`,
		"1\r\n-inf\r\n":                   `line 2: number 2 is "-inf"`,
		"0\r\n1.5\r\n2.0\r\n1e-07\r\n":    "line 1: \"0\" may be a number or",
		"1 1e999":                         "too large",
		">protein\nMKV\n":                 "line 1:",
		"only words\nand more\n":          `line 1: "only words" is not a number`,
		"PK\x03\x04\x00\x00\x00":          "neither text nor .npy",
	} {
		if got, _, err := read(strings.NewReader(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestAColumnMayStartWithZero(t *testing.T) {
	for _, text := range []string{"0\n1.5\n2\n", "0.0\n1.5\n2.0\n", "level\n0\n1.5\n2.0\n"} {
		if got, _, err := read(strings.NewReader(text), 0); !slices.Equal(got, []float64{0, 1.5, 2}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestAVectorBeyondMemoryIsBadInput(t *testing.T) {
	const limit = 1000
	if x, _, err := readText(strings.NewReader(strings.Repeat("-1.000000000000000000e+00\r\n", limit/8)), limit); len(x) != limit/8 {
		t.Errorf("a vector at the limit gave %d numbers, %v", len(x), err)
	}
	for text, want := range map[string]string{
		strings.Repeat("1\n", limit/8+1): "more than the 125 numbers",
		strings.Repeat("1 ", limit):      "line 1: it is longer than the 1000 B",
		strings.Repeat("\n", 5*limit):    "of text that a thread can read",
	} {
		_, _, err := readText(strings.NewReader(text), limit)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--memory") || exit.HasStatus(err) {
			t.Errorf("%.10q: got %v", text, err)
		}
	}
	if advice := highestLimit().remedy(); strings.Contains(advice, "--memory") {
		t.Errorf("where more memory cannot help, got %q", advice)
	}
}

func TestALongVectorKeepsItsOrder(t *testing.T) {
	want := make([]float64, 2*pieceLength+3)
	for i := range want {
		want[i] = float64(i + 1)
	}
	row := strings.Trim(fmt.Sprint(want), "[]")
	for _, separator := range []string{" ", ",", "\n", "\r", "\r\n"} {
		if got, _, err := read(strings.NewReader(strings.ReplaceAll(row, " ", separator)), 0); !slices.Equal(got, want) {
			t.Errorf("%q: %d numbers, %v", separator, len(got), err)
		}
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	failure := errors.New("truncated")
	if _, _, err := read(io.MultiReader(strings.NewReader("1.5\n2.5\n3e"), iotest.ErrReader(failure)), 0); err != failure {
		t.Errorf("got %v", err)
	}
}

const saveArrays = `
import numpy as np, os, sys
os.chdir(sys.argv[1])
for order in "<>":
    for kind in "i1 i2 i4 i8 f2 f4 f8 u1 u2 u4 u8 ?".split():
        x = np.array({"i": [0, -100, 7], "u": [0, 200, 7], "f": [2.0**-24, -0.375, 65504], "?": [0, 1, 1]}[kind[0]], order + kind)
        np.save(f"good-{kind[0]}-{x.dtype.name}-{ord(order)}", x)
x = np.array([0, -100, 7])
np.save("good-i-row", x[None, :])
np.save("good-i-column", np.asfortranarray(x[:, None]))
for version in 2, 3:
    with open(f"good-i-version{version}.npy", "wb") as f:
        np.lib.format.write_array(f, x, (version, 0))
np.save("bad-shape (2, 3)", np.ones((2, 3)))
np.save("bad-empty", np.ones(0))
np.save("bad-element 1 (from 0) is NaN", np.array([1, np.nan], "f2"))
np.save("bad-is -Inf", np.array([1, -np.inf], "f2"))
np.save("bad-<c16", np.ones(3, complex))
np.save("bad-<U1", np.array(["1"]))
np.save("bad-records", np.ones(3, [("a", "f8")]))
with open("bad-more data follows.npy", "wb") as f:
    np.save(f, x); np.save(f, x)
`

func TestArraysSavedByNumPy(t *testing.T) {
	dir := t.TempDir()
	testbed.Succeed(t, testbed.Command(t, testbed.Python(t), "-c", saveArrays, dir))
	files, _ := filepath.Glob(filepath.Join(dir, "*.npy"))
	if len(files) != 36 {
		t.Fatalf("NumPy wrote %d files", len(files))
	}
	good := map[string][]float64{"i": {0, -100, 7}, "u": {0, 200, 7}, "f": {0x1p-24, -0.375, 65504}, "?": {0, 1, 1}}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		got, _, err := read(bytes.NewReader(data), 0)
		name := strings.TrimSuffix(filepath.Base(file), ".npy")
		if want, bad := strings.CutPrefix(name, "bad-"); bad {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
			continue
		}
		if !slices.Equal(got, good[strings.Split(name, "-")[1]]) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		for size := range data {
			if got, _, err := read(bytes.NewReader(data[:size]), 0); err == nil {
				t.Fatalf("the first %d bytes of %s give %v", size, name, got)
			}
		}
	}
}

// FuzzRead checks that a vector is finite, that a text of nothing but plain numbers
// gives those numbers, and that a vector comes back from each way to write it.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"1.5 -2 1e3", "1\r\n2.5\r\n", "a,b\n1.5,-2\n", "1,5;2", "[1,\n2]", "[[1.5],\n [-2]]", "# c\n\"1,5\"\n−2", "0x1p-2", "\"", "]", "[,]",
		string(npy.AppendValues(npy.AppendHeader(nil, "1, 2"), []float64{1.5, -2})),
		string(npy.AppendValues(npy.AppendHeader(nil, "1000000000000,"), []float64{1})),
		npy.Magic + "\x02\x00\xff\xff\xff\xff",
	} {
		f.Add([]byte(seed))
	}
	plain := regexp.MustCompile(`^[\d.eE+\s-]*$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		x, _, err := read(bytes.NewReader(data), 0)
		if err != nil {
			return
		}
		if len(x) == 0 || slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v - v) }) {
			t.Fatalf("%q gives %v", data, x)
		}
		var want []float64
		isPlain := plain.Match(data)
		for _, field := range strings.Fields(string(data)) {
			v, err := strconv.ParseFloat(field, 64)
			want, isPlain = append(want, v), isPlain && err == nil
		}
		if isPlain && !slices.Equal(x, want) {
			t.Fatalf("%q gives %v, not %v", data, x, want)
		}
		row := strings.Trim(fmt.Sprintf("%.17e", x), "[]")
		for _, saved := range []string{
			row, "[" + row + "]", strings.ReplaceAll(row, " ", ","), "level\r\n" + strings.ReplaceAll(row, " ", "\r\n"),
			strings.NewReplacer(" ", ";", ".", ",").Replace(row) + ";",
			string(npy.AppendValues(npy.AppendHeader(nil, fmt.Sprint(len(x), ",")), x)),
		} {
			if got, _, err := read(strings.NewReader(saved), 0); !slices.Equal(got, x) {
				t.Fatalf("%v, saved as %q, gives %v, %v", x, saved, got, err)
			}
		}
	})
}
