// Package number reads numbers as people, spreadsheets and programs write them.
// It reports how each was written, and the caller decides which ways to accept.
package number

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Notation is a way to write a number.
type Notation int

// The notations. Those from Hexadecimal on have a finite value.
const (
	Invalid     Notation = iota
	TooLarge             // 1e999
	Missing              // NA, N/A, NaN, null or none, which give NaN
	Infinite             // -Inf
	Hexadecimal          // 0x1.8p3
	NoMark               // 12, 1e-7
	Point                // 1.5
	Comma                // 1,5
	Ambiguous            // 1,234, which is read as 1.234 but may mean 1234; see Marks
)

// Parse reads a number that has no white space around it.
func Parse[Text string | []byte](text Text) (float64, Notation) {
	// Up to 15 digits with a decimal mark are common, and one division rounds them correctly.
	var digits, scale int64
	notation := NoMark
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9 && i < 15:
			digits, scale = digits*10+int64(c-'0'), scale*10
		case c == '.' && scale == 0 && i > 0:
			scale, notation = 1, Point
		case c == ',' && scale == 0 && i > 0 && (text[0] == '0' || len(text)-i != len(",234")):
			scale, notation = 1, Comma
		default:
			return parseAny(string(text))
		}
	}
	if len(text) == 0 {
		return 0, Invalid
	}
	return float64(digits) / float64(max(scale, 1)), notation
}

func parseAny(text string) (float64, Notation) {
	if len(text) <= len("-nan") {
		switch strings.ToLower(text) {
		case "na", "n/a", "#n/a", "nan", "-nan", "null", "none":
			return math.NaN(), Missing
		}
	}
	text = strings.ReplaceAll(text, "\u2212", "-") // the typeset minus sign
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	hexadecimal, comma := strings.ContainsAny(text, "xX"), strings.Contains(text, ",")
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, TooLarge
	case err != nil || strings.Contains(text, "_") || hexadecimal && comma:
		return 0, Invalid
	case math.IsInf(v, 0):
		return v, Infinite
	case hexadecimal:
		return v, Hexadecimal
	case comma && IsAmbiguous(text):
		return v, Ambiguous
	case comma:
		return v, Comma
	case strings.Contains(text, "."):
		return v, Point
	}
	return v, NoMark
}

// IsAmbiguous reports whether text is a number whose comma could be a thousands separator.
func IsAmbiguous(text string) bool {
	return len(text) > 4 && text[len(text)-4] == ',' && thousands.MatchString(text) // the first tests are for speed
}

var thousands = regexp.MustCompile(`^[+−-]?[1-9]\d{0,2},\d{3}$`)

// Advice is the remedy for any trouble with commas in numbers.
const Advice = "write numbers with a decimal point and no thousands separator"

// Marks records a file's first number in each notation, to check that its
// decimal marks can be read in only one way.
type Marks [Ambiguous + 1]struct {
	line int
	text string
}

// Add notes a number on a line, which counts from 1.
func (m *Marks) Add(line int, text []byte, n Notation) {
	if m[n].line == 0 {
		m[n].line, m[n].text = line, string(text)
	}
}

// Check refuses a mix of decimal points and commas, and an Ambiguous number
// unless some other shows that the file has decimal commas.
func (m *Marks) Check() error {
	switch point, comma, ambiguous := m[Point], m[Comma], m[Ambiguous]; {
	case comma.line > 0 && point.line > 0:
		return fmt.Errorf("line %d: %.40q has a decimal comma, but line %d has a point; %s", comma.line, comma.text, point.line, Advice)
	case ambiguous.line > 0 && comma.line == 0:
		return fmt.Errorf("line %d: the comma in %q may mark decimals or thousands; %s", ambiguous.line, ambiguous.text, Advice)
	}
	return nil
}
