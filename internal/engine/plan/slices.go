package plan

import (
	"fmt"
	"strconv"
	"strings"

	"allpairs/internal/engine"
)

// Slices is into how many parts the hosts divide the k-mer space. Zero is the same as one.
type Slices int

// AutoSlices leaves the number to the plan.
const AutoSlices Slices = -1

// ParseSlices reads the value of --slices.
func ParseSlices(text string) (Slices, error) {
	if strings.EqualFold(text, "auto") {
		return AutoSlices, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > engine.Segments {
		return 0, fmt.Errorf("--slices takes auto or a number from 1 to %d, not %q", engine.Segments, text)
	}
	return Slices(n), nil
}

// Check refuses a number of slices for a kernel that compares only whole files.
func (s Slices) Check(k *engine.Kernel) error {
	if s > 1 && k.Slicer == nil {
		return fmt.Errorf("--slices divides the k-mer space of sequences, and the %s kernel has none; leave it out, or use --slices auto", k.Name)
	}
	return nil
}
