// Package hugepage makes large buffers that are cheap to touch for the first time.
// Otherwise page faults are a good part of a job of a few genomes.
package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const huge = 2 << 20

// Make returns n zeros, in huge pages as far as the system gives them.
func Make[T byte | uint32 | uint64](n int64) []T {
	s := make([]T, n)
	if size := n * int64(unsafe.Sizeof(T(0))); size >= huge {
		unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size), unix.MADV_HUGEPAGE) // only a hint
	}
	return s
}
