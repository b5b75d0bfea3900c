// Package protect decides whether a command may write a file that the user
// named. It may not replace its own inputs, what a job or an index stores, or a job's inputs.
//
// A job is found from the paths alone: its folder holds the output or one of the
// inputs, at any depth, before or after links are followed.
package protect

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/internal/sys/seqext"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// indexFile marks the folder of an index, whose package is in a higher layer.
const indexFile = "allpairs.index"

// An Output is a file that a command is about to write.
type Output struct {
	Path string

	// Replaces names the one result of a job, if any, that this file may take the
	// place of, because it is of the same kind: tree.nwk or report.html.
	Replaces string
}

// Check refuses outputs that would destroy something. The inputs are the files
// and output folders that the command reads. Pipes and devices are always allowed.
func Check(inputs []string, outputs ...Output) error {
	var taken []string
	for _, o := range outputs {
		info, err := os.Stat(o.Path)
		if err == nil && !info.Mode().IsRegular() {
			continue
		}
		if err := outfile.CheckNotInput(o.Path, inputs...); err != nil {
			return exit.Refuse(err)
		}
		t := target{o, info, spellings(o.Path)}
		if why := t.whyNot(inputs); why != "" {
			return exit.Refuse(fmt.Errorf("%s %s; choose another name for the output", o.Path, why))
		}
		if slices.ContainsFunc(t.paths, func(path string) bool { return slices.Contains(taken, path) }) {
			return exit.Refuse(fmt.Errorf("two outputs would both be written to %s; give each its own name", o.Path))
		}
		taken = append(taken, t.paths...)
	}
	return nil
}

// A target is an output, and what is in its place now.
type target struct {
	Output
	info  os.FileInfo // nil if there is no such file yet
	paths []string    // its spellings
}

// whyNot says what writing the target would destroy, or returns "".
func (t target) whyNot(inputs []string) string {
	near := slices.Clone(t.paths)
	for _, path := range inputs {
		if path != "" {
			near = append(near, spellings(path)...)
		}
	}
	for _, j := range jobsHolding(near) {
		if why := j.needs(t); why != "" {
			return why
		}
	}
	if slices.ContainsFunc(t.paths, isInIndex) {
		return "is part of an index"
	}
	// A genome may belong to a job that neither path leads to, or that has moved.
	if name := sequenceFormat(t.Path); name != "" {
		return "is a " + name + " file"
	}
	return ""
}

// isInIndex says whether a path has a name that an index uses, in the folder of one.
func isInIndex(path string) bool {
	if _, err := os.Lstat(filepath.Join(filepath.Dir(path), indexFile)); err != nil {
		return false
	}
	return filepath.Base(path) == indexFile || slices.Contains([]string{".vectors", ".contents"}, filepath.Ext(path))
}

// replaces says whether the target exists, and is that file.
func (t target) replaces(path string) bool {
	if t.info == nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, t.info)
}

// isAt says whether the target is that file or is in that folder, even if neither exists yet.
func (t target) isAt(path string) bool {
	return t.replaces(path) || slices.ContainsFunc(spellings(path), func(place string) bool {
		return slices.ContainsFunc(t.paths, func(own string) bool { return strings.HasPrefix(own+"/", place+"/") })
	})
}

// spellings returns the absolute paths of a file: as it was named, and with ever
// more of its links followed. The file need not exist.
func spellings(path string) (all []string) {
	if !filepath.IsAbs(path) {
		workDir, _ := os.Getwd()
		path = workDir + "/" + path
	}
	// Up to the last "..", only the system knows where a path leads.
	parts := strings.Split(path, "/")
	first := 1
	for i, part := range parts {
		if part == ".." {
			first = i + 1
		}
	}
	for n := first; n <= len(parts); n++ {
		if start, err := filepath.EvalSymlinks("/" + strings.Join(parts[1:n], "/")); err == nil {
			all = append(all, filepath.Join(start, filepath.Join(parts[n:]...)))
		}
	}
	return slices.Compact(all)
}

// sequenceFormat names the format of a file whose extension and first bytes both
// show it to hold sequences. For any other file it returns "".
func sequenceFormat(path string) string {
	extension := strings.ToLower(filepath.Ext(input.UnpackedName(path)))
	i := slices.IndexFunc(sequenceFormats, func(f format) bool { return slices.Contains(f.extensions, extension) })
	if i < 0 {
		return ""
	}
	file, err := input.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := bufio.NewReaderSize(input.Text(file), 64<<10).Peek(64 << 10)
	if !sequenceFormats[i].start.Match(head) {
		return ""
	}
	return sequenceFormats[i].name
}

type format struct {
	name       string
	extensions []string
	start      *regexp.Regexp
}

// Package seqfile reads these, but is in a higher layer.
var sequenceFormats = []format{
	{"FASTA", fasta.Extensions(), regexp.MustCompile(`^>`)},
	{"GenBank", seqext.GenBank(), locusLine},
	{"GenPept", seqext.GenPept(), locusLine},
	{"GFF3", seqext.GFF3(), regexp.MustCompile(`(?m)^(##gff-version|##FASTA|([^\t\n]+\t){3}\d+\t\d+\t)`)},
}

var locusLine = regexp.MustCompile(`(?m)^LOCUS\s`)
