package index

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"
)

const packExtension, packContentsExtension = ".vectors", ".contents"

// A Writer makes a new pack. Each vector outlasts a kill as soon as Add returns.
type Writer struct {
	name           string
	pack, contents *os.File
	size           int64
}

// NewWriter starts a pack for vectors of the given settings.
func NewWriter(dir string, s Settings) (w *Writer, err error) {
	create := func(name string) (*os.File, error) {
		return os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	// No name is used twice, so a reader with an old table of contents never finds other vectors under it.
	stem := strings.ToLower(rand.Text()[:16])
	w = &Writer{name: stem + packExtension}
	if w.pack, err = create(w.name); err == nil {
		w.contents, err = create(stem + packContentsExtension)
	}
	if err == nil {
		_, err = w.contents.Write(appendLine(nil, heading{Version: version, Settings: s}))
	}
	if err != nil {
		w.Close()
		return nil, cannotWrite(err)
	}
	return w, nil
}

// Add stores what write writes as a genome's vector, and returns where it is. After an
// error the writer can only be closed.
func (w *Writer) Add(g Genome, write func(io.Writer) error) (Location, error) {
	hash := xxh3.New()
	if err := write(io.MultiWriter(hash, (*packWriter)(w))); err != nil {
		return Location{}, err
	}
	end, err := w.pack.Seek(0, io.SeekCurrent)
	if err == nil {
		g.Vector, w.size = Location{Pack: w.name, Offset: w.size, Bytes: end - w.size, Checksum: checksum(hash)}, end
		_, err = w.contents.Write(appendLine(nil, g))
	}
	return g.Vector, cannotWrite(err)
}

type packWriter Writer

func (w *packWriter) Write(b []byte) (int, error) {
	n, err := w.pack.Write(b)
	return n, cannotWrite(err)
}

// Close puts the pack on disk. A network file system may report only now that it is full.
func (w *Writer) Close() error {
	return cannotWrite(cmp.Or(w.pack.Sync(), w.pack.Close(), w.contents.Sync(), w.contents.Close()))
}

func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the index: %w; once that is fixed, run the same command again to resume", err)
}

// Unfinished returns the tables of contents of the packs whose jobs were stopped.
// Some of their vectors may never have reached the disk.
func Unfinished(dir string) (packs []*Index, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != packContentsExtension {
			continue
		}
		c, err := openContents(filepath.Join(dir, entry.Name()))
		if errors.Is(err, errNoHeading) { // its rank was killed as it began
			continue
		} else if err != nil {
			return nil, err
		}
		genomes, _, err := c.genomes()
		if c.Close(); err != nil {
			return nil, err
		}
		packs = append(packs, &Index{c.Settings, genomes})
	}
	return packs, nil
}
