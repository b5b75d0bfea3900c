package report

import (
	"bytes"
	"io"
	"os"
)

// mark is near the top of every page, of every release.
const mark = `<meta name="generator" content="allpairs">`

// Wrote reports whether a file is one of our pages, and so ours to replace.
func Wrote(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	top, _ := io.ReadAll(io.LimitReader(f, 512))
	return bytes.Contains(top, []byte(mark))
}
