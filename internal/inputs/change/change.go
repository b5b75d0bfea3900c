// Package change tells whether an input is still the file that saved results
// were made from. Both run and map go by it.
//
// A file with the same Stamp is unchanged, and one of another size is changed.
// Any other may have been only touched, copied or moved, and its hash decides.
package change

import (
	"context"
	"encoding/hex"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/inputs/mounts"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A Stamp is what the file system says of a file without its being read.
type Stamp struct {
	Path                      string
	Size, ModTime, ChangeTime int64

	// Files written within one tick of the clock have the same times, so only the
	// inode shows that a switched link leads to another. It may also differ because
	// the host or mount does, and is 0 in what the first release saved.
	Inode uint64
}

// StampOf returns the stamp of a file as it was listed.
func StampOf(f input.File) Stamp {
	// Stamps are saved as JSON, which replaces bytes that are not UTF-8.
	return Stamp{string([]rune(f.Path)), f.Size, f.ModTime, f.ChangeTime, f.Inode}
}

// ToSave returns the stamp to store with results. Some file systems keep times
// only to the second or two, so a file that had just been written when it was
// listed could change again unseen. Its saved stamp then matches no file.
func (s Stamp) ToSave(listed time.Time) Stamp {
	if changed := time.Unix(0, s.ChangeTime); changed.Nanosecond() == 0 && listed.Sub(changed) < 3*time.Second {
		s.ChangeTime = 0
	}
	return s
}

// NeedsHash reports whether only a hash can tell if a file has changed since s was saved.
func (s Stamp) NeedsHash(now Stamp) bool { return s != now && s.Size == now.Size }

// A Hasher reads a file and returns its hash, as Hash does.
type Hasher = func(context.Context, input.File) (string, error)

// Hash reads a file, no faster than l allows, and returns its hash as results
// store it. It copies the file too, unless copyTo is empty.
func Hash(ctx context.Context, f input.File, copyTo string, l *stage.Limiter) (string, error) {
	hash, err := stage.Copy(ctx, f, copyTo, l)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(hash[:]), nil
}

// A Hashed file has a hash, or else the reason why no host can read it.
type Hashed struct {
	Hash    string
	Failure *mounts.Failure
}

// HashAll has the ranks hash rank 0's files between them. It is collective, and
// returns the outcomes on rank 0, in the order of the files.
func HashAll(ctx context.Context, rt *rank.Runtime, phase record.Phase, files []input.File, hash Hasher) ([]Hashed, error) {
	files, err := rank.Broadcast(rt, record.Plan, files)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	hashed, err := rank.Spread(ctx, rt, phase, files, func(ctx context.Context, f input.File) (Hashed, error) {
		sum, err := hash(ctx, f)
		failure, err := mounts.Classify(rt, f.Path, err)
		return Hashed{sum, failure}, err
	})
	if err != nil {
		return nil, err
	}
	var failures []mounts.Failure
	for _, h := range hashed {
		if h.Failure != nil {
			failures = append(failures, *h.Failure)
		}
	}
	return hashed, mounts.Check(ctx, rt, failures)
}

// AsListed reports whether a path still leads to the file that was listed, untouched.
// If it does not when the file is read, the listed stamp must not be saved with the hash.
func AsListed(f input.File) bool {
	var now unix.Stat_t
	return unix.Stat(f.Path, &now) == nil && now.Size == f.Size && now.Mtim.Nano() == f.ModTime && now.Ctim.Nano() == f.ChangeTime && now.Ino == f.Inode
}

// Since reports whether a file has changed since it was listed and gave a hash.
func Since(ctx context.Context, f input.File, hash string) bool {
	if AsListed(f) {
		return false
	}
	again, err := Hash(ctx, f, "", nil)
	return err != nil || again != hash
}
