package command

import (
	"math"
	"strings"
	"testing"
)

func valueOf(printed string, field int) (float64, error) {
	var o output
	o.Write([]byte(printed))
	return o.value(field)
}

func TestValue(t *testing.T) {
	for _, c := range []struct {
		printed string
		field   int
		want    float64
	}{
		{"0", 0, 0},
		{"  -1.5e-30\r\n\n", 0, -1.5e-30},
		{"\t.5\n", 0, 0.5},
		{"a\tb\t97.5\t30\t33\n", 3, 97.5},
		{"a file\t\t7\n", 3, 7},
		{"     12      40 total\n", 2, 40},
	} {
		if got, err := valueOf(c.printed, c.field); err != nil || got != c.want {
			t.Errorf("field %d of %q: got %v, %v", c.field, c.printed, got, err)
		}
	}
}

func TestSilenceIsNoValue(t *testing.T) {
	for _, printed := range []string{"", "\n", " \t\r\n"} {
		if got, err := valueOf(printed, 3); err != nil || !math.IsNaN(got) {
			t.Errorf("%q: got %v, %v", printed, got, err)
		}
	}
}

func TestAnythingElseFailsAndIsQuoted(t *testing.T) {
	for _, c := range []struct {
		printed string
		field   int
		want    string
	}{
		{"1\n2\n", 0, `one line, not 2: it printed "1\n2"`},
		{"id\tani\nx\t9\n", 2, "one line, not 2"},
		{"a 1\n", 0, "--field"},
		{"a\t1\n", 3, "no column 3"},
		{"a\t\t1\n", 2, `"" is not`},
		{"0,5\n", 0, "decimal comma"},
		{"97%\n", 0, `"97%" is not`},
		{"nan", 0, "not a finite number"},
		{"-Inf", 0, "not a finite number"},
		{"1e999", 0, "not a finite number"},
		{"0x1p2", 0, "not a finite number"},
		{"1_000", 0, "not a finite number"},
		{"1" + strings.Repeat("\n", maxOutput) + "2", 0, "64 KiB"},
	} {
		if got, err := valueOf(c.printed, c.field); err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 1000 {
			t.Errorf("field %d of %.40q: got %v, %v; want %q", c.field, c.printed, got, err, c.want)
		}
	}
}
