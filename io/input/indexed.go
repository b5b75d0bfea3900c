package input

// Indexed says where an index has the vector of a file, which itself may be gone.
type Indexed struct {
	Hash string // of the file

	Dir, Pack     string
	Offset, Bytes int64
	Checksum      string
}

// IsIndexed reports whether the input comes from an index, and not from its path.
func (f File) IsIndexed() bool { return f.Indexed.Dir != "" }
