package pipeline

import (
	"errors"
	"io"
	"slices"
	"time"

	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/schedule/route"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/hugepage"
	"allpairs/spmd/comm"
)

// An exchanger holds a rank's items, and sends and receives them. Whole items in
// memory go straight from arena to arena. Only the main goroutine uses it.
type exchanger struct {
	rt       *rank.Runtime
	arena    *blob.Arena
	items    map[int]*blob.Blob // by file; the schedule knows which are whole
	received *blob.Writer
	outbox   *outbox // nil without slices

	transit     []byte // for parts of items that are on scratch, and for slices
	transitSize int64

	moving time.Duration
	counts *record.Rank
}

func newExchanger(rt *rank.Runtime, arena *blob.Arena, out *outbox, counts *record.Rank) *exchanger {
	return &exchanger{rt: rt, arena: arena, items: map[int]*blob.Blob{}, received: arena.NewWriter(), outbox: out,
		transitSize: budget.Transit(rt.Self().Memory), counts: counts}
}

// add takes files that this rank has prepared, and puts their outcomes in its status.
func (e *exchanger) add(files []prepared, s *status) (err error) {
	if e.outbox != nil {
		defer e.rt.Clock.Track(record.Exchange)()
		if files, s.Outbox, err = e.outbox.cut(files, s.Tasks); err != nil {
			return err
		}
		s.Tasks += len(e.outbox.uncut)
	}
	for _, f := range files {
		if s.Outcomes = append(s.Outcomes, f.Outcome); f.item == nil {
			continue
		}
		e.counts.BytesPrepared += f.item.Size
		if e.outbox == nil {
			e.items[f.File] = f.item
		} else if e.items[f.File], err = e.keep(e.outbox.slice(f.File, e.outbox.ownSlice)); err != nil {
			return err
		}
	}
	return nil
}

// keep copies this rank's own slice out of the outbox.
func (e *exchanger) keep(slice *io.SectionReader) (*blob.Blob, error) {
	item, err := e.received.Reserve(slice.Size())
	switch {
	case err != nil:
	case item.OnDisk():
		_, err = io.Copy(io.NewOffsetWriter(item, 0), slice)
	default:
		_, err = io.ReadFull(slice, item.Data)
	}
	return item, err
}

// move does this rank's part of all ranks' moves, in one collective call.
func (e *exchanger) move(moves []route.Move) (err error) {
	if len(moves) == 0 {
		return nil
	}
	defer e.rt.TrackCollective(record.Exchange)()
	var send, receive []comm.Parcel
	var arriving []route.Move
	e.transit = e.transit[:0]
	for _, m := range moves {
		if m.From == e.rt.Rank() {
			if send, err = e.appendOutgoing(send, m); err != nil {
				return err
			}
		} else if slices.Contains(m.To, int32(e.rt.Rank())) {
			if receive, err = e.appendIncoming(receive, m); err != nil {
				return err
			}
			arriving = append(arriving, m)
		}
	}

	began := time.Now()
	if err := e.rt.Alltoall(send, receive); err != nil {
		if e.rt.Launched && !errors.Is(err, comm.ErrOutOfStep) {
			e.arena.Abandon() // a transfer that was given up may yet go on, and would crash the rank
		}
		return err
	}
	e.moving += time.Since(began)

	for i, m := range arriving {
		if item := e.items[m.File]; item.OnDisk() {
			if _, err := item.WriteAt(receive[i].Data, m.Off); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exchanger) appendOutgoing(send []comm.Parcel, m route.Move) (_ []comm.Parcel, err error) {
	var data []byte
	if item := e.items[m.File]; e.outbox != nil {
		data = e.inTransit(m)
		_, err = e.outbox.slice(m.File, m.Slice).ReadAt(data, m.Off)
	} else if data = e.buffer(m); item.OnDisk() {
		_, err = item.ReadAt(data, m.Off)
	}
	for _, to := range m.To {
		send = append(send, comm.Parcel{Peer: int(to), Data: data})
		e.counts.BytesSent += m.Len
	}
	return send, err
}

func (e *exchanger) appendIncoming(receive []comm.Parcel, m route.Move) (_ []comm.Parcel, err error) {
	if m.Off == 0 {
		if e.items[m.File], err = e.received.Reserve(m.Size); err != nil {
			return nil, err
		}
	}
	e.counts.BytesReceived += m.Len
	return append(receive, comm.Parcel{Peer: m.From, Data: e.buffer(m)}), nil
}

// buffer returns the memory that part of an item travels from or to.
func (e *exchanger) buffer(m route.Move) []byte {
	if item := e.items[m.File]; !item.OnDisk() {
		return item.Data[m.Off:][:m.Len]
	}
	return e.inTransit(m)
}

func (e *exchanger) inTransit(m route.Move) []byte {
	if e.transit == nil {
		e.transit = hugepage.Make[byte](e.transitSize)[:0]
	}
	used := len(e.transit)
	e.transit = e.transit[:used+int(m.Len)]
	return e.transit[used:]
}
