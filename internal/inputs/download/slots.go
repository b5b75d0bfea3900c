package download

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// slots limit the downloads of all the ranks on a host. Each is a file that a
// download locks, so any rank can have them all, and none need ask another.
type slots struct {
	paths []string
	turns chan struct{} // keeps a rank's own surplus of callers from polling
}

func newSlots(dir string, count int) slots {
	s := slots{turns: make(chan struct{}, count)}
	for i := range count {
		s.paths = append(s.paths, filepath.Join(dir, "slot"+strconv.Itoa(i)))
	}
	return s
}

func (s slots) take(ctx context.Context) (release func(), err error) {
	select {
	case s.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	unlock, err := lockAny(ctx, s.paths...)
	if err != nil {
		<-s.turns
		return nil, err
	}
	return func() {
		unlock()
		<-s.turns
	}, nil
}

// lockAny waits until it has locked one of some files, which it creates if need
// be. It polls, because a call that blocks on a lock cannot be cancelled.
func lockAny(ctx context.Context, paths ...string) (unlock func(), err error) {
	for {
		for _, path := range paths {
			file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
			if err != nil {
				return nil, err
			}
			if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
				return func() { file.Close() }, nil
			}
			if file.Close(); !errors.Is(err, unix.EWOULDBLOCK) {
				return nil, fmt.Errorf("downloads need a scratch folder whose files can be locked; name a local one with --scratch: %w", err)
			}
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
	}
}
