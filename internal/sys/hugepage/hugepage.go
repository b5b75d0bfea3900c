// Package hugepage makes large buffers that are cheap to touch for the first time,
// and to read at random. Otherwise page faults are a good part of a short job.
package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const huge = 2 << 20

// Make returns n zeros, in huge pages as far as the system gives them.
func Make[T any](n int64) []T {
	s := make([]T, n)
	if size := n * int64(unsafe.Sizeof(*new(T))); size >= huge {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		unix.Madvise(bytes, unix.MADV_HUGEPAGE) // only a hint
	}
	return s
}

// Grow is slices.Grow, with a quarter more room than is asked for.
func Grow[T any](s []T, n int) []T {
	if size := len(s) + n; size > cap(s) {
		return append(Make[T](int64(size + size/4))[:0], s...)
	}
	return s
}
