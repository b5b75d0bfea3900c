package matrix

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"allpairs/io/input"
)

// Files returns the files that Open reads for a file or folder: the matrix, and
// the labels of an npy array.
func Files(path string) []string {
	file, _, err := locate(path)
	if err != nil {
		return []string{path}
	}
	if !strings.HasSuffix(input.UnpackedName(file), ".npy") {
		return []string{file}
	}
	list := labelsPath(file)
	if !exists(list) {
		list = filepath.Join(filepath.Dir(file), labelsFile)
	}
	return []string{file, list}
}

// SideFile returns the file that Create would add or change beside path, or "".
func (o Output) SideFile(path string, l Layout) string {
	if o.Format != NPY {
		return ""
	}
	if old, err := os.ReadFile(labelsPath(path)); err == nil && bytes.Equal(old, labelList(l)) {
		return ""
	}
	return labelsPath(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
