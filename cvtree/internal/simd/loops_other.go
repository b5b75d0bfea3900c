//go:build !amd64 || noasm

package simd

// Prefetch does nothing in this build.
func Prefetch(*uint64, *uint32) {}

// Only the portable Unit exists in this build, and it calls none of these.

const none = "simd: this build has no assembly"

type sums = *[Lanes]float64
type counts = *[Lanes]uint32

func (Unit) unpack(_ []uint32, _ []float64, _, _ []uint32, _, _ float64) (int, bool) { panic(none) }
func (Unit) deposit(*Panel, int, []uint32, []float64)                                { panic(none) }
func (Unit) mark(*Panel, int, []uint32)                                              { panic(none) }
func (Unit) products(sums, *Panel, uint64, []uint32, []float64)                      { panic(none) }
func (Unit) minima(sums, *Panel, uint64, []uint32, []float64)                        { panic(none) }
func (Unit) missed(sums, *Panel, uint64, []uint32, []float64)                        { panic(none) }
func (Unit) meet(sums, sums, counts, *Panel, uint64, []uint32, []float64)            { panic(none) }
func (Unit) expected(counts, []Planes, int, []uint64)                                { panic(none) }
func (Unit) transpose(*Sets, *Planes, int)                                           { panic(none) }
func (Unit) expect([]Row, *Sets, int)                                                { panic(none) }
func (Unit) expectEach([]Row, []Planes, []uint32, []Sides)                           { panic(none) }
func (Unit) translate(_, _ []byte, _ *[256]byte)                                     { panic(none) }
func (Unit) roll([]uint32, []byte, int, int)                                         { panic(none) }
func (Unit) deal([]uint32, []int64, []uint32, uint64, int)                           { panic(none) }
func (Unit) sortByDigit(_, _, _ []uint32, _ int)                                     { panic(none) }
func (Unit) collapse([]uint32, []uint32) int                                         { panic(none) }
func (Unit) pack([]uint64, []uint32, int, []uint32, []uint32, int) Packed            { panic(none) }
func (Unit) moments(*[2][Slack]float64, []float64)                                   { panic(none) }
