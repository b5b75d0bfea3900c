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

// libraryDefaults are the variables that are set for MPI_Init, unless the user has set them.
var libraryDefaults = map[string]string{
	// RDMA drivers remember which pages lie behind a buffer, and watch libc to
	// learn when that changes. Go unmaps memory without libc, so a later message
	// would go to the old pages, and fail its checksum. Those caches must be off.
	"UCX_RCACHE_ENABLE":           "n",
	"UCX_KNEM_RCACHE":             "n",
	"UCX_IB_REG_METHODS":          "direct",
	"UCX_WARN_UNUSED_ENV_VARS":    "n", // each version knows only some of these
	"FI_MR_CACHE_MAX_COUNT":       "0",
	"FI_EFA_MR_CACHE_ENABLE":      "0",
	"FI_OPX_TID_DISABLE":          "1",
	"OMPI_MCA_mpi_leave_pinned":   "0",
	"MV2_USE_LAZY_MEM_UNREGISTER": "0",

	// MVAPICH would bind the whole process to one core. Version 3 has the second name.
	"MV2_ENABLE_AFFINITY": "0",
	"MVP_ENABLE_AFFINITY": "0",
}

// setLibraryVariables sets the environment for MPI_Init, and returns a function
// that puts it back, for the sake of the user's commands.
func setLibraryVariables() (restore func()) {
	var undo []func() error
	for name, value := range libraryDefaults {
		if _, given := os.LookupEnv(name); !given {
			os.Setenv(name, value)
			undo = append(undo, func() error { return os.Unsetenv(name) })
		}
	}
	// Sites set this for all jobs. Cray's MPI then aborts any program that is not linked with its GPU library.
	const gpu = "MPICH_GPU_SUPPORT_ENABLED"
	if value, given := os.LookupEnv(gpu); given {
		os.Setenv(gpu, "0")
		undo = append(undo, func() error { return os.Setenv(gpu, value) })
	}
	return func() {
		for _, f := range undo {
			f()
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
