package record

// Sparse says which pairs a job kept, if it wrote only pairs.tsv and no matrix.
type Sparse struct {
	MaxDistance   *float64 `json:"max_distance,omitempty"`
	MinSimilarity *float64 `json:"min_similarity,omitempty"`
	Nearest       int      `json:"nearest,omitempty"`

	Lines int64 `json:"lines"` // of pairs.tsv, apart from any heading
}
