package record

// Advice is what a job found about how well its method suited the inputs.
type Advice struct {
	// Recommendation names a better method. It is not among the notes, as nothing is wrong with the job.
	Recommendation string `json:"recommendation,omitempty"`

	NoValue *NoValue `json:"no_value,omitempty"`
}

// NoValue describes the pairs that a built-in method could not measure.
type NoValue struct {
	Pairs  int64  `json:"pairs"` // in a sparse job, of those that this run computed
	Reason string `json:"reason"`
}
