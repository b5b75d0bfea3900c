package spmd

import (
	"slices"
	"time"

	"allpairs/internal/engine/route"
	"allpairs/internal/engine/store"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// An exchanger moves items from the rank that prepared them to the others that
// need them. Items in memory go straight from store to store.
type exchanger struct {
	*pass
	queue    *route.Queue
	fallback []duty

	lane     *store.Lane
	incoming map[int]*store.Blob // by file: those that have come in part
	transit  []byte              // for parts of items that are on scratch

	// What decides --exchange auto. The bytes are those of all ranks.
	moving            time.Duration
	prepared, crossed int64
}

func (p *pass) newExchanger(fallback []duty) *exchanger {
	quota := make([]int64, p.world.Size())
	for rank, m := range p.world.Members {
		quota[rank] = budget.Transit(m.Memory)
	}
	return &exchanger{
		pass: p, queue: p.routes.NewQueue(quota, p.exchanges()), fallback: fallback,
		lane: p.store.Lane(), incoming: map[int]*store.Blob{},
	}
}

func (e *exchanger) add(rank int, a announcement) {
	e.queue.Add(rank, a.File, a.Size)
	e.prepared += a.Size
}

func (e *exchanger) round(all []status) error {
	if e.Exchange == "auto" && e.queue.Across() && !e.queue.Empty() && e.networkLoses(all) {
		e.queue.StayOnHosts()
		e.slowNetwork = true
		e.note("the network is slower than preparing files, so each host now prepares its own")
		e.loader.add(slices.DeleteFunc(e.fallback, func(d duty) bool { return e.queue.Crossed(d.file) || e.roster.bad[d.file] != "" }))
	}
	moves := e.queue.Next()
	if len(moves) == 0 {
		return nil
	}
	for _, m := range moves {
		for _, rank := range m.To {
			if e.routes.Host[rank] != e.routes.Host[m.From] {
				e.crossed += m.Len
			}
		}
	}
	defer e.talk(record.Exchange)()
	return e.move(moves)
}

// networkLoses compares the speeds measured so far. A file that c hosts need is
// sent c-1 times, which overlaps with preparing it, or else prepared c times.
func (e *exchanger) networkLoses(all []status) bool {
	const enoughSeconds = 0.5
	var loading, moving float64
	for _, s := range all {
		loading, moving = loading+s.Loading/float64(len(all)), moving+s.Moving/float64(len(all))
	}
	if moving < enoughSeconds || e.crossed == 0 {
		return false
	}
	c := e.routes.HostCopies()
	return (c-1)*moving/float64(e.crossed) > c*loading/float64(e.prepared)
}

func (e *exchanger) move(moves []route.Move) error {
	me := e.world.Rank()
	var send, receive []comm.Parcel
	var arriving []route.Move
	e.transit = e.transit[:0]
	for _, m := range moves {
		if m.From == me {
			data, err := e.outgoing(m)
			if err != nil {
				return err
			}
			for _, rank := range m.To {
				send = append(send, comm.Parcel{Peer: int(rank), Data: data})
				e.account.BytesSent += m.Len
			}
		} else if slices.Contains(m.To, int32(me)) {
			if m.Off == 0 {
				blob, err := e.lane.Reserve(m.Size)
				if err != nil {
					return err
				}
				e.incoming[m.File] = blob
			}
			receive = append(receive, comm.Parcel{Peer: m.From, Data: e.buffer(e.incoming[m.File], m)})
			arriving = append(arriving, m)
		}
	}

	began := time.Now()
	if err := e.world.Alltoall(send, receive); err != nil {
		return err
	}
	e.moving += time.Since(began)

	for i, m := range arriving {
		if err := e.arrive(m, receive[i].Data); err != nil {
			return err
		}
	}
	return nil
}

// buffer returns the memory that part of an item travels from or to.
func (e *exchanger) buffer(blob *store.Blob, m route.Move) []byte {
	if !blob.OnDisk() {
		return blob.Data[m.Off:][:m.Len]
	}
	if e.transit == nil {
		e.transit = make([]byte, 0, budget.Transit(e.budget.Total))
	}
	used := len(e.transit)
	e.transit = e.transit[:used+int(m.Len)]
	return e.transit[used:]
}

func (e *exchanger) outgoing(m route.Move) (data []byte, err error) {
	blob := e.blobs[m.File]
	if data = e.buffer(blob, m); blob.OnDisk() {
		_, err = blob.ReadAt(data, m.Off)
	}
	return data, err
}

func (e *exchanger) arrive(m route.Move, data []byte) error {
	blob := e.incoming[m.File]
	if blob.OnDisk() {
		if _, err := blob.WriteAt(data, m.Off); err != nil {
			return err
		}
	}
	e.account.BytesReceived += m.Len
	if m.Off+m.Len == m.Size {
		e.blobs[m.File] = blob
		delete(e.incoming, m.File)
	}
	return nil
}
