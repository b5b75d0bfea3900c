package spmd

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"allpairs/internal/engine/identity"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// A stager gives a rank local copies of files. It lasts for the whole job, so
// that a file is copied once however many passes need it.
type stager struct {
	dir     string
	limiter *stage.Limiter
	inPlace bool // one rank with no launcher has nothing to gain by copying
	keeps   bool // copies are needed after they have been prepared

	mu     sync.Mutex
	copies map[int]localCopy // by the file's number
}

type localCopy struct{ path, hash string }

func newStager(j *job) *stager {
	s := &stager{dir: j.world.Scratch, copies: map[int]localCopy{}}
	s.inPlace = !j.world.Launched && j.world.Size() == 1 && j.Scratch == "" && j.ReadLimit == 0
	s.keeps = len(j.methods) > 1 || j.methods[0].replicates() != nil || j.keepsCopies()
	if j.ReadLimit > 0 {
		neighbours := int64(len(j.world.Hosts[j.hostOf(j.world.Rank())]))
		s.limiter = stage.NewLimiter(max(1, j.ReadLimit/neighbours))
	}
	return s
}

func (s *stager) lookUp(f *identity.File) (localCopy, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.copies[f.Number]
	return c, ok
}

func (s *stager) mustCopy(f *identity.File) bool {
	_, have := s.lookUp(f)
	return !have && !s.inPlace
}

// stage reads a file from shared storage.
func (s *stager) stage(ctx context.Context, f *identity.File) (localCopy, error) {
	c, destination := localCopy{path: f.Path}, ""
	if !s.inPlace {
		destination = filepath.Join(s.dir, strconv.Itoa(f.Number), filepath.Base(f.Path))
		c.path = destination
		if err := os.MkdirAll(filepath.Dir(destination), 0o777); err != nil {
			return c, err
		}
	}
	hash, err := stage.Copy(ctx, f.Source(), destination, s.limiter)
	c.hash = hex.EncodeToString(hash[:])
	if err == nil && s.keeps {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.copies[f.Number] = c
	}
	return c, err
}

// release gives back the space of a copy that has been prepared.
func (s *stager) release(ctx context.Context, f *identity.File, c localCopy) error {
	if s.inPlace {
		return verify(ctx, f, c.hash)
	}
	if !s.keeps {
		// Whatever is left goes with the rest of scratch.
		os.Remove(c.path)
		os.Remove(filepath.Dir(c.path))
	}
	return nil
}

// verify sees that a file which was prepared in place is still the one that was hashed.
func verify(ctx context.Context, f *identity.File, hash string) error {
	var now unix.Stat_t
	if unix.Stat(f.Path, &now) == nil && now.Size == f.Size && now.Mtim.Nano() == f.ModTime && now.Ctim.Nano() == f.ChangeTime {
		return nil
	}
	if again, err := stage.Copy(ctx, f.Source(), "", nil); err == nil && hex.EncodeToString(again[:]) == hash {
		return nil
	}
	return exit.Refuse(fmt.Errorf("%s changed during the job; run the same command again once nothing is writing to it", badfiles.ShowPath(f.Path)))
}
