package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
)

//go:embed page
var assets embed.FS

// writePage copies a frame, with each {{name}} replaced by that file of
// page/, {{data}} by JSON, and {{cells}} by little-endian float64 in base64.
func writePage[D data | sparseData](w io.Writer, frameName string, d D, cells []float64) error {
	frame, err := assets.ReadFile("page/" + frameName)
	for rest := string(frame); rest != "" && err == nil; {
		var text, name string
		text, rest, _ = strings.Cut(rest, "{{")
		name, rest, _ = strings.Cut(rest, "}}")
		io.WriteString(w, text) // outfile.Write reports the first failed write
		switch name {
		case "":
		case "data":
			err = json.NewEncoder(w).Encode(d) // escapes <, so no text can end the script element
		case "cells":
			encoder := base64.NewEncoder(base64.StdEncoding, w)
			for chunk := range slices.Chunk(cells, 4096) { // binary.Write copies its argument
				binary.Write(encoder, binary.LittleEndian, chunk)
			}
			encoder.Close()
		default:
			var content []byte
			content, err = assets.ReadFile("page/" + name)
			w.Write(content)
		}
	}
	return err
}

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
