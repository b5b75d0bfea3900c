package steal

import (
	"cmp"
	"slices"

	"allpairs/internal/engine/schedule/route"
)

// supply follows which ranks hold which items, and brings thieves those that they lack.
type supply struct {
	config  Config
	queue   *route.Queue
	sending SendMeter

	holders [][]holder     // by file
	gained  [][]int        // by rank
	coming  []map[int]bool // by rank: the files that it waits for
	room    []Room         // by rank
	sent    []int64        // by rank: bytes, to spread the sending
	noStage []bool         // by rank: its host has failed to prepare a file

	staging map[hostFile][]int // the rank that prepares it, and then its neighbours that wait for it
	orders  []*order
}

// A holder has its item's size, as the hosts' items for a command differ.
type holder struct {
	rank int
	size int64
}

type hostFile struct{ host, file int }

// An order is a grant that waits for its items.
type order struct {
	Delivery
	work    float64
	missing []int
}

func newSupply(c Config) supply {
	ranks := len(c.Ranks)
	s := supply{
		config: c, sending: c.Sending, holders: make([][]holder, len(c.Files)), gained: make([][]int, ranks), coming: make([]map[int]bool, ranks),
		room: make([]Room, ranks), sent: make([]int64, ranks), noStage: make([]bool, ranks), staging: map[hostFile][]int{},
	}
	quota := make([]int64, ranks)
	for rank, r := range c.Ranks {
		s.room[rank], s.coming[rank], quota[rank] = r.Room, map[int]bool{}, r.Transit
		for _, item := range r.Holds {
			s.holders[item.File] = append(s.holders[item.File], holder{rank, item.Size})
		}
	}
	s.queue = route.NewDirectQueue(quota)
	return s
}

func (s *supply) host(rank int) int { return s.config.Ranks[rank].Host }

func (s *supply) holds(rank, file int) bool {
	return slices.ContainsFunc(s.holders[file], func(h holder) bool { return h.rank == rank })
}

func (s *supply) onHost(rank, file int) bool {
	return slices.ContainsFunc(s.holders[file], func(h holder) bool { return s.host(h.rank) == s.host(rank) })
}

// A cost is what it takes for a rank to get some items.
type cost struct {
	files         int
	bytes         int64 // sent or read
	seconds       float64
	item, scratch int64 // bytes to keep
	largestItem   int64
	staged        bool
}

// load orders costs, even of files whose sizes are unknown.
func (c cost) load() int64 { return c.bytes + int64(c.files) }

func (c *cost) add(d cost) {
	c.files, c.bytes, c.seconds = c.files+d.files, c.bytes+d.bytes, c.seconds+d.seconds
	c.item, c.scratch, c.largestItem = c.item+d.item, c.scratch+d.scratch, max(c.largestItem, d.largestItem)
	c.staged = c.staged || d.staged
}

// cost is zero for a file that the rank holds or, with a command, that its host does.
func (s *supply) cost(rank, file int) cost {
	f, near := s.config.Files[file], s.onHost(rank, file)
	c := cost{files: 1, item: f.Item, largestItem: f.Item}
	switch {
	case near && (s.config.Local || s.holds(rank, file)):
		return cost{}
	case near || s.config.Across:
		c.bytes, c.seconds = f.Item, float64(f.Item)*max(s.config.SendTime, s.sending.perByte())
	default:
		c.bytes, c.seconds, c.scratch, c.staged = f.Size, float64(f.Weight)*s.config.Ranks[rank].PrepareTime, f.Scratch, true
	}
	return c
}

// after returns the room that is left. An item that does not fit in memory goes
// to scratch whole, so memory of up to an item's size may stay unused.
func (r Room) after(c cost) Room {
	if c.item <= r.Memory {
		return Room{r.Memory - c.item, r.Scratch - c.scratch}
	}
	inMemory := max(0, r.Memory-c.largestItem)
	return Room{0, r.Scratch - c.scratch - (c.item - inMemory)}
}

func (s *supply) affords(rank int, c cost) bool {
	return c.files == 0 || s.room[rank].after(c).Scratch >= 0 && !(c.staged && s.noStage[rank])
}

// order sets a grant's missing items on their way, and returns those that the thief must prepare.
func (s *supply) order(g Grant, work float64) (tasks []Task) {
	o := &order{Delivery: Delivery{Grant: g}, work: work}
	s.orders = append(s.orders, o)
	for _, file := range g.Files {
		if s.holds(g.To, file) {
			continue
		}
		o.missing = append(o.missing, file)
		if s.coming[g.To][file] {
			continue
		}
		s.coming[g.To][file] = true
		c, here := s.cost(g.To, file), hostFile{s.host(g.To), file}
		if c.staged {
			s.staging[here] = append(s.staging[here], g.To)
			if len(s.staging[here]) > 1 {
				continue // a neighbour pays for it
			}
			tasks = append(tasks, Task{g.To, file})
		} else {
			s.send(s.source(g, file), g.To, file)
		}
		s.room[g.To], o.Fetched, o.Bytes = s.room[g.To].after(c), o.Fetched+c.files, o.Bytes+c.bytes
	}
	return tasks
}

// source picks who sends an item: a rank on the thief's host if it can, and not the victim, which is slow.
func (s *supply) source(g Grant, file int) holder {
	drawback := func(h holder) (n int) {
		if s.host(h.rank) != s.host(g.To) {
			n += 2
		}
		if h.rank == g.From {
			n++
		}
		return n
	}
	return slices.MinFunc(s.holders[file], func(a, b holder) int {
		return cmp.Or(drawback(a)-drawback(b), cmp.Compare(s.sent[a.rank], s.sent[b.rank]))
	})
}

func (s *supply) send(from holder, to, file int) {
	s.sent[from.rank] += from.size
	s.queue.AddTo(from.rank, to, file, from.size)
}

func (s *supply) arrive(rank int, item Item) {
	delete(s.coming[rank], item.File)
	s.holders[item.File] = append(s.holders[item.File], holder{rank, item.Size})
	s.gained[rank] = append(s.gained[rank], item.File)
}

// prepared takes in an item that a thief has made, and passes it to the neighbours that wait for it.
func (s *supply) prepared(rank int, item Item) {
	here := hostFile{s.host(rank), item.File}
	s.arrive(rank, item)
	for _, neighbour := range s.staging[here][1:] {
		s.send(holder{rank, item.Size}, neighbour, item.File)
	}
	delete(s.staging, here)
}

// failed gives pairs back to their victims, which hold the file that a thief could not prepare.
func (s *supply) failed(rank, file int) {
	here := hostFile{s.host(rank), file}
	for _, waiting := range s.staging[here] {
		delete(s.coming[waiting], file)
	}
	delete(s.staging, here)
	for neighbour := range s.noStage {
		s.noStage[neighbour] = s.noStage[neighbour] || s.host(neighbour) == here.host
	}
	for _, o := range s.orders {
		if s.host(o.To) == here.host && slices.Contains(o.missing, file) {
			o.To, o.missing = o.From, nil
		}
	}
}

// next returns the moves of one round, and the grants that lack nothing after them.
func (s *supply) next() (moves []route.Move, ready []*order) {
	if !s.queue.Empty() {
		moves = s.queue.Next()
	}
	for _, m := range moves {
		if m.Off+m.Len == m.Size {
			s.arrive(int(m.To[0]), Item{m.File, m.Size})
		}
	}
	s.orders = slices.DeleteFunc(s.orders, func(o *order) bool {
		o.missing = slices.DeleteFunc(o.missing, func(file int) bool { return !s.coming[o.To][file] })
		if len(o.missing) == 0 {
			ready = append(ready, o)
		}
		return len(o.missing) == 0
	})
	return moves, ready
}

func (s *supply) settled() bool { return len(s.orders) == 0 && len(s.staging) == 0 && s.queue.Empty() }
