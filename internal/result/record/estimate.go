package record

// Estimate says how far the values of a sampled job are from the exact ones.
type Estimate struct {
	Sample int `json:"sample"` // one part in so many of the k-mer space was kept

	// TypicalError is the root mean square of the difference from the exact value, over so many Pairs.
	// Both are zero if it could not be measured, and a note then says why.
	TypicalError float64 `json:"typical_error"`
	Pairs        int     `json:"pairs_measured"`
}
