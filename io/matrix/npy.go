package matrix

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"allpairs/io/input"
)

func (r *Reader) openNPY(path string, contents *bufio.Reader) error {
	file, size, err := r.seekable(path, contents)
	if err != nil {
		return err
	}
	array, err := readArray(file, 0, size)
	if err != nil {
		return err
	}
	g := &grid{file: file, offset: array.offset, number: array.number}
	switch len(array.sides) {
	case 1:
		err = g.condensed(array, size)
	case 2:
		if g.rows, g.cols = int(array.sides[0]), int(array.sides[1]); array.fortran {
			g.shape = transposed
		}
	default:
		err = fmt.Errorf("the array has %d dimensions, and a matrix has 2, or 1 if condensed", len(array.sides))
	}
	if err != nil {
		return err
	}
	if g.rows == 0 || g.cols == 0 {
		return errors.New("the array is empty")
	}
	if err := r.labelNPY(path, g); err != nil {
		return err
	}
	return r.useGrid(g)
}

// seekable returns the file itself, or an unpacked copy if it is compressed.
func (r *Reader) seekable(path string, contents io.Reader) (io.ReaderAt, int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	r.cleanup = append(r.cleanup, func() { file.Close() })
	start := make([]byte, len(npyMagic))
	if _, err := file.ReadAt(start, 0); err == nil && string(start) == npyMagic {
		size, err := file.Seek(0, io.SeekEnd)
		return file, size, err
	}
	s, err := r.newSpool()
	if err != nil {
		return nil, 0, err
	}
	size, err := s.copy(contents)
	return s, size, err
}

// condensed sets g up for SciPy's form, and for the diagonal that may follow it.
func (g *grid) condensed(pairs array, size int64) error {
	n := int(math.Round((1 + math.Sqrt(1+8*float64(pairs.sides[0]))) / 2))
	if upper.start(n, n) != pairs.sides[0] {
		return fmt.Errorf("the array's %d values are not a condensed matrix, which has n(n-1)/2", pairs.sides[0])
	}
	g.shape, g.rows, g.cols = upper, n, n
	if pairs.end == size {
		return nil
	}
	diagonal, err := readArray(g.file, pairs.end, size)
	if err != nil || !slices.Equal(diagonal.sides, []int64{int64(n)}) {
		return fmt.Errorf("what follows the array is not a diagonal of %d values; the file may be cut short", n)
	}
	g.diagonal = make([]float64, n)
	return (&grid{file: g.file, offset: diagonal.offset, number: diagonal.number}).read(g.diagonal, 0)
}

// An array is what the header of one says.
type array struct {
	sides       []int64
	fortran     bool
	number      numberType
	offset, end int64 // of the values
}

// readArray reads the header at an offset, and checks that the values are all there.
func readArray(file io.ReaderAt, at, size int64) (a array, err error) {
	b := make([]byte, 4096)
	n, err := file.ReadAt(b, at)
	if err != nil && err != io.EOF {
		return a, err
	}
	start, length := 10, int(binary.LittleEndian.Uint16(b[8:]))
	if b[6] > 1 {
		start, length = 12, int(binary.LittleEndian.Uint32(b[8:]))
	}
	header := string(b[start:max(start, min(start+length, n))])
	field := func(name, pattern string) string {
		if match := regexp.MustCompile(`'` + name + `': *` + pattern).FindStringSubmatch(header); match != nil {
			return match[1]
		}
		return "?"
	}
	a.fortran, a.offset = field("fortran_order", `(\w+)`) == "True", at+int64(start+length)
	count := 1.0 // which, unlike an integer, no header can overflow
	for side := range strings.FieldsFuncSeq(field("shape", `\((.*?)\)`), func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.ParseInt(side, 10, 64)
		if err != nil || n < 0 {
			return a, errors.New("the npy header is damaged")
		}
		a.sides, count = append(a.sides, n), count*float64(n)
	}
	if a.number, err = npyNumber(field("descr", `'(.*?)'`)); err != nil {
		return a, err
	}
	need := count * float64(a.number.size)
	if need > float64(size-a.offset) {
		return a, fmt.Errorf("the file is cut short: it has %d of its %.0f bytes of values", max(size-a.offset, 0), need)
	}
	a.end = a.offset + int64(need)
	return a, nil
}

func npyNumber(descr string) (numberType, error) {
	if descr == "<f8" {
		return float64s(), nil
	}
	if !regexp.MustCompile(`^[<>|](f[48]|[iu][1248])$`).MatchString(descr) {
		return numberType{}, fmt.Errorf("the array's type is %q; save it with .astype(float)", descr)
	}
	size := int(descr[2] - '0')
	return numberType{size, func(values []float64, b []byte) {
		for i := range values {
			var word [8]byte
			if copy(word[:], b[i*size:][:size]); descr[0] == '>' {
				slices.Reverse(word[:size])
			}
			switch v := binary.LittleEndian.Uint64(word[:]); {
			case descr[1] == 'u':
				values[i] = float64(v)
			case descr[1] == 'i':
				values[i] = float64(int64(v<<(64-8*size)) >> (64 - 8*size))
			case size == 4:
				values[i] = float64(math.Float32frombits(uint32(v)))
			default:
				values[i] = math.Float64frombits(v)
			}
		}
	}}, nil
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
			r.Notes = append(r.Notes, "the labels are taken from "+list)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.Notes = append(r.Notes, fmt.Sprintf("%s; to name them, list them in %s", numberedNote, labelsPath(path)))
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
