package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// findUnchanged reports, for each of rank 0's tasks, whether it was completed
// on the input as it is now. It is collective: the ranks share the hashing by
// which a file that was only touched, copied or moved keeps its outputs.
func findUnchanged(ctx context.Context, rt *rank.Runtime, tasks []task) (unchanged []bool, bytesRead int64, err error) {
	unchanged = make([]bool, len(tasks))
	var toHash []input.File
	var taskOf []int // by position in toHash
	for i, t := range tasks {
		if t.Done == nil {
			continue
		}
		if t.file.IsRemote() { // only downloading it again would show a change
			unchanged[i] = t.Done.Remote == t.file.Remote.Identity
			continue
		}
		saved, now := change.Stamp(t.Done.savedStamp), change.StampOf(t.file)
		if unchanged[i] = saved == now; saved.NeedsHash(now) {
			toHash, taskOf = append(toHash, t.file), append(taskOf, i)
		}
	}
	hashed, err := change.HashAll(ctx, rt, record.Plan, toHash, func(ctx context.Context, f input.File) (string, error) {
		bytesRead += f.Size
		return change.Hash(ctx, f, "", nil)
	})
	if err != nil {
		return nil, 0, err
	}
	for i, h := range hashed {
		if h.Failure != nil {
			return nil, 0, exit.Refuse(fmt.Errorf("%q: %s", toHash[i].Path, h.Failure.Cause))
		}
		unchanged[taskOf[i]] = h.Hash == tasks[taskOf[i]].Done.Hash
	}
	return unchanged, bytesRead, nil
}

// findSignedAgain adds to unchanged the downloads that have a new identity at
// their old address, as after signing again or gaining a label, and the same
// contents. It is collective, and has to download each of them to tell.
func findSignedAgain(ctx context.Context, rt *rank.Runtime, downloads *download.Downloader, tasks []task, unchanged []bool) (bytesRead int64, err error) {
	if downloads == nil {
		return 0, nil
	}
	var toFetch []input.File
	var taskOf []int // by position in toFetch
	for i, t := range tasks {
		if t.Done != nil && !unchanged[i] && t.file.IsRemote() && t.Done.Path == t.file.Path {
			toFetch, taskOf = append(toFetch, t.file), append(taskOf, i)
		}
	}
	if toFetch, err = rank.Broadcast(rt, record.Plan, toFetch); err != nil || len(toFetch) == 0 {
		return 0, err
	}
	hashes, err := rank.Spread(ctx, rt, record.Stage, toFetch, func(ctx context.Context, f input.File) (string, error) {
		dir, err := os.MkdirTemp(rt.Scratch, "check")
		if err != nil {
			return "", err
		}
		defer rank.RemoveAll(dir)
		c, err := downloads.Fetch(ctx, f, dir, "")
		if _, failed := errors.AsType[*download.Failure](err); failed {
			return "", fmt.Errorf("%s: %w\nIts URL has changed since its task was done, so it is needed to see whether the outputs still hold. "+
				"Nothing was removed. Fix the URL or leave it out of the list, and run again", badfiles.ShowPath(f.Path), err)
		}
		bytesRead += c.Size
		return c.Hash, err
	})
	if err != nil {
		return 0, err
	}
	for i, hash := range hashes {
		unchanged[taskOf[i]] = hash == tasks[taskOf[i]].Done.Hash
	}
	return bytesRead, nil
}
