//go:build !amd64 || noasm

package simd

// Only the portable Unit exists in this build, and it calls none of these.
var rollAVX512, rollAVX2 func(*uint32, *uint8, int, int, int)
var unpackAVX512, unpackAVX2 func(*uint32, *float64, *uint32, *uint32, int, float64, float64) (int, bool)
var productsAVX512, minimaAVX512, productsAVX2, minimaAVX2 func(*float64, *uint16, *float64, int, *uint32, *float64, int)
var absentAVX512, absentAVX2 func(*float64, *uint16, int, *float64, int, *uint32, *float64, int)
var countExpectedAVX512, countExpectedAVX2 func(*uint32, *uint8, *uint8, int, *uint64, int)
var transposeAVX512, transposeAVX2 func(*uint64, *uint8, int)
var compositionAVX512 func(*float64, *uint64, *uint32, *uint16, int, *float64, *uint32, int, *uint32, *float64, int)
var findMultiplesAVX2 func(*uint32, *uint32, *float64, *uint32, *uint32, *float64, int, float64) int
var absentMultiplesAVX512, absentMultiplesAVX2 func(*uint64, *uint16, *uint32, *uint32, *uint32, int)
var subtractPresentAVX2 func(*uint32, *uint16, *uint32, int)
var scatterAVX2 func(*uint16, int, *float64, uint64, int, *uint32, *float64, int) int
var markAVX2 func(*uint16, uint64, *uint32, int)
var translateAVX2 func(*uint8, *uint8, int, *uint8)
var initRowsAVX2 func(*uint16, *uint64, int, int)
var initEachRowAVX2 func(*uint16, *uint8, *uint32, int, *uint32)
var distributeAMD64 func(*uint32, *int64, *uint32, int, uint64, int)
var sortByDigitAMD64 func(*uint32, *uint32, int, *uint32, int, int)
var collapseAVX512 func(*uint32, *uint32, int) int
var packAVX512 func(*uint64, *uint32, int, *uint32, *uint32, int, *uint64, int) (int, int, int)

// This one is no variable, because that would move its caller's sums to the heap.
func momentsAVX2(*float64, *float64, int) { panic("simd: this build has no assembly") }

// Nor are these.
func sampleAVX512(*uint32, int, int, *uint32) int { panic("simd: this build has no assembly") }
func sampleAVX2(*uint32, int, int, *uint32) int   { panic("simd: this build has no assembly") }

func prefetchAMD64(*uint64, *uint32) {}
