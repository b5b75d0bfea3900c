//go:build !amd64 || noasm

package simd

// Only the portable Unit exists in this build, and it calls none of these but the prefetch.
const none = "simd: this build has no assembly"

func rollAVX512(*uint32, *uint8, int, int, int) { panic(none) }
func unpackAVX512(*uint32, *float64, *uint32, *uint32, int, float64, float64) (int, bool) {
	panic(none)
}
func productsAVX512(*float64, *uint16, *float64, int, *uint32, *float64, int)    { panic(none) }
func minimaAVX512(*float64, *uint16, *float64, int, *uint32, *float64, int)      { panic(none) }
func missedAVX512(*float64, *uint16, int, *float64, int, *uint32, *float64, int) { panic(none) }
func expectedAVX512(*uint32, *uint8, *uint8, int, *uint64, int)                  { panic(none) }
func transposeAVX512(*uint64, *uint8, int)                                       { panic(none) }
func meetAVX512(*float64, *float64, *uint32, *uint16, int, *float64, int, *uint32, *float64, int) {
	panic(none)
}
func rollAVX2(*uint32, *uint8, int, int, int)                                           { panic(none) }
func unpackAVX2(*uint32, *float64, *uint32, *uint32, int, float64, float64) (int, bool) { panic(none) }
func productsAVX2(*float64, *uint16, *float64, int, *uint32, *float64, int)             { panic(none) }
func minimaAVX2(*float64, *uint16, *float64, int, *uint32, *float64, int)               { panic(none) }
func missedAVX2(*float64, *uint16, int, *float64, int, *uint32, *float64, int)          { panic(none) }
func expectedAVX2(*uint32, *uint8, *uint8, int, *uint64, int)                           { panic(none) }
func transposeAVX2(*uint64, *uint8, int)                                                { panic(none) }
func discountAVX2(*uint32, *uint16, *uint32, int)                                       { panic(none) }
func depositAVX2(*uint16, int, *float64, uint64, int, *uint32, *float64, int) int       { panic(none) }
func markAVX2(*uint16, uint64, *uint32, int)                                            { panic(none) }
func translateAVX2(*uint8, *uint8, int, *uint8)                                         { panic(none) }
func expectAVX2(*uint16, *uint64, int, int)                                             { panic(none) }
func expectEachAVX2(*uint16, *uint8, *uint32, int, *uint32)                             { panic(none) }
func prefetchAMD64(*uint64, *uint32)                                                    {}
func dealAMD64(*uint32, *int64, *uint32, int, uint64, int)                              { panic(none) }
func sortByDigitAMD64(*uint32, *uint32, int, *uint32, int, int)                         { panic(none) }
func collapseAVX512(*uint32, *uint32, int) int                                          { panic(none) }
func packAVX512(*uint64, *uint32, int, *uint32, *uint32, int, *uint64, int) (int, int, int) {
	panic(none)
}
func momentsAVX2(*float64, *float64, int) { panic(none) }
