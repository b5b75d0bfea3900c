package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// maxName leaves room in a file name for the suffixes that programs add.
const maxName = 200

// PlainName returns a name like the given one that no shell or interpreter
// takes for syntax, and no program for an option. It keeps the extension.
func PlainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._+-", r) {
			return r
		}
		return '_'
	}, name)
	for len(name) > maxName {
		_, size := utf8.DecodeRuneInString(name)
		name = name[size:]
	}
	if strings.Trim(name, ".") == "" || name[0] == '-' {
		return "_" + name
	}
	return name
}

// Compressed reports whether a file should be unpacked for a command. The name
// decides, because formats such as BAM are gzip inside and are wanted as they are.
func Compressed(path string) bool { return input.UnpackedName(path) != filepath.Base(path) }

// Open returns a file's contents, unpacked if it is Compressed.
func Open(path string) (io.ReadCloser, error) {
	if Compressed(path) {
		return input.Open(path)
	}
	return os.Open(path)
}

// Offer puts an unpacked copy of a file in dir, under a plain name, and returns
// its path. An error that is not the file's fault has the status exit.Failed.
func Offer(ctx context.Context, path, dir string) (string, error) {
	src, err := Open(path)
	if err != nil {
		return "", exit.Refuse(err)
	}
	defer src.Close()

	offered := filepath.Join(dir, PlainName(input.UnpackedName(path)))
	dst, err := os.OpenFile(offered, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", exit.With(exit.Failed, err)
	}
	_, err = Copy(ctx, dst, src)
	err = cmp.Or(err, dst.Close())
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == offered {
		return "", exit.With(exit.Failed, err)
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return offered, exit.Refuse(err)
}

// Copy is io.Copy, but gives up soon after ctx ends.
func Copy(ctx context.Context, dst io.Writer, src io.Reader) (written int64, err error) {
	const piece = 4 << 20
	for ctx.Err() == nil {
		n, err := io.Copy(dst, io.LimitReader(src, piece))
		if written += n; err != nil || n < piece {
			return written, err
		}
	}
	return written, context.Cause(ctx)
}
