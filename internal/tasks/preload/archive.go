package preload

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/rank/shell"
	"allpairs/io/input"
)

func isTar(source string) bool {
	extension := strings.ToLower(filepath.Ext(input.UnpackedName(source)))
	return slices.Contains([]string{".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"}, extension)
}

func isZip(source string) bool { return strings.EqualFold(filepath.Ext(source), ".zip") }

func (l *loader) unpackTar(source string) error {
	r, err := input.Open(source)
	if err != nil {
		return err
	}
	defer r.Close()
	for archive := tar.NewReader(io.MultiReader(r, truncated{})); l.ctx.Err() == nil; {
		h, err := archive.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return fmt.Errorf("it is not a whole tar archive: %w", err)
		}
		if h.Typeflag == tar.TypeXGlobalHeader { // a comment, as git archive writes
			continue
		}
		name, err := l.checkMember(h.Name, h.Size)
		switch {
		case err != nil:
		case h.Typeflag == tar.TypeSymlink:
			err = l.link(name, h.Linkname, l.root.Symlink)
		case h.Typeflag == tar.TypeLink:
			err = l.link(name, h.Linkname, l.root.Link)
		default:
			err = l.add(name, h.FileInfo(), func() (io.ReadCloser, error) { return io.NopCloser(archive), nil })
		}
		if err != nil {
			return err
		}
	}
	// The compression's checksum comes after the archive's end.
	if _, err := shell.Copy(l.ctx, io.Discard, r); err != nil {
		return err
	}
	return l.checkLinks()
}

// truncated is read only if a tar lacks its end marker. archive/tar would
// take one that was cut between two members for a whole one.
type truncated struct{}

func (truncated) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func (l *loader) unpackZip(source string) error {
	archive, err := zip.OpenReader(source)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, member := range archive.File {
		// Some Windows programs write their own separator.
		written := strings.ReplaceAll(member.Name, `\`, "/")
		name, err := l.checkMember(written, int64(member.UncompressedSize64))
		switch {
		case err != nil:
		case strings.HasSuffix(written, "/"):
			err = l.root.MkdirAll(name, 0o777)
		case member.Mode()&fs.ModeSymlink != 0:
			err = l.zipLink(name, member)
		default:
			err = l.add(name, member.FileInfo(), member.Open)
		}
		if err != nil {
			return err
		}
	}
	return l.checkLinks()
}

func (l *loader) zipLink(name string, member *zip.File) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	const pathMax = 4096
	target, err := io.ReadAll(io.LimitReader(r, pathMax))
	if err != nil {
		return err
	}
	return l.link(name, string(target), l.root.Symlink)
}

// checkMember returns the clean name of a member that may be unpacked.
func (l *loader) checkMember(name string, size int64) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("its member %q lies outside the folder; pack it with relative paths", name)
	}
	return path.Clean(name), l.checkSpace(size)
}

func (l *loader) link(name, target string, create func(target, name string) error) error {
	if err := l.makeWay(name); err != nil {
		return err
	}
	l.sums[name] = xxh3.HashString128(name + "\x00->" + target)
	return create(target, name)
}

// checkLinks comes last, since a later member can change where a link leads.
func (l *loader) checkLinks() error {
	return filepath.WalkDir(l.dir, func(link string, e fs.DirEntry, err error) error {
		if err != nil || e.Type() != fs.ModeSymlink {
			return err
		}
		name := strings.TrimPrefix(link, l.dir+"/")
		if _, err := l.root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("its link %q leads outside the folder, or in a loop; pack the files themselves, as with tar -h", name)
		}
		return nil
	})
}
