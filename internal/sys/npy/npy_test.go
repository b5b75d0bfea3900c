package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// The tests of the matrix and vector readers also read files that NumPy itself wrote.

func header(version byte, dictionary string) []byte {
	b := binary.LittleEndian.AppendUint16(append([]byte(Magic), version, 0), uint16(len(dictionary)))
	if version > 1 {
		b = append(b, 0, 0)
	}
	return append(b, dictionary...)
}

func typed(descr, shape string) []byte {
	return header(1, "{'descr': '"+descr+"', 'fortran_order': False, 'shape': ("+shape+"), }\n")
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, b := range [][]byte{
		header(1, "{'descr':'<f8','fortran_order':True,'shape':(2,3)}"),
		header(2, `{"shape" : ( 2, 3, ), "fortran_order" : True, "descr" : "=f8"}`+"\n"),
		header(3, "{'descr': 'f8', 'fortran_order': True, 'shape': (2, 3)}"+strings.Repeat(" ", 5000)+"\n"),
	} {
		h, err := ReadHeader(bytes.NewReader(b))
		if err != nil || h.Type != Float64 || !h.Fortran || !slices.Equal(h.Shape, []int64{2, 3}) || h.Size != int64(len(b)) {
			t.Errorf("%.90q gave %+v, %v", b, h, err)
		}
	}
}

func TestBadHeadersAreNamed(t *testing.T) {
	for _, c := range []struct {
		header []byte
		want   string
	}{
		{typed("<f8", "-1,"), "damaged"},
		{typed("<f8", "4294967296, 4294967296"), "damaged"},
		{typed("<f8", "3,")[:40], "truncated"},
		{append([]byte("x"), typed("<f8", "3,")[1:]...), "damaged"},
		{[]byte(Magic + "\x02\x00\xff\xff\xff\xff"), "damaged"},
		{header(4, "{}"), "version 4"},
		{typed("<f16", "3,"), `"<f16"`},
		{header(1, "{'descr': [('a', '<f8')], 'shape': (3,)}"), "records"},
	} {
		if _, err := ReadHeader(bytes.NewReader(c.header)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.header, err, c.want)
		}
	}
	failure := errors.New("bad disk")
	if _, err := ReadHeader(io.MultiReader(strings.NewReader(Magic), iotest.ErrReader(failure))); err != failure {
		t.Errorf("a failed read gave %v", err)
	}
}

// FuzzReadHeader checks that a header is read exactly to its end, that its count
// is the product of its shape, and that it can be written and read again.
func FuzzReadHeader(f *testing.F) {
	f.Add(AppendValues(AppendHeader(nil, "2,"), []float64{1, 2}))
	f.Add(header(3, `{"descr": ">u2", "fortran_order": True, "shape": (2, 3)}`))
	for _, shape := range []string{"", "0, 9223372036854775807", "1, 1, 5", "9223372036854775807,", "1000000000, 1000000000"} {
		f.Add(typed("|b1", shape))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bytes.NewReader(data)
		h, err := ReadHeader(r)
		if err != nil {
			return
		}
		count, shape := big.NewInt(1), ""
		for _, side := range h.Shape {
			count.Mul(count, big.NewInt(side))
			shape += fmt.Sprint(side, ",")
		}
		if count.Cmp(big.NewInt(h.Count)) != 0 || h.Count < 0 || h.Count > math.MaxInt64/8 || h.Size != int64(len(data)-r.Len()) {
			t.Fatalf("%q gave %+v", data, h)
		}
		if _, err := ReadHeader(bytes.NewReader(data[:h.Size-1])); err == nil {
			t.Fatalf("%q is read without its last byte", data[:h.Size])
		}
		if len(h.Shape) <= 2 {
			again, err := ReadHeader(bytes.NewReader(AppendHeader(nil, shape)))
			if err != nil || !slices.Equal(again.Shape, h.Shape) || again.Size != HeaderSize || again.Type != Float64 {
				t.Fatalf("shape (%s) came back as %+v, %v", shape, again, err)
			}
		}
	})
}

func decodeAs[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](b []byte, order binary.ByteOrder) float64 {
	var v T
	binary.Decode(b, order, &v)
	return float64(v)
}

// FuzzDecode holds Decode to encoding/binary.
func FuzzDecode(f *testing.F) {
	for _, bits := range []uint64{0, 1, 0x80, 0x7c00, 0xfc01, 0x3c00_0000_0000_83ff, math.Float64bits(-1.5), math.MaxUint64} {
		f.Add(bits)
	}
	plain := map[string]func([]byte, binary.ByteOrder) float64{
		"i1": decodeAs[int8], "i2": decodeAs[int16], "i4": decodeAs[int32], "i8": decodeAs[int64], "b1": decodeAs[uint8],
		"u1": decodeAs[uint8], "u2": decodeAs[uint16], "u4": decodeAs[uint32], "u8": decodeAs[uint64],
		"f4": decodeAs[float32], "f8": decodeAs[float64],
		"f2": func(b []byte, order binary.ByteOrder) float64 { // by widening the fields to a float32's
			bits := uint32(order.Uint16(b))
			wide := bits>>15<<31 | bits&0x7fff<<13
			if bits&0x7c00 == 0x7c00 {
				wide |= 0x7f80_0000
			}
			return float64(math.Float32frombits(wide)) * 0x1p112
		},
	}
	f.Fuzz(func(t *testing.T, bits uint64) {
		b := binary.BigEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, bits), bits)
		for name, decode := range plain {
			for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
				h, err := ReadHeader(bytes.NewReader(typed(mark+name, "2,")))
				if err != nil {
					t.Fatal(err)
				}
				got := make([]float64, 2)
				h.Type.Decode(got, b)
				for i, v := range got {
					if want := decode(b[i*h.Type.Size:], order); v != want && !(math.IsNaN(v) && math.IsNaN(want)) {
						t.Errorf("element %d of %x as %s is %v, not %v", i, b, mark+name, v, want)
					}
				}
			}
		}
	})
}
