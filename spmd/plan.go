package spmd

import (
	"context"
	"iter"
	"slices"

	"allpairs/internal/engine/route"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
	"allpairs/placement"
)

// A plan is rank 0's answer to what a pass has left to do, and who does it.
type plan struct {
	Placement *placement.Plan
	Pairs     int64 // to compute; each direction of an ordered pair counts

	// Half lists the directions that are done of ordered pairs that are not.
	Half []pair

	Discard bool // the folder's old results go, so nothing is saved until the files prove good
}

// A pair is two files, by their positions in the job's list.
type pair struct{ Row, Col int }

func (t *target) makePlan(ctx context.Context, m method, replicate int) (plan, error) {
	all, err := collect(t.job, t.doneTiles(m))
	if err != nil {
		return plan{}, err
	}
	var p plan
	err = t.onRoot(ctx, record.Plan, func(context.Context) (err error) {
		work, directions := t.files.work(), t.directions(m)
		wanted, done := work.Pairs()*directions, slices.Concat(all...)
		if m.Ordered {
			work = work.Without(bothWays(done, t.files, &p.Half))
		} else {
			work = work.Without(slices.Values(done))
		}
		p.Pairs, p.Discard = work.Pairs()*directions-int64(len(p.Half)), t.folder.Discard
		t.account.reused += wanted - p.Pairs
		if err := t.checkOutputSpace(p.Pairs, replicate); err != nil {
			return err
		}
		p.Placement, err = placement.New(placement.Request{
			Work: work, Sizes: t.files.weights(), Cost: m.Cost, Hosts: t.hostThreads(), Method: t.placement, Replicas: t.Replicas,
		})
		return exit.Refuse(err)
	})
	if err != nil {
		return plan{}, err
	}
	return share(t.job, p)
}

// directions is how many values each pair of files has in the matrix.
func (t *target) directions(m method) int64 {
	if m.Ordered && !t.files.rectangular() {
		return 2
	}
	return 1
}

// doneTiles returns the pairs among the job's files that this rank's old journals hold.
func (t *target) doneTiles(m method) (done []placement.Done) {
	if len(t.old) == 0 {
		return nil
	}
	defer t.clock.Track(record.Plan)()
	position := make(map[journal.ID]int, len(t.files))
	for i, f := range t.files {
		position[f.ID] = i
	}
	present := func(ids []journal.ID) (files []int) {
		for _, id := range ids {
			if i, ok := position[id]; ok {
				files = append(files, i)
			}
		}
		return files
	}
	series := m.series(t.kind)
	for _, e := range t.old {
		if e.Series == series {
			done = append(done, placement.Done{Rows: present(e.Rows), Cols: present(e.Cols), Triangle: e.Cols == nil})
		}
	}
	return done
}

// bothWays takes rectangles of an ordered kernel's results. It yields the
// pairs that need nothing more, and adds to half the finished directions of those that do.
func bothWays(directed []placement.Done, files fileList, half *[]pair) iter.Seq[placement.Done] {
	// A row of bits for each file that has any results.
	have := make([][]uint64, len(files))
	has := func(row, col int) bool { return have[row] != nil && have[row][col/64]>>(col%64)&1 != 0 }
	for _, d := range directed {
		for _, row := range d.Rows {
			if have[row] == nil {
				have[row] = make([]uint64, len(files)/64+1)
			}
			for _, col := range d.Cols {
				have[row][col/64] |= 1 << (col % 64)
			}
		}
	}
	rectangular := files.rectangular()
	return func(yield func(placement.Done) bool) {
		var cols []int
		for row := range files[:files.queries()] {
			cols = cols[:0]
			for col := 0; have[row] != nil && col < len(files); col++ {
				switch {
				case !has(row, col):
				case rectangular || has(col, row):
					cols = append(cols, col)
				default:
					*half = append(*half, pair{row, col})
				}
			}
			if len(cols) > 0 && !yield(placement.Done{Rows: []int{row}, Cols: cols}) {
				return
			}
		}
	}
}

func (j *job) hostThreads() [][]int {
	hosts := make([][]int, len(j.world.Hosts))
	for h, ranks := range j.world.Hosts {
		for _, rank := range ranks {
			hosts[h] = append(hosts[h], j.world.Members[rank].Threads)
		}
	}
	return hosts
}

// shareOf returns a rank's number in a placement, which counts host by host.
func (j *job) shareOf(rank int) int { return slices.Index(slices.Concat(j.world.Hosts...), rank) }

// routing turns a placement into what the routes follow from.
func (t *target) routing(p *placement.Plan) route.Job {
	ranks := t.world.Size()
	r := route.Job{Needs: make([][]int, ranks), Host: make([]int, ranks), Threads: make([]int, ranks), Weights: t.files.weights()}
	share := 0
	for host, ranks := range t.world.Hosts {
		for _, rank := range ranks {
			r.Needs[rank], r.Host[rank], r.Threads[rank] = p.Files(share), host, t.world.Members[rank].Threads
			share++
		}
	}
	return r
}
