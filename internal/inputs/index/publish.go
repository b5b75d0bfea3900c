package index

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"allpairs/internal/sys/outfile"
)

// Mark makes a folder an unfinished index, unless it is an index already.
func Mark(dir string) error {
	if Is(dir) {
		return nil
	}
	return (&Index{}).writeContents(dir)
}

// Publish makes x the index in dir, where its vectors are already, and removes all
// other vectors. The caller must hold the folder's lock. It returns the bytes of the packs.
func (x *Index) Publish(ctx context.Context, dir string) (bytes int64, err error) {
	if err := x.repack(ctx, dir); err != nil {
		return 0, err
	}
	if err := x.writeContents(dir); err != nil {
		return 0, err
	}
	used := x.bytesByPack()
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); used[entry.Name()] > 0 && err == nil {
			bytes += info.Size()
		} else if used[entry.Name()] == 0 && packFile.MatchString(entry.Name()) {
			os.Remove(filepath.Join(dir, entry.Name())) // if it stays, the next job tries again
		}
	}
	return bytes, err
}

// packFile matches only the names that NewWriter makes, and so no file of the user's.
var packFile = regexp.MustCompile(`^[a-z2-7]{16}\.(vectors|contents)$`)

func (x *Index) writeContents(dir string) error {
	text := appendLine(nil, heading{version, x.Settings, len(x.Genomes)})
	for _, g := range x.Genomes {
		text = appendLine(text, g)
	}
	return outfile.WriteBytes(filepath.Join(dir, contentsName), text)
}

func (x *Index) bytesByPack() map[string]int64 {
	bytes := map[string]int64{}
	for i := range x.Genomes {
		bytes[x.Genomes[i].Vector.Pack] += x.Genomes[i].Vector.Bytes
	}
	return bytes
}

// repack keeps an index to a few files, and to twice its vectors' size, however often it is updated.
func (x *Index) repack(ctx context.Context, dir string) error {
	leaving, err := x.packsToEmpty(dir)
	if err != nil || leaving == nil {
		return err
	}
	w, err := NewWriter(dir, x.Settings)
	if err != nil {
		return err
	}
	var r Reader
	defer r.Close()
	for i := 0; i < len(x.Genomes) && err == nil; i++ {
		if g := x.Genomes[i]; slices.Contains(leaving, g.Vector.Pack) {
			x.Genomes[i].Vector, err = w.Add(g, func(to io.Writer) error { return r.Copy(ctx, to, dir, g.Vector) })
		}
	}
	return cmp.Or(err, w.Close())
}

// packsToEmpty returns those that are mostly unused and, if there are many, the small ones.
func (x *Index) packsToEmpty(dir string) (leaving []string, err error) {
	const smallPack, mostSmallPacks = 32 << 20, 8
	var small []string
	for pack, used := range x.bytesByPack() {
		switch info, err := os.Stat(filepath.Join(dir, pack)); {
		case err != nil:
			return nil, err
		case 2*used < info.Size():
			leaving = append(leaving, pack)
		case used < smallPack:
			small = append(small, pack)
		}
	}
	if len(small) > mostSmallPacks {
		leaving = append(leaving, small...)
	}
	return leaving, nil
}
