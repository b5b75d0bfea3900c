package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// A family is a set of MPI libraries that share a binary interface.
type family string

const (
	openMPI family = "Open MPI"
	mpich   family = "MPICH" // also Intel MPI, MVAPICH and Cray's
)

func (f family) fileNames() []string {
	if f == openMPI {
		return []string{"libmpi.so.40"}
	}
	return []string{"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"}
}

// An abi holds what a C program would take from mpi.h.
type abi struct {
	family                        family
	world, byteType, errorsReturn uintptr
	anySource                     int
	handleSize                    int // in bytes
	sourceField                   int // which int of an MPI_Status is MPI_SOURCE; the next is MPI_TAG
}

// A library is a loaded libmpi.
type library struct {
	abi
	path      string
	version   string
	functions map[string]uintptr
}

// findLibrary loads the named library, or else the first that suits the launcher.
func findLibrary(l Launch, path string) (*library, error) {
	if path != "" {
		return load(path, purego.RTLD_GLOBAL)
	}
	if len(l.families) == 0 {
		return nil, fmt.Errorf("srun started %d tasks with no MPI plugin, so they cannot work together", l.size)
	}
	var names []string
	for _, f := range l.families {
		names = append(names, f.fileNames()...)
		// Open MPI's plug-ins look for its symbols in the global scope.
		if lib, err := f.search(purego.RTLD_GLOBAL); lib != nil || err != nil {
			return lib, err
		}
	}
	host, _ := os.Hostname()
	return nil, fmt.Errorf("%s started this job, but %s has no %s", l.Name, host, strings.Join(names, " or "))
}

// search loads a family's library from the usual places. It returns nil and no
// error if there is none.
func (f family) search(scope int) (*library, error) {
	for _, path := range append(besideLauncher(f), f.fileNames()...) {
		lib, err := load(path, scope)
		// Any other error is about a library that is there, and worth knowing.
		if err == nil || !strings.Contains(err.Error(), path+": cannot open shared object file") {
			return lib, err
		}
	}
	return nil, nil
}

// Installed describes the libraries that a launched job would choose from, or
// just the one at path if that is given. It does not start MPI.
func Installed(path string) (libraries []string, err error) {
	defer saveSignalHandlers()()
	note := func(lib *library, failure error) {
		if err = errors.Join(err, failure); lib != nil {
			libraries = append(libraries, fmt.Sprintf("%s (%s)", lib.version, lib.path))
		}
	}
	if path != "" {
		note(load(path, purego.RTLD_LOCAL))
	} else {
		note(openMPI.search(purego.RTLD_LOCAL))
		note(mpich.search(purego.RTLD_LOCAL))
	}
	return libraries, err
}

// besideLauncher lists where the library of the mpirun on PATH would be. Conda
// and Spack put it there, and do not tell the dynamic loader.
func besideLauncher(f family) []string {
	mpirun, err := exec.LookPath("mpirun")
	if err != nil {
		return nil
	}
	var paths []string
	for _, dir := range []string{"lib", "lib64", "lib/release"} {
		for _, name := range f.fileNames() {
			paths = append(paths, filepath.Join(mpirun, "../..", dir, name))
		}
	}
	return paths
}

func load(path string, scope int) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|scope)
	if err != nil {
		return nil, fmt.Errorf("cannot load the MPI library: %w", err)
	}
	symbol := func(name string) uintptr {
		address, _ := purego.Dlsym(handle, name)
		return address
	}
	lib := &library{path: path, functions: map[string]uintptr{}}
	switch {
	case strings.HasPrefix(filepath.Base(path), "libmpi_abi."): // it may have its family's symbols, but has other handles
		return nil, fmt.Errorf("%s has the standard interface of MPI 5, which allpairs cannot use; name the libmpi.so beside it", path)
	case symbol("ompi_mpi_comm_world") != 0:
		lib.abi = abi{openMPI, symbol("ompi_mpi_comm_world"), symbol("ompi_mpi_byte"), symbol("ompi_mpi_errors_return"), -1, 8, 0}
	case symbol("MPIR_Dup_fn") != 0: // MPICH's mpi.h names it, so every relative exports it
		lib.abi = abi{mpich, 0x44000000, 0x4c00010d, 0x54000001, -2, 4, 2}
	default:
		return nil, fmt.Errorf("%s is not a library of Open MPI or of the MPICH family", path)
	}
	for name := range strings.FieldsSeq(`Get_library_version Error_string Initialized Init_thread Finalize Abort
		Comm_set_errhandler Comm_rank Comm_size Test Ibarrier Iallgather Ibcast Igatherv Ialltoallw
		Type_create_hindexed Type_commit Type_free Issend Iprobe Get_count Irecv`) {
		if lib.functions[name] = symbol("MPI_" + name); lib.functions[name] == 0 {
			return nil, fmt.Errorf("%s lacks MPI_%s: it is older than MPI 3", path, name)
		}
	}
	return lib, lib.readVersion()
}

// longestText is the most that either family writes to a string buffer.
const longestText = 8192

func (l *library) readVersion() error {
	text, length := make([]byte, longestText), new(int32)
	err := l.call("Get_library_version", uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(length)))
	line, _, _ := strings.Cut(unix.ByteSliceToString(text), "\n")
	line, _, _ = strings.Cut(line, ",")
	l.version = strings.Join(strings.Fields(strings.Replace(line, "Version:", "", 1)), " ")
	return err
}

// checkBefore catches the mismatches that would end the process inside
// MPI_Init, where there is no chance to give the remedy.
func (l *library) checkBefore(launch Launch) error {
	launcher, _, _ := strings.Cut(os.Getenv("OMPI_VERSION"), ".") // set from version 5 on
	switch {
	case launch.only && launch.families[0] != l.family:
		return fmt.Errorf("%s started this job, but %s is %s", launch.Name, l.path, l.version)
	case launcher != "" && strings.HasPrefix(l.version, "Open MPI v4."):
		return fmt.Errorf("the mpirun of Open MPI %s started this job, but %s is %s", launcher, l.path, l.version)
	}
	return nil
}

// call calls MPI_name. An argument that points to Go memory must be converted
// to uintptr in the call itself, or else be pinned.
//
//go:uintptrescapes
func (l *library) call(name string, args ...uintptr) error {
	code, _, _ := purego.SyscallN(l.functions[name], args...)
	if int32(code) == 0 {
		return nil
	}
	text, length := make([]byte, longestText), new(int32)
	purego.SyscallN(l.functions["Error_string"], code, uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(length)))
	return errors.New("MPI_" + name + ": " + unix.ByteSliceToString(text))
}
