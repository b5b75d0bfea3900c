package stage

import (
	"fmt"
	"math"

	"golang.org/x/sys/unix"
)

// Free returns the bytes that may still be written under dir, and whether they
// would be held in memory. A file system that reports no size, as ramfs and some
// FUSE mounts do, has no known limit: bytes is then math.MaxInt64.
func Free(dir string) (bytes int64, inMemory bool, err error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, false, fmt.Errorf("free space in %s: %w", dir, err)
	}
	inMemory = stat.Type == unix.TMPFS_MAGIC || stat.Type == unix.RAMFS_MAGIC
	if stat.Blocks == 0 {
		return math.MaxInt64, inMemory, nil
	}
	return int64(stat.Bavail) * stat.Bsize, inMemory, nil
}
