package records

import (
	"context"
	"io"
	"os"

	"allpairs/io/input"
)

// Sample writes a few records to files in dir, and returns those as inputs. Unlike
// a Store it keeps nothing else. It reads a file once if its records come in order.
func Sample(ctx context.Context, dir string, records []input.File) (files []input.File, err error) {
	for len(records) > 0 {
		n := 1
		for n < len(records) && records[n].Path == records[0].Path && records[n].Record.Offset > records[n-1].Record.Offset {
			n++
		}
		some, err := sampleOneFile(ctx, dir, records[:n])
		if err != nil {
			return nil, err
		}
		files, records = append(files, some...), records[n:]
	}
	return files, nil
}

func sampleOneFile(ctx context.Context, dir string, records []input.File) (files []input.File, err error) {
	contents, err := input.Open(records[0].Path)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	text := input.Text(contents)
	var offset int64
	for _, r := range records {
		if _, err := io.CopyN(io.Discard, cancellable{ctx, text}, r.Record.Offset-offset); err != nil {
			return nil, err
		}
		offset = r.Record.Offset + r.Size
		path, err := writeRecord(ctx, dir, r, text)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		files = append(files, input.File{Path: path, Label: r.Label, Size: info.Size(), ModTime: info.ModTime().UnixNano()})
	}
	return files, nil
}
