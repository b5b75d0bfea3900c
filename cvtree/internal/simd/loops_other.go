//go:build !amd64 || noasm

package simd

// Only the portable Unit exists in this build, and it calls none of these.

const noAssembly = "simd: this build has no assembly"

func (Unit) unpack([]uint32, []float64, []uint32, []uint32, float64, float64) (int, bool) {
	panic(noAssembly)
}
func (Unit) deposit(*Panel, int, []uint32, []float64)                      { panic(noAssembly) }
func (Unit) products(*[Lanes]float64, *Panel, uint64, []uint32, []float64) { panic(noAssembly) }
func (Unit) minima(*[Lanes]float64, *Panel, uint64, []uint32, []float64)   { panic(noAssembly) }
func (Unit) missed(*[Lanes]float64, []uint64, uint64, []uint32, []float64) { panic(noAssembly) }
func (Unit) expected(*[Lanes]uint32, []Planes, int, []uint64)              { panic(noAssembly) }
func (Unit) transpose(*Sets, *Planes, int)                                 { panic(noAssembly) }
func (Unit) lacking([]uint64, []uint64, *Sets, int)                        { panic(noAssembly) }
func (Unit) meet(_, _ *[Lanes]float64, _ *[Lanes]uint32, _ *Panel, _ []uint64, _ uint64, _ []uint32, _ []float64) {
	panic(noAssembly)
}
