package engine

// Segments is how many fixed ranges a Slicer's k-mer space has.
const Segments = 256

// A Slicer is a kernel whose value for a pair follows from a sum of integers,
// one for each segment of the k-mer space.
type Slicer interface{}
