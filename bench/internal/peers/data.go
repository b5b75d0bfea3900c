package peers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"allpairs/bench/internal/generate"
	"allpairs/bench/internal/job"
	"allpairs/internal/sys/exit"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// A workload is some of the data, and the k-mer lengths to use on it.
type workload struct {
	name   string // of what it holds, in the plural
	source string // in the data folder: a folder, or that name with .tar.xz
	first  int    // take only so many files; 0 takes all
	evolve int    // take so many descendants in place of the files
	dna    bool
	k      string // as for -k

	generate int // if the data folder lacks the source, make so many proteomes
}

func (w workload) extension() string {
	if w.dna {
		return ".fna"
	}
	return ".faa"
}

var errNoData = errors.New("name the folder of genomes with --data")

// locate returns the workload's folder or archive.
func (w workload) locate(data string) (string, error) {
	if data == "" {
		return "", errNoData
	}
	dir := filepath.Join(data, w.source)
	for _, path := range []string{dir, dir + ".tar.xz"} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no %s", dir)
}

// unpack puts the workload in dir as plain files with plain names, which every
// program can read, so that all get the very same input.
func (w workload) unpack(ctx context.Context, data, dir string) ([]string, error) {
	staging := filepath.Join(dir, "source")
	defer os.RemoveAll(staging)
	source, err := w.locate(data)
	if err != nil && w.generate > 0 {
		// These are the defaults of bench generate.
		set := generate.Options{Count: w.generate, Size: 1_000_000, Divergence: 0.06, Seed: 1}
		source, err = staging, set.Write(ctx, staging, io.Discard)
	}
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(source, ".tar.xz") {
		if err := Untar(ctx, source, staging); err != nil {
			return nil, exit.Refuse(fmt.Errorf("%s: %w", source, err))
		}
		source = staging
	}
	if w.evolve > 0 {
		descendants := filepath.Join(staging, ".descendants")
		set := generate.Options{Ancestors: []string{source}, Count: w.evolve, Divergence: 0.06, Seed: 1}
		if err := set.Write(ctx, descendants, io.Discard); err != nil {
			return nil, err
		}
		source = descendants
	}
	files, err := job.Paths(input.Request{Paths: []string{source}, Extensions: fasta.Extensions()})
	if err != nil {
		return nil, err
	}
	if w.first > 0 {
		files = files[:min(w.first, len(files))]
	}
	for i, file := range files {
		files[i] = filepath.Join(dir, fmt.Sprintf("f%06d%s", i, w.extension()))
		r, err := input.Open(file)
		if err == nil {
			err = create(files[i], r)
			r.Close()
		}
		if err != nil {
			return nil, exit.Refuse(fmt.Errorf("%s: %w", file, err))
		}
	}
	return files, nil
}

// Untar puts the files of an archive side by side in dir, whatever their folders.
func Untar(ctx context.Context, archive, dir string) error {
	r, err := input.Open(archive)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for members := tar.NewReader(r); ctx.Err() == nil; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = create(filepath.Join(dir, path.Base(header.Name)), members)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func create(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
