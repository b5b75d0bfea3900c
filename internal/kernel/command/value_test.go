package command

import (
	"math"
	"regexp"
	"slices"
	"strconv"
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

// FuzzValue holds the value to a regular expression for a line whose chosen column is a number.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{"0", "  -1.5e-30\r\n\n", "a\tb\t97.5\t30\n", "a file\t\t7\n", " 12  40 total\n", " \n", "1\n2", "0,5", "nan", "0x1p2", "1e999"} {
		for field := range uint8(4) {
			f.Add(seed, field)
		}
	}
	const space = `[\t-\r \x{85}\pZ]`
	const decimal = `([+−-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+−-]?\d+)?)`
	var bySpaces, byTabs [4]*regexp.Regexp
	for field := range 4 {
		before := strconv.Itoa(max(field-1, 0))
		bySpaces[field] = regexp.MustCompile(`^` + space + `*(?:[^` + space[1:] + `+` + space + `+){` + before + `}` + decimal + `(?:` + space + `|$)`)
		byTabs[field] = regexp.MustCompile(`^(?:[^\t]*\t){` + before + `}[\n-\r \x{85}\pZ]*` + decimal + `[\n-\r \x{85}\pZ]*(?:\t|$)`)
	}
	f.Fuzz(func(t *testing.T, printed string, field uint8) {
		field %= 4
		got, err := valueOf(printed, int(field))
		lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		want, ok := math.NaN(), len(lines) == 0
		if len(lines) == 1 && (field > 0 || len(strings.Fields(printed)) == 1) {
			pattern := bySpaces[field]
			if field > 0 && strings.Contains(lines[0], "\t") {
				pattern = byTabs[field]
			}
			if match := pattern.FindStringSubmatch(lines[0]); match != nil {
				v, err := strconv.ParseFloat(strings.ReplaceAll(match[1], "−", "-"), 64)
				want, ok = v, err == nil
			}
		}
		ok = ok && len(printed) <= maxOutput
		if (err == nil) != ok || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("field %d of %q: got %v, %v; want %v", field, printed, got, err, want)
		}
	})
}
