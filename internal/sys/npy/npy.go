// Package npy reads and writes NumPy's .npy format: a header that gives an
// array's element type and shape as a Python dictionary, and then its elements.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// Magic starts every array.
	Magic = "\x93NUMPY"

	// HeaderSize is how many bytes AppendHeader appends.
	HeaderSize = 128

	maxDictionary = 1 << 20
)

// A Header describes an array.
type Header struct {
	Type    Type
	Shape   []int64
	Fortran bool  // the elements go column by column
	Count   int64 // of elements; their size in bytes fits an int64 too
	Size    int64 // of the header itself, in bytes
}

var (
	descrField   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	shapeField   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	fortranField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True\b`)

	// Long doubles are left out, as their bytes depend on the machine that wrote them.
	realType = regexp.MustCompile(`^([<>|=]?)(b1|[iu][1248]|f[248])$`)

	errDamaged = errors.New("the .npy header is damaged or truncated; save the array again with numpy.save")
)

// ReadHeader reads up to the first element of an array of real numbers.
func ReadHeader(r io.Reader) (Header, error) {
	dictionary, size, err := readDictionary(r)
	if err != nil {
		return Header{}, err
	}
	shape, descr := shapeField.FindStringSubmatch(dictionary), descrField.FindStringSubmatch(dictionary)
	if shape == nil {
		return Header{}, errDamaged
	}
	if descr == nil {
		return Header{}, errors.New("the array's elements are records, not numbers; save it with astype(float)")
	}
	t := realType.FindStringSubmatch(descr[1])
	if t == nil {
		return Header{}, fmt.Errorf("the array's elements have type %.40q, not real numbers of up to 64 bits; save it with astype(float)", descr[1])
	}
	h := Header{Count: 1, Size: size, Fortran: fortranField.MatchString(dictionary)}
	h.Type = Type{Size: int(t[2][1] - '0'), kind: t[2][0], bigEndian: t[1] == ">"}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil || n < 0 || n > 0 && h.Count > math.MaxInt64/16/n {
			return Header{}, errDamaged
		}
		h.Shape, h.Count = append(h.Shape, n), h.Count*n
	}
	return h, nil
}

// readDictionary returns the text of a header, and the size of the whole header.
func readDictionary(r io.Reader) (text string, size int64, err error) {
	var start [len(Magic) + 2 + 4]byte // the version follows, and then the text's length in 2 or 4 bytes
	used := len(start) - 2
	_, err = io.ReadFull(r, start[:used])
	version := start[len(Magic)]
	if err == nil && version > 1 {
		_, err = io.ReadFull(r, start[used:])
		used = len(start)
	}
	length := binary.LittleEndian.Uint32(start[len(Magic)+2:])
	dictionary := make([]byte, min(length, maxDictionary))
	if err == nil {
		_, err = io.ReadFull(r, dictionary)
	}
	switch {
	case err != nil && err != io.EOF && err != io.ErrUnexpectedEOF: // not the file's fault
	case err != nil || length > maxDictionary || string(start[:len(Magic)]) != Magic:
		err = errDamaged
	case version < 1 || version > 3:
		err = fmt.Errorf("the file has .npy version %d; save it as version 1, 2 or 3", version)
	}
	return string(dictionary), int64(used + len(dictionary)), err
}

// AppendHeader appends the header of an array of Float64, with a shape such as "3," or "2, 5".
func AppendHeader(b []byte, shape string) []byte {
	const length = HeaderSize - len(Magic) - 4
	b = append(append(b, Magic...), 1, 0, byte(length), 0)
	return fmt.Appendf(b, "%-*s\n", length-1, "{'descr': '<f8', 'fortran_order': False, 'shape': ("+shape+"), }")
}

// AppendValues appends elements of type Float64.
func AppendValues(b []byte, values []float64) []byte {
	b = slices.Grow(b, 8*len(values))
	for _, v := range values {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	}
	return b
}

// A Type is the way that an array stores each element.
type Type struct {
	Size      int  // in bytes
	kind      byte // b, i, u or f, as in NumPy
	bigEndian bool
}

// Float64 is the little-endian double, which NumPy calls <f8.
var Float64 = Type{Size: 8, kind: 'f'}

// Decode fills values with the elements at the start of b.
func (t Type) Decode(values []float64, b []byte) {
	if t == Float64 { // worth its own loop, as all that we write has this type
		for i := range values {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i:]))
		}
		return
	}
	for i := range values {
		var element [8]byte
		if copy(element[:], b[i*t.Size:][:t.Size]); t.bigEndian {
			slices.Reverse(element[:t.Size])
		}
		switch bits, unused := binary.LittleEndian.Uint64(element[:]), 64-8*t.Size; {
		case t.kind == 'i':
			values[i] = float64(int64(bits<<unused) >> unused)
		case t.kind != 'f':
			values[i] = float64(bits)
		case t.Size == 2:
			values[i] = half(uint16(bits))
		case t.Size == 4:
			values[i] = float64(math.Float32frombits(uint32(bits)))
		default:
			values[i] = math.Float64frombits(bits)
		}
	}
}

// half decodes an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
