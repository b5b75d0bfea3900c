package matrix

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

const (
	plainWidth = 12 // of a value from 0 up to 10: "0.4987654321"

	noValue    = "NA"
	failedText = "FAILED"

	tiny = 1e-5 // below this, ten decimals keep five digits or fewer
)

// appendValues appends each value after a separator, as appendValue would.
// It is on the serial path of every job, so the usual case makes no call.
func appendValues(b []byte, values []float64, separator byte, keepTiny bool) []byte {
	const width = 1 + plainWidth
	least := 0.0
	if keepTiny {
		least = tiny
	}
	for _, v := range values {
		units, sure := tenDecimals(v)
		if !(sure && v >= least && v < 9.9) {
			b = appendValue(append(b, separator), v, keepTiny)
			continue
		}
		if cap(b)-len(b) < width {
			b = slices.Grow(b, width)
		}
		cell := b[len(b) : len(b)+width]
		head := units / 1e8
		cell[0], cell[1], cell[2] = separator, '0'+byte(head/100), '.'
		cell[3], cell[4] = '0'+byte(head/10%10), '0'+byte(head%10)
		binary.LittleEndian.PutUint64(cell[5:], eightDigits(units%1e8))
		b = b[:len(b)+width]
	}
	return b
}

// appendValue equals strconv's 'f' with 10 decimals, but for the words, a zero
// with no sign, and keepTiny.
func appendValue(b []byte, v float64, keepTiny bool) []byte {
	size := math.Abs(v)
	switch {
	case IsFailed(v):
		return append(b, failedText...)
	case math.IsNaN(v):
		return append(b, noValue...)
	case math.IsInf(v, 1):
		return append(b, "Inf"...)
	case keepTiny && size < tiny && math.Round(v*1e10)/1e10 != v:
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	case size < 5e-11:
		return append(b, "0.0000000000"...)
	}
	whole := math.Floor(size)
	units, sure := tenDecimals(size - whole)
	if !sure || units >= 1e10 || !(size < 1<<63) {
		return strconv.AppendFloat(b, v, 'f', 10, 64)
	}
	if v < 0 {
		b = append(b, '-')
	}
	b = strconv.AppendUint(b, uint64(whole), 10)
	b = append(b, '.', '0'+byte(units/1e9), '0'+byte(units/1e8%10))
	return binary.LittleEndian.AppendUint64(b, eightDigits(units%1e8))
}

// tenDecimals rounds v, which is from 0 up to 10, to units of 1e-10. The
// product's own rounding can bring it onto a half but never across one, so the
// result is sure unless it is on one.
func tenDecimals(v float64) (units uint64, sure bool) {
	const shift = 1 << 52 // adding this rounds to an integer, left in the low bits
	scaled := float64(v * 1e10)
	rounded := scaled + shift
	off := rounded - shift - scaled
	return math.Float64bits(rounded) & (shift - 1), off*off != 0.25
}

// eightDigits returns the characters of n, the first in the lowest byte. Each
// step halves the groups of digits, all at once.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	high := fours * 10486 >> 20 & 0x0000007f_0000007f // /100
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f_000f_000f_000f // /10
	return high | (twos-10*high)<<8 | 0x30303030_30303030
}
