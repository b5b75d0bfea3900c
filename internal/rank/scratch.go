package rank

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
	"allpairs/slurm"
)

// A scratch is one rank's folder. The rank holds a lock on it for as long as
// it lives, so a folder that can be locked is what a killed job left behind.
type scratch struct {
	path    string
	lock    *os.File
	removal sync.Once
}

// newScratch makes a folder in the chosen one, or else in the first of the
// site's usual places that allows it, with disks before memory.
func (p *process) newScratch(kernel string) (string, error) {
	places := disksFirst(slurm.ScratchFolders())
	if p.Scratch != "" {
		places = []string{p.Scratch}
		if err := os.MkdirAll(p.Scratch, 0o777); err != nil {
			return "", noScratch(err)
		}
	}
	var errs []error
	for _, place := range places {
		s, err := makeScratch(place, kernel)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		p.mu.Lock()
		p.scratch = append(p.scratch, s)
		p.mu.Unlock()
		return s.path, nil
	}
	return "", noScratch(errors.Join(errs...))
}

// disksFirst puts local disks ahead of a place that is held in memory, unless they
// have less room than it has.
func disksFirst(places []string) []string {
	first := slices.IndexFunc(places, func(place string) bool { return unix.Access(place, unix.W_OK) == nil })
	room, inMemory, _ := stage.Free(places[max(first, 0)])
	if !inMemory {
		return places
	}
	room = min(room, MachineMemory())
	disks := slices.DeleteFunc(slices.Clone(places), func(place string) bool {
		free, inMemory, _ := stage.Free(place)
		return inMemory || !OnLocalDisk(place) || free < room
	})
	return append(disks, places...)
}

func noScratch(cause error) error {
	host, _ := os.Hostname()
	return exit.Refuse(fmt.Errorf("no scratch space on %s: %w; name a writable local folder with --scratch", host, cause))
}

func makeScratch(place, kernel string) (*scratch, error) {
	place, err := filepath.Abs(place)
	if err != nil {
		return nil, err
	}
	sweep(place, kernel)
	path, err := os.MkdirTemp(place, "allpairs-"+hostID()+"-"+kernel+"-*.new")
	if err != nil {
		return nil, err
	}
	s := &scratch{path: path}
	// Only a locked folder gets the name that sweep looks for.
	if s.lock, err = lockFolder(path); err == nil {
		if name := strings.TrimSuffix(path, ".new") + ".scratch"; os.Rename(path, name) == nil {
			s.path = name
		}
	}
	return s, nil
}

func lockFolder(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

var scratchName = regexp.MustCompile(`^allpairs-([0-9a-f]{12})-([0-9a-f]{12})-[0-9]+\.scratch$`)

// sweep removes the scratch of this user's dead jobs. Locks may not reach other
// machines, not even the one that serves the disk to them. So it keeps to what
// this kernel made, and on a local disk what this host made before it restarted.
func sweep(place, kernel string) {
	entries, _ := os.ReadDir(place)
	for _, entry := range entries {
		name := scratchName.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		}
		if ours := name[2] == kernel || name[1] == hostID() && OnLocalDisk(place); !ours {
			continue
		}
		path := filepath.Join(place, entry.Name())
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) != nil || int(stat.Uid) != os.Geteuid() {
			continue
		}
		if lock, err := lockFolder(path); err == nil {
			(&scratch{path: path, lock: lock}).remove()
		}
	}
}

// OnLocalDisk says whether a folder is known to belong to this machine alone.
func OnLocalDisk(dir string) bool {
	const zfsMagic = 0x2fc12fc1
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	switch stat.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		zfsMagic, unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

func (p *process) removeScratch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.scratch {
		s.remove()
	}
}

// remove does its best: what it cannot remove is left to a later sweep.
func (s *scratch) remove() {
	s.removal.Do(func() {
		defer s.lock.Close()
		RemoveAll(s.path)
	})
}

// RemoveAll removes a folder, even if an archive or a user's command has left
// folders without write permission in it.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
