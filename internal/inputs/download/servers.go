package download

import (
	"context"
	"errors"
	"iter"
	"os"
	"sync"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/sys/remote"
	"allpairs/io/input"
)

// mostControls is how many other inputs are tried before a server counts as out of reach.
const mostControls = 5

// servers remembers the latest download that each server has given this rank.
type servers struct {
	latest sync.Map   // a success, by remote.Server
	trying sync.Mutex // so that failures at one time share one control
}

type success struct {
	file input.File
	at   time.Time
}

func (s *servers) succeeded(f input.File) {
	s.latest.Store(remote.Server(f.Path), success{f, time.Now()})
}

func (s *servers) latestFrom(f input.File) success {
	stored, _ := s.latest.Load(remote.Server(f.Path))
	latest, _ := stored.(success)
	return latest
}

// Reaches reports whether this host can download other inputs from the server of
// one that has failed, so that the file is to blame. An exit status would not
// tell, as each tool has its own. Unless a download has succeeded since the failure,
// it tries a few of the job's inputs as controls, and discards them.
func (d *Downloader) Reaches(ctx context.Context, f input.File, failure *Failure, inputs iter.Seq[input.File]) (bool, error) {
	d.servers.trying.Lock()
	defer d.servers.trying.Unlock()
	latest := d.servers.latestFrom(f)
	if latest.at.After(failure.began) {
		return true, nil
	}
	dir, err := os.MkdirTemp(d.hostDir, "control")
	if err != nil {
		return false, err
	}
	defer rank.RemoveAll(dir)
	for _, control := range controls(f, latest.file, inputs) {
		_, err := d.attempt(ctx, control, dir, "")
		if failure, failed := errors.AsType[*Failure](err); !failed {
			return err == nil, err
		} else if failure.timedOut {
			break
		}
	}
	return false, nil
}

// controls returns a few other inputs from f's server, or from any if it has no
// other. One that has worked comes first, and the rest are from all over the list.
func controls(f, worked input.File, inputs iter.Seq[input.File]) (chosen []input.File) {
	var same, others []input.File
	for other := range inputs {
		switch {
		case !other.IsRemote() || other.Remote == f.Remote:
		case remote.Server(other.Path) == remote.Server(f.Path):
			same = append(same, other)
		default:
			others = append(others, other)
		}
	}
	if same == nil {
		same = others
	}
	if worked.IsRemote() {
		chosen = append(chosen, worked)
	}
	count := min(len(same), mostControls-len(chosen))
	for i := range count {
		chosen = append(chosen, same[i*len(same)/count])
	}
	return chosen
}
