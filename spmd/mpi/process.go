package mpi

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file keeps an MPI library and the Go runtime from harming each other.

// saveSignalHandlers returns a function that puts the current handlers back.
// MPICH and UCX replace Go's with ones that crash on a goroutine's stack.
func saveSignalHandlers() (restore func()) {
	const maskSize = 8
	saved := new([32][4]uintptr) // the kernel's struct sigaction, by signal
	for s := uintptr(1); s < uintptr(len(saved)); s++ {
		unix.RawSyscall6(unix.SYS_RT_SIGACTION, s, 0, uintptr(unsafe.Pointer(&saved[s])), maskSize, 0, 0)
	}
	return func() {
		for s := uintptr(1); s < uintptr(len(saved)); s++ {
			unix.RawSyscall6(unix.SYS_RT_SIGACTION, s, uintptr(unsafe.Pointer(&saved[s])), 0, maskSize, 0, 0)
		}
	}
}

// setLibraryDefaults sets those of a library's variables that the user has
// not, and returns a function that unsets them.
//
// RDMA drivers remember which pages lie behind a buffer, and watch libc to
// learn when that changes. Go unmaps memory without libc, so a later message
// would go to the old pages. Those caches must be off.
func setLibraryDefaults() (restore func()) {
	var set []string
	for name, value := range map[string]string{
		"UCX_RCACHE_ENABLE":           "n",
		"UCX_IB_REG_METHODS":          "direct",
		"UCX_WARN_UNUSED_ENV_VARS":    "n", // each version knows only some of these
		"FI_MR_CACHE_MAX_COUNT":       "0",
		"OMPI_MCA_mpi_leave_pinned":   "0",
		"MV2_USE_LAZY_MEM_UNREGISTER": "0",
	} {
		if _, given := os.LookupEnv(name); !given {
			os.Setenv(name, value)
			set = append(set, name)
		}
	}
	return func() {
		for _, name := range set {
			os.Unsetenv(name)
		}
	}
}

// hideDescriptors keeps the launcher's sockets from children. One that
// outlived this rank would hide the rank's death from the launcher.
func hideDescriptors() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
}
