package comm

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
)

// Local is a rank that lives in this process.
type Local struct {
	*group
	rank int
}

// InProcess returns the ranks of a job that needs no MPI.
func InProcess(size int) []*Local {
	g := &group{next: newCollective(size), inboxes: make([][]Parcel, size), aborted: make(chan struct{})}
	ranks := make([]*Local, size)
	for rank := range ranks {
		ranks[rank] = &Local{g, rank}
	}
	return ranks
}

type group struct {
	mu      sync.Mutex
	next    *collective
	inboxes [][]Parcel
	failure error         // set before aborted is closed
	aborted chan struct{} // closed by Abort
}

// A collective is one collective call, on all ranks.
type collective struct {
	entries []entry // by rank
	arrived int
	full    chan struct{}
}

func newCollective(size int) *collective {
	return &collective{entries: make([]entry, size), full: make(chan struct{})}
}

// An entry is the arguments with which one rank enters a collective.
type entry struct {
	call    string
	root    int
	data    []byte
	parcels []Parcel
}

// enter waits for all ranks, and returns their entries.
func (l *Local) enter(mine entry) ([]entry, error) {
	l.mu.Lock()
	if l.failure != nil {
		defer l.mu.Unlock()
		return nil, l.failure
	}
	m := l.next
	m.entries[l.rank] = mine
	if m.arrived++; m.arrived == len(m.entries) {
		l.next = newCollective(len(m.entries))
		close(m.full)
	}
	l.mu.Unlock()

	select {
	case <-m.full:
	case <-l.aborted:
		return nil, l.failure
	}
	if slices.ContainsFunc(m.entries, func(o entry) bool { return o.call != mine.call || o.root != mine.root }) {
		return nil, ErrOutOfStep
	}
	return m.entries, nil
}

func (l *Local) Rank() int { return l.rank }
func (l *Local) Size() int { return len(l.inboxes) }

// Barrier waits until every rank has called it.
func (l *Local) Barrier() error {
	_, err := l.enter(entry{call: "Barrier"})
	return err
}

func (l *Local) Bcast(root int, b []byte) ([]byte, error) {
	entries, err := l.enter(entry{call: "Bcast", root: root, data: b})
	if err != nil {
		return nil, err
	}
	return entries[root].data, nil
}

func (l *Local) Gather(root int, b []byte) ([][]byte, error) {
	entries, err := l.enter(entry{call: "Gather", root: root, data: bytes.Clone(b)})
	if err != nil || l.rank != root {
		return nil, err
	}
	parts := make([][]byte, len(entries))
	for rank, o := range entries {
		parts[rank] = o.data
	}
	return parts, nil
}

func (l *Local) Alltoall(send, recv []Parcel) error {
	entries, err := l.enter(entry{call: "Alltoall", parcels: send})
	if err != nil {
		return err
	}
	mismatch := l.take(entries, recv)
	// The senders' buffers must last until every rank has copied from them.
	if _, err := l.enter(entry{call: "Alltoall's end"}); err != nil {
		return err
	}
	return mismatch
}

// take copies the parcels that are meant for this rank into recv.
func (l *Local) take(entries []entry, recv []Parcel) error {
	room := make([][][]byte, len(entries))
	for _, p := range recv {
		room[p.Peer] = append(room[p.Peer], p.Data)
	}
	for peer, o := range entries {
		var sent [][]byte
		for _, p := range o.parcels {
			if p.Peer == l.rank {
				sent = append(sent, p.Data)
			}
		}
		if !slices.EqualFunc(sent, room[peer], func(a, b []byte) bool { return len(a) == len(b) }) {
			return fmt.Errorf("rank %d expected other parcels than rank %d sent", l.rank, peer)
		}
		for i, data := range sent {
			copy(room[peer][i], data)
		}
	}
	return nil
}

func (l *Local) Send(to int, b []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inboxes[to] = append(l.inboxes[to], Parcel{l.rank, bytes.Clone(b)})
	return l.failure
}

func (l *Local) Poll() (Parcel, bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	inbox := l.inboxes[l.rank]
	if len(inbox) == 0 || l.failure != nil {
		return Parcel{}, false, l.failure
	}
	l.inboxes[l.rank] = inbox[1:]
	return inbox[0], true, nil
}

// Abort makes every rank's current and later calls fail.
func (l *Local) Abort(status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.failure = fmt.Errorf("rank %d ended the job with status %d", l.rank, status)
		close(l.aborted)
	}
}
