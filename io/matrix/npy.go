package matrix

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/sys/npy"
	"allpairs/io/input"
)

func (r *Reader) openNPY(contents io.Reader) error {
	file, size, err := r.seekable(contents)
	if err != nil {
		return err
	}
	h, g, err := readArray(file, 0, size)
	if err != nil {
		return err
	}
	switch len(h.Shape) {
	case 1:
		err = g.condensed(h.Count, size)
	case 2:
		if g.rows, g.cols = int(h.Shape[0]), int(h.Shape[1]); h.Fortran {
			g.shape = transposed
		}
	default:
		err = fmt.Errorf("the array has %d dimensions, and a matrix has 2, or 1 if condensed", len(h.Shape))
	}
	if err != nil {
		return err
	}
	if g.rows == 0 || g.cols == 0 {
		return errors.New("the array is empty")
	}
	if err := r.labelNPY(r.path, g); err != nil {
		return err
	}
	return r.useGrid(g)
}

// seekable returns the file itself, or a decompressed copy if it is compressed.
func (r *Reader) seekable(contents io.Reader) (io.ReaderAt, int64, error) {
	file, err := os.Open(r.path)
	if err != nil {
		return nil, 0, err
	}
	r.files = append(r.files, file)
	start := make([]byte, len(npy.Magic))
	if _, err := file.ReadAt(start, 0); err != nil || string(start) != npy.Magic {
		return r.copyToSpool(contents)
	}
	size, err := file.Seek(0, io.SeekEnd)
	return file, size, err
}

// condensed sets g up for SciPy's condensed form, and for the diagonal that may follow it.
func (g *grid) condensed(pairs, fileSize int64) error {
	n := int(math.Round((1 + math.Sqrt(1+8*float64(pairs))) / 2))
	if upper.start(n, n) != pairs {
		return fmt.Errorf("the array's %d values are not a condensed matrix, which has n(n-1)/2", pairs)
	}
	g.shape, g.rows, g.cols = upper, n, n
	end := g.offset + pairs*int64(g.element.Size)
	if end == fileSize {
		return nil
	}
	h, diagonal, err := readArray(g.file, end, fileSize)
	if err != nil || !slices.Equal(h.Shape, []int64{int64(n)}) {
		return fmt.Errorf("what follows the array is not a diagonal of %d values; the file may be truncated", n)
	}
	g.diagonal = make([]float64, n)
	return diagonal.read(g.diagonal, 0)
}

// readArray reads the header at an offset, and checks that the values are all there.
func readArray(file io.ReaderAt, at, fileSize int64) (npy.Header, *grid, error) {
	h, err := npy.ReadHeader(io.NewSectionReader(file, at, fileSize-at))
	if has, need := fileSize-at-h.Size, h.Count*int64(h.Type.Size); err == nil && has < need {
		err = fmt.Errorf("the file is truncated: it has %d of its %d bytes of values", has, need)
	}
	return h, &grid{file: file, offset: at + h.Size, element: h.Type}, err
}

// labelsPath is where the labels of an npy file go: x.labels.txt for x.npy,
// and labels.txt for matrix.npy.
func labelsPath(path string) string {
	name := input.UnpackedName(path)
	if name == NPY.Files()[0] {
		return filepath.Join(filepath.Dir(path), labelsFile)
	}
	return filepath.Join(filepath.Dir(path), strings.TrimSuffix(name, ".npy")+"."+labelsFile)
}

func (r *Reader) labelNPY(path string, g *grid) error {
	list := labelsPath(path)
	labels, err := ReadLabels(list)
	if errors.Is(err, fs.ErrNotExist) {
		// A renamed matrix.npy, perhaps; but the list may as well be another file's.
		list = filepath.Join(filepath.Dir(path), labelsFile)
		if labels, err = ReadLabels(list); err == nil {
			r.note("the labels are taken from %s", list)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.note("%s; to name them, list them in %s", numberedNote, labelsPath(path))
		if r.Layout.Rows = numbered(g.rows); g.rows != g.cols {
			r.Layout.Cols = numbered(g.cols)
		}
		return nil
	case err != nil:
		return err
	case len(labels) == g.rows && g.rows == g.cols:
		r.Layout.Rows = labels
	case len(labels) == g.rows+g.cols && g.shape != upper:
		r.Layout.Rows, r.Layout.Cols = labels[:g.rows:g.rows], labels[g.rows:]
	default:
		return fmt.Errorf("%s has %d labels, for a matrix of %d by %d; put the right ones in %s", list, len(labels), g.rows, g.cols, labelsPath(path))
	}
	return r.Layout.checkLabels()
}

// ReadLabels reads a list with one label on each line, such as labels.txt.
func ReadLabels(path string) ([]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var labels []string
	text := newScanner(file, '\t')
	for text.nextLine() {
		if label := text.label(); label != "" {
			labels = append(labels, label)
		}
	}
	if text.err != nil {
		return nil, fmt.Errorf("%s: %w", path, text.err)
	}
	return labels, nil
}
