package vector

import (
	"bufio"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/npy"
)

// read returns the vector in a text or .npy file: at least one number, all finite.
// columns holds the cells of any heading just above the numbers.
func read(r io.Reader, memory int64) (x []float64, columns []string, err error) {
	// A file and its numbers are held at once, and growing one doubles it for a moment.
	limit := memoryLimit(max(memory, 32<<20) / 4)
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(len(npy.Magic))
	if err != nil && err != io.EOF {
		return nil, nil, err
	}
	if string(magic) == npy.Magic {
		x, err = readNpy(buffered, limit)
		return x, nil, err
	}
	return readText(buffered, limit)
}

// A memoryLimit is the most bytes that a text, or its numbers, may take.
type memoryLimit int64

// check returns an error that --skip-bad does not skip, as the file is not at fault.
func (m memoryLimit) check(count, size int64) error {
	if count <= int64(m)/size {
		return nil
	}
	return exit.With(exit.Failed, fmt.Errorf("the vector is larger than the %s that a thread has to read it in; raise --memory or lower --threads",
		humanize.IBytes(uint64(m))))
}
