package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

var errInUse = errors.New("another job holds the lock")

// lock takes both kinds of lock on a file. On GPFS only an fcntl lock reaches
// other nodes, and the first release takes only an flock. It returns errInUse,
// or else an error if the file system has neither kind.
func lock(file *os.File) error {
	flock := func(how int) error { return unix.Flock(int(file.Fd()), how|unix.LOCK_NB) }
	held := func(err error) bool { return err == unix.EAGAIN || err == unix.EACCES }

	// NFS and SMB make one kind out of the other, so that our own locks conflict.
	// The flock is therefore only tried at first, and taken last if it can be.
	if held(flock(unix.LOCK_EX)) {
		return errInUse
	}
	flock(unix.LOCK_UN)
	err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if held(err) {
		return errInUse
	}
	if flockErr := flock(unix.LOCK_EX); err == nil || flockErr == nil {
		return nil
	} else if held(flockErr) {
		return errInUse
	}
	return err
}
