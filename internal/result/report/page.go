package report

import (
	"bufio"
	"embed"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"allpairs/internal/sys/outfile"
)

//go:embed page
var assets embed.FS

// writePage copies page.html, with each {{name}} replaced by that file of
// page/, and {{data}} and {{cells}} by the results.
func writePage(target string, d data, cells []float64) error {
	frame, err := assets.ReadFile("page/page.html")
	if err != nil {
		return err
	}
	file, err := outfile.Create(target)
	if err != nil {
		return err
	}
	defer file.Discard()

	w := bufio.NewWriterSize(file, 1<<17) // keeps its first error for Flush
	for rest := string(frame); rest != "" && err == nil; {
		var text, name string
		text, rest, _ = strings.Cut(rest, "{{")
		name, rest, _ = strings.Cut(rest, "}}")
		w.WriteString(text)
		switch name {
		case "":
		case "data":
			err = json.NewEncoder(w).Encode(d) // escapes <, so no text can end the script element
		case "cells":
			writeCells(w, cells)
		default:
			var content []byte
			content, err = assets.ReadFile("page/" + name)
			w.Write(content)
		}
	}
	if err == nil {
		err = w.Flush()
	}
	if err != nil {
		return err
	}
	return outfile.Publish(file)
}

// writeCells writes little-endian float64 in base64.
func writeCells(w io.Writer, cells []float64) {
	var raw, text []byte
	for run := range slices.Chunk(cells, 3*512) { // a multiple of 3, so that only the last is padded
		raw = raw[:0]
		for _, v := range run {
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(v))
		}
		text = base64.StdEncoding.AppendEncode(text[:0], raw)
		w.Write(text)
	}
}
