package spmd

import (
	"context"
	"time"

	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// A status is what a rank tells the others in each round.
type status struct {
	Loaded      []announcement
	Outstanding int     // duties
	Loading     float64 // seconds that it has had duties
	Moving      float64 // seconds that it has spent moving items
	Compared    int64   // pairs, those of blocks under way included
	Finished    bool
}

// rounds keeps the ranks in step until all have finished. In each round they
// pool their news, move the items that are ready, and start what they can.
func (p *pass) rounds(ctx context.Context) error {
	began := time.Now()
	var announced int64
	for {
		if err := p.pause(ctx, time.Since(began)); err != nil {
			return err
		}
		load := p.loader.report()
		all, err := p.pool(load)
		if err != nil {
			return err
		}

		var outstanding, compared int64
		finished := true
		for rank, s := range all {
			if err := p.hear(rank, s.Loaded); err != nil {
				return err
			}
			announced, outstanding, compared = announced+int64(len(s.Loaded)), outstanding+int64(s.Outstanding), compared+s.Compared
			finished = finished && s.Finished
		}
		if finished && p.exchanger.queue.Empty() {
			return nil
		}
		if outstanding > 0 {
			p.progress.Update(p.activity("files prepared"), announced, announced+outstanding)
		} else if p.plan.Pairs > 0 {
			p.progress.Update(p.activity("pairs"), compared, p.plan.Pairs)
		}

		if outstanding == 0 && !p.gate.settled {
			if err := p.settle(); err != nil {
				return err
			}
		}
		if err := p.exchanger.round(all); err != nil {
			return err
		}
		if err := p.release(load); err != nil {
			return err
		}
	}
}

// pause lets the workers have the CPU between rounds. A rank with nothing
// running goes straight on, and waits in the next round for those that have.
func (p *pass) pause(ctx context.Context, elapsed time.Duration) error {
	const shortest, longest = 10 * time.Millisecond, 200 * time.Millisecond
	if p.exchanger.queue.Empty() && !(p.loader.idle() && p.comparer.idle()) {
		interval := longest
		if !p.gate.settled {
			interval = min(max(elapsed/20, shortest), longest)
		}
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-time.After(interval):
		}
	}
	return context.Cause(ctx)
}

func (p *pass) pool(load loadReport) ([]status, error) {
	mine := status{
		Outstanding: load.outstanding,
		Loading:     load.active.Seconds(),
		Moving:      p.exchanger.moving.Seconds(),
		Compared:    p.comparer.progress.Load(),
		Finished:    p.gate.settled && p.gate.released == len(p.index) && load.outstanding == 0 && p.comparer.idle(),
	}
	for _, l := range load.loaded {
		mine.Loaded = append(mine.Loaded, l.announcement)
		if l.Bad == "" {
			p.blobs[l.File] = l.blob
			p.account.BytesPrepared += l.Size
		}
	}
	defer p.chat(record.Exchange)()
	return comm.Pool(p.world, mine)
}

func (p *pass) hear(rank int, news []announcement) error {
	for _, a := range news {
		if a.Bad != "" && p.gate.settled {
			return p.lateTrouble(rank, a)
		}
		if err := p.roster.hear(a, p.replicate == 0); err != nil {
			return err
		}
		if a.Bad == "" {
			p.exchanger.add(rank, a)
			p.gate.unsaved = append(p.gate.unsaved, a.File)
		}
	}
	return nil
}
