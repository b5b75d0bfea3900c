package vector

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"]`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,]*)\)`)

	errNpyHeader = errors.New("its .npy header is damaged or cut short; save it again with numpy.save")
)

// readNpy reads a NumPy array that is one row or one column.
func readNpy(r io.Reader, room allowance) ([]float64, error) {
	head, err := readNpyHeader(r)
	if err != nil {
		return nil, err
	}
	count, err := npyCount(head)
	if err != nil {
		return nil, err
	}
	size, decode, err := npyElement(head)
	if err != nil {
		return nil, err
	}
	if err := room.check(count, 8); err != nil {
		return nil, err
	}
	data := make([]byte, count*size+1) // one more than there should be
	switch n, err := io.ReadFull(r, data); {
	case err == nil:
		return nil, errors.New("more data follows its array; save one vector per file")
	case err != io.EOF && err != io.ErrUnexpectedEOF:
		return nil, err
	case n < len(data)-1:
		return nil, fmt.Errorf("it is cut short, with %d of its %d numbers; copy it again", int64(n)/size, count)
	}
	x := make([]float64, count)
	for i := range x {
		x[i] = decode(data[int64(i)*size:])
		if math.IsNaN(x[i]) || math.IsInf(x[i], 0) {
			return nil, fmt.Errorf("element %d (from 0) is %v; %s", i, x[i], fillIn)
		}
	}
	return x, nil
}

// readNpyHeader returns the Python dictionary that describes the array.
func readNpyHeader(r io.Reader) (string, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", errNpyHeader
	}
	var field [4]byte
	width := 4
	switch version := start[len(npyMagic)]; version {
	case 1:
		width = 2
	case 2, 3:
	default:
		return "", fmt.Errorf("it has .npy version %d; save it as version 1, 2 or 3", version)
	}
	if _, err := io.ReadFull(r, field[:width]); err != nil {
		return "", errNpyHeader
	}
	head := make([]byte, min(binary.LittleEndian.Uint32(field[:]), 1<<16))
	if _, err := io.ReadFull(r, head); err != nil || !strings.HasSuffix(string(head), "\n") {
		return "", errNpyHeader
	}
	return string(head), nil
}

func npyCount(head string) (int64, error) {
	shape := npyShape.FindStringSubmatch(head)
	if shape == nil {
		return 0, errNpyHeader
	}
	count := int64(1)
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.ParseInt(field, 10, 64)
		switch {
		case err != nil:
			return 0, errNpyHeader
		case n == 0:
			return 0, errors.New("its array is empty")
		case n > 1 && count > 1:
			return 0, fmt.Errorf("its array has shape (%s), not one row or column; save one vector per file", shape[1])
		}
		count *= n
	}
	return count, nil
}

// npyElement returns the size of the array's elements and a way to read one.
func npyElement(head string) (size int64, decode func([]byte) float64, err error) {
	const remedy = "save it with astype(float)"
	descr := npyDescr.FindStringSubmatch(head)
	if descr == nil {
		return 0, nil, errors.New("its elements are records, not numbers; " + remedy)
	}
	var order binary.ByteOrder = binary.LittleEndian
	if descr[1] == ">" {
		order = binary.BigEndian
	}
	switch descr[2] {
	case "b1", "u1":
		return 1, func(b []byte) float64 { return float64(b[0]) }, nil
	case "i1":
		return 1, func(b []byte) float64 { return float64(int8(b[0])) }, nil
	case "u2":
		return 2, func(b []byte) float64 { return float64(order.Uint16(b)) }, nil
	case "i2":
		return 2, func(b []byte) float64 { return float64(int16(order.Uint16(b))) }, nil
	case "f2":
		return 2, func(b []byte) float64 { return half(order.Uint16(b)) }, nil
	case "u4":
		return 4, func(b []byte) float64 { return float64(order.Uint32(b)) }, nil
	case "i4":
		return 4, func(b []byte) float64 { return float64(int32(order.Uint32(b))) }, nil
	case "f4":
		return 4, func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }, nil
	case "u8":
		return 8, func(b []byte) float64 { return float64(order.Uint64(b)) }, nil
	case "i8":
		return 8, func(b []byte) float64 { return float64(int64(order.Uint64(b))) }, nil
	case "f8":
		return 8, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }, nil
	}
	// That includes long doubles: their bytes depend on the machine that wrote them.
	return 0, nil, fmt.Errorf("its elements have type %q, not real numbers of up to 64 bits; %s", descr[1]+descr[2], remedy)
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
