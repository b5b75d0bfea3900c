package stage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"allpairs/io/input"
)

// listed writes a file of random bytes and finds it.
func listed(t *testing.T, size int) (input.File, []byte) {
	t.Helper()
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{1}).Read(data)
	path := filepath.Join(t.TempDir(), "a.faa")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	listing, err := input.Find(input.Request{Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	return listing.Files[0], data
}

func isSourceError(err error) bool {
	_, ok := errors.AsType[*SourceError](err)
	return ok
}

func TestCopyAndHash(t *testing.T) {
	for _, size := range []int{0, 1, readSize, 2*readSize + 7} {
		f, data := listed(t, size)
		dst := filepath.Join(t.TempDir(), "copy")
		for _, to := range []string{"", dst} {
			if hash, err := Copy(t.Context(), f, to, nil); err != nil || hash != xxh3.Hash128(data).Bytes() {
				t.Errorf("%d bytes to %q: hash %x, %v", size, to, hash, err)
			}
		}
		if got, err := os.ReadFile(dst); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes: the copy differs: %v", size, err)
		}
	}
}

func TestAChangedSourceLeavesNoCopy(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"removed":   os.Remove,
		"shortened": func(path string) error { return os.Truncate(path, 5) },
		"longer":    func(path string) error { return os.Truncate(path, 500) },
		"rewritten": func(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)) },
		"a pipe":    func(path string) error { return errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o666)) },
	} {
		f, _ := listed(t, 100)
		if err := change(f.Path); err != nil {
			t.Fatal(err)
		}
		dst := filepath.Join(t.TempDir(), "copy")
		if _, err := Copy(t.Context(), f, dst, nil); !isSourceError(err) {
			t.Errorf("%s: got %v", name, err)
		}
		if _, err := os.Stat(dst); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the copy is left: %v", name, err)
		}
	}
}

// A meddled source has something done to its file after the first read.
type meddled struct {
	*os.File
	meddle func()
}

func (m meddled) ReadAt(p []byte, offset int64) (int, error) {
	defer m.meddle()
	return m.File.ReadAt(p, offset)
}

func TestAWriterThatRestoresTheTimesIsSeen(t *testing.T) {
	for _, overwrite := range []bool{true, false} {
		f, data := listed(t, 2*readSize)
		file, err := os.Open(f.Path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		meddle := sync.OnceFunc(func() {
			if overwrite {
				os.WriteFile(f.Path, make([]byte, len(data)), 0o666)
			}
			// The file system's clock is coarse.
			for now := (syscall.Timespec{}); now.Nano() <= f.ChangeTime; now, _ = changeTime(t.Context(), file, f) {
				os.Chtimes(f.Path, time.Time{}, time.Unix(0, f.ModTime))
			}
		})
		hash, err := transfer(t.Context(), io.Discard, meddled{file, meddle}, f, nil)
		if overwrite && !errors.Is(err, errChanged) || !overwrite && (err != nil || hash != xxh3.Hash128(data).Bytes()) {
			t.Errorf("overwritten %v: got %x, %v", overwrite, hash, err)
		}
	}
}

// A flaky source fails its first reads.
type flaky struct {
	*os.File
	failures int
	errno    syscall.Errno
}

func (f *flaky) ReadAt(p []byte, offset int64) (int, error) {
	if f.failures--; f.failures >= 0 {
		return 0, &fs.PathError{Op: "read", Path: f.Name(), Err: f.errno}
	}
	return f.File.ReadAt(p, offset)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWhoIsBlamed(t *testing.T) {
	f, data := listed(t, 100)
	file, err := os.Open(f.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	synctest.Test(t, func(t *testing.T) {
		if hash, err := transfer(t.Context(), io.Discard, &flaky{file, retries, syscall.EIO}, f, nil); err != nil || hash != xxh3.Hash128(data).Bytes() {
			t.Errorf("a passing fault: %v", err)
		}
		if _, err := transfer(t.Context(), io.Discard, &flaky{file, retries + 1, syscall.EIO}, f, nil); !isSourceError(err) {
			t.Errorf("a lasting fault: %v", err)
		}
		if _, err := transfer(t.Context(), io.Discard, &flaky{file, 1, syscall.ENOMEM}, f, nil); err == nil || isSourceError(err) {
			t.Errorf("no memory: %v", err)
		}
		if _, err := transfer(t.Context(), fullDisk{}, file, f, nil); !errors.Is(err, syscall.ENOSPC) || isSourceError(err) {
			t.Errorf("a full disk: %v", err)
		}
	})
}

func TestCopiesShareALimiter(t *testing.T) {
	f, _ := listed(t, 2500)
	synctest.Test(t, func(t *testing.T) {
		limiter := NewLimiter(1000)
		time.Sleep(time.Hour) // which earns nothing
		start := time.Now()
		var copies sync.WaitGroup
		for range 4 {
			copies.Go(func() {
				if _, err := Copy(t.Context(), f, "", limiter); err != nil {
					t.Error(err)
				}
			})
		}
		copies.Wait()
		if took := time.Since(start); took != 10*time.Second {
			t.Errorf("10,000 bytes at 1,000 a second took %v", took)
		}
	})
}

func TestASlowCopyStopsWhenCancelled(t *testing.T) {
	f, _ := listed(t, 2500)
	synctest.Test(t, func(t *testing.T) {
		stopped := errors.New("stopped")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 1500*time.Millisecond, stopped)
		defer cancel()
		start := time.Now()
		if _, err := Copy(ctx, f, "", NewLimiter(1)); err != stopped || time.Since(start) != 1500*time.Millisecond {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestFree(t *testing.T) {
	if free, inMemory, err := Free("/dev/shm"); err != nil || free <= 0 || !inMemory {
		t.Errorf("/dev/shm: %d, %v, %v", free, inMemory, err)
	}
	if free, inMemory, err := Free("/proc"); err != nil || free != math.MaxInt64 || inMemory {
		t.Errorf("/proc, which reports no size: %d, %v, %v", free, inMemory, err)
	}
	if _, _, err := Free(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder: %v", err)
	}
}

func TestFreeSpaceAsFileSystemsReportIt(t *testing.T) {
	for name, c := range map[string]struct {
		stat unix.Statfs_t
		want int64
	}{
		"full":     {unix.Statfs_t{Blocks: 10, Bsize: 4096, Frsize: 4096}, 0},
		"virtiofs": {unix.Statfs_t{Blocks: 10, Bavail: 2, Bsize: 1 << 20, Frsize: 4096}, 8192},
		"s3fs":     {unix.Statfs_t{Blocks: 1<<40 - 1, Bavail: 1<<40 - 1, Bsize: 1 << 24, Frsize: 1 << 24}, math.MaxInt64},
	} {
		if got := freeBytes(c.stat); got != c.want {
			t.Errorf("%s has %d bytes free, want %d", name, got, c.want)
		}
	}
}
