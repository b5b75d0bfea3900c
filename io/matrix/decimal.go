package matrix

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"sync"
)

const (
	plainWidth = 12 // of a value from 0 up to 10: "0.4987654321"

	noValue    = "NA"
	failedText = "FAILED"

	tiny = 1e-5 // below this, ten decimals keep five digits or fewer
)

// fourDigits holds the characters of 0000 to 9999, the first in the lowest byte.
var fourDigits = sync.OnceValue(func() *[10_000]uint32 {
	var table [10_000]uint32
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24 | 0x30303030
	}
	return &table
})

// appendValues appends each value after a separator, as appendValue would.
func appendValues(b []byte, values []float64, separator byte, keepTiny bool) []byte {
	least := 0.0
	if keepTiny {
		least = tiny
	}
	for len(values) > 0 {
		b = slices.Grow(b, len(values)*(1+plainWidth))
		n := putPlain(b[len(b):cap(b)], values, separator, least)
		b, values = b[:len(b)+n*(1+plainWidth)], values[n:]
		if len(values) > 0 {
			b, values = appendValue(append(b, separator), values[0], keepTiny), values[1:]
		}
	}
	return b
}

// putPlain writes values for as long as they have one digit before the point,
// and returns how many. It is on the serial path of every job.
func putPlain(b []byte, values []float64, separator byte, least float64) int {
	digits := fourDigits()
	for i, v := range values {
		units, sure := tenDecimals(v)
		if !(sure && v >= least && v < 9.9) {
			return i
		}
		cell := (*[1 + plainWidth]byte)(b[i*(1+plainWidth):])
		first, rest := units/1e8, uint32(units%1e8)
		head := digits[first]
		binary.LittleEndian.PutUint32(cell[1:], head&0xffff0000|'.'<<8|head>>8&0xff)
		binary.LittleEndian.PutUint32(cell[5:], digits[rest/1e4])
		binary.LittleEndian.PutUint32(cell[9:], digits[rest%1e4])
		cell[0] = separator
	}
	return len(values)
}

// appendValue equals strconv's 'f' with 10 decimals, except for NA, FAILED and
// Inf, that zero has no sign, and keepTiny.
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
	b = binary.LittleEndian.AppendUint32(b, fourDigits()[units/1e4%1e4])
	return binary.LittleEndian.AppendUint32(b, fourDigits()[units%1e4])
}

// tenDecimals rounds v, which is from 0 up to 10, to units of 1e-10. The
// product's own rounding can bring it onto a half but never across one, so the
// result is certain unless it is exactly on one.
func tenDecimals(v float64) (units uint64, sure bool) {
	const shift = 1 << 52 // adding this rounds to an integer, left in the low bits
	scaled := float64(v * 1e10)
	rounded := scaled + shift
	off := rounded - shift - scaled
	return math.Float64bits(rounded) & (shift - 1), off*off != 0.25
}
