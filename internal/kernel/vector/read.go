package vector

import (
	"bufio"
	"io"

	"allpairs/internal/sys/npy"
)

// read returns the vector in a text or .npy file: at least one number, all finite.
// columns holds the cells of any heading just above the numbers.
func read(r io.Reader, memory int64) (x []float64, columns []string, err error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(len(npy.Magic))
	if err != nil && err != io.EOF {
		return nil, nil, err
	}
	if string(magic) == npy.Magic {
		x, err = readNpy(buffered, limitFor(memory))
		return x, nil, err
	}
	return readText(buffered, limitFor(memory))
}
