package route

import "slices"

// A Move is part or all of a prepared file, on its way in one round.
type Move struct {
	File     int
	Slice    int // of a file that is cut, or Whole
	From     int
	To       []int32
	Off, Len int64
	Size     int64 // of the file or its slice
}

// Whole is the Slice of a file that goes to every rank uncut.
const Whole = -1

// A Queue holds the prepared files that wait to travel. Every rank keeps one,
// and makes the same calls on it.
type Queue struct {
	routes  *Routes  // nil if every file is sent with AddTo
	quota   []int64  // by rank: the most bytes that it sends and takes in a round
	waiting [][]Move // by sender
	length  int
	rounds  int
	across  bool
	crossed []bool  // by file: whether it has set out for every host
	gone    [][]int // by sender: the files that the last round finished with
}

// NewQueue returns an empty queue. Files go between hosts only if across is set.
func (r *Routes) NewQueue(quota []int64, across bool) *Queue {
	return &Queue{routes: r, quota: quota, waiting: make([][]Move, len(quota)), across: across, crossed: make([]bool, len(r.holders))}
}

// NewDirectQueue returns an empty queue that has no routes, and so takes only AddTo.
func NewDirectQueue(quota []int64) *Queue {
	return &Queue{quota: quota, waiting: make([][]Move, len(quota))}
}

// AddTo queues a file for one rank, in a queue from NewDirectQueue.
func (q *Queue) AddTo(from, to, file int, size int64) {
	q.add(Move{File: file, Slice: Whole, From: from, To: []int32{int32(to)}, Size: size})
}

// Add queues a file that a rank has prepared.
func (q *Queue) Add(from, file int, size int64) {
	q.add(Move{File: file, Slice: Whole, From: from, Size: size})
}

// AddSlices queues a file that a rank has prepared and cut, given the size of each slice.
func (q *Queue) AddSlices(from, file int, sizes []int64) {
	for i := range sizes {
		slice := (from + i) % len(sizes) // so that the senders do not all start on one receiver
		q.add(Move{File: file, Slice: slice, From: from, Size: sizes[slice]})
	}
}

func (q *Queue) add(m Move) {
	q.waiting[m.From] = append(q.waiting[m.From], m)
	q.length++
}

// Gone lists the files of which a rank has nothing left to send, after the moves of the last round.
func (q *Queue) Gone(from int) []int { return q.gone[from] }

// Empty reports whether nothing waits.
func (q *Queue) Empty() bool { return q.length == 0 }

// Across reports whether files still go between hosts.
func (q *Queue) Across() bool { return q.across }

// StayOnHosts ends the traffic between hosts, but for files that have set out.
func (q *Queue) StayOnHosts() { q.across = false }

// Crossed reports whether a file has set out for every host that needs it.
func (q *Queue) Crossed(file int) bool { return q.crossed[file] }

// Next returns the moves of one round, which are within every rank's quota.
func (q *Queue) Next() (moves []Move) {
	room := slices.Clone(q.quota)
	q.rounds, q.gone = q.rounds+1, make([][]int, len(q.waiting))
	for progress := true; progress; {
		progress = false
		for i := range q.waiting {
			from := (q.rounds + i) % len(q.waiting) // senders take turns to go first
			m, ok := q.take(from, room)
			if len(m.To) > 0 {
				moves = append(moves, m)
			}
			progress = progress || ok
		}
	}
	return moves
}

// take returns as much of a sender's first file as there is room for.
func (q *Queue) take(from int, room []int64) (Move, bool) {
	if len(q.waiting[from]) == 0 {
		return Move{}, false
	}
	head := &q.waiting[from][0]
	if head.Off == 0 && q.routes != nil {
		head.To = q.receivers(*head)
	}
	m := *head
	m.Len = m.Size - m.Off
	if len(m.To) > 0 {
		m.Len = min(m.Len, room[from])
		for _, rank := range m.To {
			m.Len = min(m.Len, room[rank])
		}
		if m.Len == 0 && m.Size > 0 {
			return Move{}, false
		}
		room[from] -= m.Len
		for _, rank := range m.To {
			room[rank] -= m.Len
		}
	}
	if q.across {
		q.crossed[m.File] = true
	}
	if head.Off += m.Len; head.Off == m.Size {
		q.waiting[from] = q.waiting[from][1:]
		if q.length--; len(q.waiting[from]) == 0 || q.waiting[from][0].File != m.File {
			q.gone[from] = append(q.gone[from], m.File)
		}
	}
	return m, true
}

// Receivers lists the ranks that would now be sent a whole file, if one rank added it.
func (q *Queue) Receivers(from, file int) (ranks []int) {
	for _, rank := range q.receivers(Move{File: file, Slice: Whole, From: from}) {
		ranks = append(ranks, int(rank))
	}
	return ranks
}

func (q *Queue) receivers(m Move) (ranks []int32) {
	r, across := q.routes, q.across || q.crossed[m.File]
	for _, rank := range r.holders[m.File] {
		if int(rank) != m.From && (across || r.Host[rank] == r.Host[m.From]) && (m.Slice == Whole || m.Slice == r.Slice[rank]) {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}
