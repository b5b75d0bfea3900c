package number

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var examples = map[string]Notation{
	"0": NoMark, "-12": NoMark, "1e-7": NoMark, "−1e−7": NoMark, "123456789012345": NoMark, "9007199254740993": NoMark,
	"1.5": Point, "1.": Point, ".5": Point, "+2.5E-01": Point, "0.1234567890123": Point, "0.12345678901234567": Point,
	"1,5": Comma, "0,234": Comma, "1234,567": Comma, "1,5e3": Comma, ",234": Comma,
	"1,234": Ambiguous, "-999,000": Ambiguous, "−1,234": Ambiguous,
	"0x1.8p3": Hexadecimal, "Inf": Infinite, "-infinity": Infinite, "1e999": TooLarge,
	"NA": Missing, "#N/A": Missing, "-nan": Missing, "None": Missing,
	"": Invalid, ".": Invalid, " 1": Invalid, "1.2.3": Invalid, "1,234.5": Invalid, "1,234,567": Invalid,
	"1_000": Invalid, "0x_1p2": Invalid, "0x1,8p3": Invalid, "0x10": Invalid, "12%": Invalid,
}

func TestNotations(t *testing.T) {
	for text, want := range examples {
		if _, got := Parse(text); got != want {
			t.Errorf("%q has notation %d, not %d", text, got, want)
		}
	}
}

// FuzzParse holds Parse to regular expressions for the notation, and to strconv for the value.
func FuzzParse(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	decimal := regexp.MustCompile(`^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$`)
	thousands := regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, notation := Parse(text)
		if v, n := Parse([]byte(text)); math.Float64bits(v) != math.Float64bits(got) || n != notation {
			t.Fatalf("%q is %v as a string and %v as bytes", text, got, v)
		}
		if math.IsNaN(got) != (notation == Missing) || math.IsInf(got, 0) != (notation == Infinite) {
			t.Fatalf("%q is %v in notation %d", text, got, notation)
		}
		ascii := strings.ReplaceAll(text, "−", "-")
		if IsAmbiguous(text) != thousands.MatchString(ascii) {
			t.Fatalf("IsAmbiguous(%q) is wrong", text)
		}
		if !decimal.MatchString(ascii) {
			if notation > Hexadecimal {
				t.Fatalf("%q passed for the decimal number %v", text, got)
			}
			return
		}
		value, err := strconv.ParseFloat(strings.Replace(ascii, ",", ".", 1), 64)
		want := NoMark
		switch {
		case err != nil:
			value, want = 0, TooLarge
		case thousands.MatchString(ascii):
			want = Ambiguous
		case strings.Contains(text, ","):
			want = Comma
		case strings.Contains(text, "."):
			want = Point
		}
		if math.Float64bits(got) != math.Float64bits(value) || notation != want {
			t.Fatalf("%q is %v in notation %d, not %v in %d", text, got, notation, value, want)
		}
	})
}

func TestMarks(t *testing.T) {
	for numbers, want := range map[string]string{
		"1 1.5 1.234":   "",
		"1,234 0,5 7":   "",
		"1 1,234 2,345": `line 2: the comma in "1,234" may mark`,
		"1.5 1,234":     `line 2: the comma in "1,234" may mark`,
		"1 0,5 1.5 2,5": `line 2: "0,5" has a decimal comma, but line 3 has a point`,
	} {
		var m Marks
		for i, text := range strings.Fields(numbers) {
			_, notation := Parse(text)
			m.Add(i+1, []byte(text), notation)
		}
		if err := m.Check(); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", numbers, err, want)
		}
	}
}
