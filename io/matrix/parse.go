package matrix

import (
	"encoding/binary"
	"math"
	"strings"

	"allpairs/internal/sys/number"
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

// parseValue reads a cell: a number, or one of the ways to say that it has no value.
func parseValue(text []byte) (float64, number.Notation) {
	switch string(text) {
	case "", "-":
		return blank(), number.Missing
	case failedText:
		return Failed(), number.Missing
	}
	v, notation := number.Parse(text)
	if notation == number.TooLarge || notation == number.Hexadecimal {
		return 0, number.Invalid
	}
	return v, notation
}

func isValue(cell string) bool {
	_, notation := parseValue([]byte(cell))
	return notation != number.Invalid && cell != ""
}

func isDecimal(cell string) bool { return isValue(cell) && strings.ContainsAny(cell, ".,") }

func isMissing(cell string) bool {
	_, notation := parseValue([]byte(cell))
	return notation == number.Missing
}
