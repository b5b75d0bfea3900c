package stage

import (
	"cmp"
	"fmt"
	"math"

	"golang.org/x/sys/unix"
)

// Free returns the bytes that may still be written under dir, and whether they
// would be held in memory. Where no limit is known, bytes is math.MaxInt64.
func Free(dir string) (bytes int64, inMemory bool, err error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, false, fmt.Errorf("free space in %s: %w", dir, err)
	}
	return freeBytes(stat), stat.Type == unix.TMPFS_MAGIC || stat.Type == unix.RAMFS_MAGIC, nil
}

// freeBytes allows for file systems with no size of their own: ramfs and some FUSE
// mounts report none, and s3fs reports 16 EiB, which an int64 cannot hold.
func freeBytes(stat unix.Statfs_t) int64 {
	// Blocks are counted in Frsize. On virtiofs, Bsize is 256 times as much.
	unit := cmp.Or(stat.Frsize, stat.Bsize)
	if stat.Blocks == 0 || unit == 0 || stat.Bavail > uint64(math.MaxInt64/unit) {
		return math.MaxInt64
	}
	return int64(stat.Bavail) * unit
}
