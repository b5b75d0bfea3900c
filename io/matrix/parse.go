package matrix

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// blankBits is the NaN of an empty cell, which unlike NA may be half of a triangle.
const blankBits = 0x7ff8_0000_0000_b1a4

func blank() float64         { return math.Float64frombits(blankBits) }
func isBlank(v float64) bool { return math.Float64bits(v) == blankBits }

// appendPlain parses cells such as "0.4987654321", each with its separator, for
// as long as the text has them. Our own files have almost nothing else.
func appendPlain(values []float64, text []byte, separator byte) ([]float64, []byte) {
	const zeros, highs = 0x30303030_30303030, 0x80808080_80808080
	for len(text) > plainWidth && text[1] == '.' && text[plainWidth] == separator {
		a, b, c := text[0]-'0', text[2]-'0', text[3]-'0'
		n := binary.LittleEndian.Uint64(text[4:]) ^ zeros
		if a > 9 || b > 9 || c > 9 || (n|(n+0x76767676_76767676))&highs != 0 {
			break
		}
		// Eight digits at once: each step joins neighbouring groups.
		n = (n*10 + n>>8) & 0x00ff00ff_00ff00ff
		n = (n*100 + n>>16) & 0x0000ffff_0000ffff
		n = (n*10000 + n>>32) & 0xffffffff
		n += (uint64(a)*100 + uint64(b)*10 + uint64(c)) * 1e8
		// Both are exact, so the quotient is rounded as strconv would round.
		values, text = append(values, float64(int64(n))/1e10), text[plainWidth+1:]
	}
	return values, text
}

// parseValue reads a cell with a decimal point or comma, or a word for "no value".
func parseValue(text []byte) (float64, bool) {
	if v, ok := parseShort(text); ok {
		return v, true
	}
	word := string(text)
	if word == failedText {
		return Failed(), true
	}
	if len(word) <= len("-nan") {
		switch strings.ToLower(word) {
		case "", "-":
			return blank(), true
		case "na", "n/a", "#n/a", "nan", "-nan", "null", "none":
			return math.NaN(), true
		}
	}
	word = strings.Replace(strings.Replace(word, ",", ".", 1), "\u2212", "-", 1)
	v, err := strconv.ParseFloat(word, 64)
	return v, err == nil && !strings.ContainsAny(word, "xX_")
}

// parseShort reads up to 15 digits and a mark, for which one division is exact.
func parseShort(text []byte) (float64, bool) {
	if len(text) == 0 || len(text) > 15 || text[0]-'0' > 9 {
		return 0, false
	}
	var digits, scale int64
	for _, c := range text {
		switch {
		case c-'0' <= 9:
			digits, scale = digits*10+int64(c-'0'), scale*10
		case (c == '.' || c == ',') && scale == 0:
			scale = 1
		default:
			return 0, false
		}
	}
	return float64(digits) / float64(max(scale, 1)), true
}

func isValue(cell string) bool {
	_, ok := parseValue([]byte(cell))
	return ok && cell != ""
}

func isDecimal(cell string) bool { return isValue(cell) && strings.ContainsAny(cell, ".,") }

// decimalMarks has the first use of each mark, to tell whether 1,234 is a
// little over one or a little over a thousand.
type decimalMarks struct{ point, comma, doubtful sighting }

type sighting struct {
	line int
	text string
}

func (*decimalMarks) note(first *sighting, line int, text []byte) {
	if first.line == 0 {
		*first = sighting{line, string(text)}
	}
}

func (m *decimalMarks) see(line int, text []byte) {
	whole, decimals, comma := bytes.Cut(text, []byte(","))
	whole = bytes.TrimLeft(whole, "+-\u2212")
	switch {
	case !comma:
		if m.point.line == 0 && bytes.IndexByte(text, '.') >= 0 {
			m.note(&m.point, line, text)
		}
	case len(decimals) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0':
		m.note(&m.doubtful, line, text)
	default:
		m.note(&m.comma, line, text)
	}
}

func (m *decimalMarks) check() error {
	switch {
	case m.comma.line > 0 && m.point.line > 0:
		return fmt.Errorf("line %d: %q has a decimal comma, but line %d has a point; save the numbers one way, with no thousands separator", m.comma.line, m.comma.text, m.point.line)
	case m.doubtful.line > 0 && m.comma.line == 0:
		return fmt.Errorf("line %d: the comma in %q may mark decimals or thousands; save the numbers with a decimal point and no thousands separator", m.doubtful.line, m.doubtful.text)
	}
	return nil
}
