// Package records makes each record of a sequence file an input of its own.
//
// Split reads each file once, for the ID, place and hash of its records. A rank's
// Store unpacks a file to scratch once, and cuts a record out of that copy only
// for as long as it is being prepared.
package records

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/inputs/seqfile"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/plaintext"
	"allpairs/io/input"
	"allpairs/io/stage"
)

var errChanged = errors.New("it changed after the job listed it; run again once nothing is writing to it")

// Split puts each file's records in its place. Of records with the same ID, all but
// the first are problems. The genomes of an index stay as they are.
func Split(ctx context.Context, found input.Listing) (input.Listing, error) {
	files := found.Files
	found.Files = nil
	byID := map[string]int{} // positions in found.Files
	for _, f := range files {
		if f.IsIndexed() {
			found.Files = append(found.Files, f)
			continue
		}
		records, hash, err := split(ctx, f)
		if ctx.Err() != nil {
			return found, context.Cause(ctx)
		} else if mounts.IsMachineFault(err) {
			return found, exit.With(exit.Failed, err)
		} else if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			err = &stage.SourceError{Err: err}
		}
		if err != nil {
			found.Problems = append(found.Problems, input.Problem{Path: f.Path, Cause: err.Error()})
			continue
		}
		if len(found.Files)+len(found.Problems)+len(records) > seqfile.MostRecords {
			return found, fmt.Errorf("the inputs have more than the limit of %s records; compare fewer, or leave out --per-record", humanize.Comma(seqfile.MostRecords))
		}
		last := records[len(records)-1]
		for _, r := range records {
			in := f
			in.Label, in.Size = plaintext.Encode(r.ID), r.Length
			in.Record = input.Record{
				Hash: r.Hash, Line: r.Line, Offset: r.Offset, Prefix: r.Prefix,
				FileHash: hash, FileSize: f.Size, TextSize: last.Offset + last.Length,
			}
			switch first, taken := byID[in.Label]; {
			case r.ID == "":
				found.Problems = append(found.Problems, input.Problem{Path: f.Path, Cause: fmt.Sprintf("the record at line %d has no ID to be its label; give it one", r.Line)})
			case r.Empty:
				found.Problems = append(found.Problems, Problem(in, "it has no sequence"))
			case taken:
				found.Problems = append(found.Problems, Problem(in, sameID(in, found.Files[first])))
			default:
				byID[in.Label], found.Files = len(found.Files), append(found.Files, in)
			}
		}
	}
	return found, nil
}

func sameID(f, first input.File) string {
	where := ""
	if first.Path != f.Path {
		where = " of " + badfiles.ShowPath(first.Path)
	}
	return fmt.Sprintf("the record at line %d%s has the same ID; give each its own", first.Record.Line, where)
}

// split also returns the hash of the stored bytes that the records came from.
func split(ctx context.Context, f input.File) (records []seqfile.Record, hash string, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	hasher := xxh3.New()
	var stored io.Reader
	records, err = seqfile.Split(ctx, func() (io.ReadCloser, error) {
		hasher.Reset()
		stored = io.TeeReader(io.NewSectionReader(file, 0, f.Size), hasher)
		contents, err := input.Decompress(stored)
		return io.NopCloser(contents), err
	})
	_, readErr := io.Copy(io.Discard, stored)
	sum := hasher.Sum128().Bytes()
	if hash = hex.EncodeToString(sum[:]); readErr == nil && change.Since(ctx, f, hash) {
		err = errChanged
	}
	return records, hash, cmp.Or(readErr, err)
}

// Problem says why an input cannot be used. If it is a record, the cause names it.
func Problem(f input.File, cause string) input.Problem {
	if f.IsRecord() {
		cause = fmt.Sprintf("record %.200q (line %d): %s", f.Label, f.Record.Line, cause)
	}
	return input.Problem{Path: f.Path, Cause: cause}
}

var lineNumber = regexp.MustCompile(`\bline \d+`)

// Renumber turns the line numbers in a message about a record's copy into those of its file.
func Renumber(f input.File, message string) string {
	if !f.IsRecord() {
		return message
	}
	return lineNumber.ReplaceAllStringFunc(message, func(match string) string {
		line, _ := strconv.Atoi(match[len("line "):])
		return "line " + strconv.Itoa(line-strings.Count(f.Record.Prefix, "\n")+f.Record.Line-1)
	})
}
