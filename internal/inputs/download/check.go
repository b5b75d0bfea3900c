package download

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/zeebo/xxh3"

	"allpairs/internal/rank/shell"
	"allpairs/io/input"
)

// check reads what a command wrote, once: for its hash, and through any decompressor to its checksum.
func check(ctx context.Context, path string) (Copy, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Copy{}, errors.New("the command wrote no file at {out}")
	} else if err != nil {
		return Copy{}, err
	} else if !info.Mode().IsRegular() {
		return Copy{}, errors.New("the command must make {out} a file, and not a folder; with rclone, use copyto")
	}
	file, err := os.Open(path)
	if err != nil {
		return Copy{}, err
	}
	defer file.Close()

	hasher := xxh3.New()
	stored := bufio.NewReaderSize(io.TeeReader(file, hasher), 64<<10)
	contents, err := input.Decompress(stored)
	switch {
	case err != nil:
		return Copy{}, err
	case shell.Compressed(path) && info.Size() == 0:
		return Copy{}, errors.New("it is named as a compressed file, but the reply was empty")
	case shell.Compressed(path) && contents == io.Reader(stored):
		return Copy{}, errors.New("it is named as a compressed file, but the reply was not one; it may be an error page")
	}
	// A decompressor may stop short of the end of the file.
	if _, err := shell.Copy(ctx, io.Discard, io.MultiReader(contents, stored)); err != nil {
		return Copy{}, err
	}
	sum := hasher.Sum128().Bytes()
	return Copy{Hash: hex.EncodeToString(sum[:]), Size: info.Size()}, nil
}

// isSystemError reports whether check could not read the file, which says nothing about the download.
func isSystemError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}
