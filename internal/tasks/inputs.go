package tasks

import (
	"context"
	"fmt"

	"allpairs/internal/inputs/change"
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
