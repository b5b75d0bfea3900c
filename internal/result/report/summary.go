package report

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"allpairs/internal/result/record"
)

const (
	mostLines   = 128 // of ranks; past that, a line stands for several
	mostMoves   = 20  // listed; the totals count all
	heldColumns = 320
	commandSize = 4000
)

// A runSummary is the record of a run, cut to a bounded size.
type runSummary struct {
	Version        string            `json:"version"`
	Command        string            `json:"command"`
	Started        string            `json:"started"`
	Settings       map[string]string `json:"settings"`
	Transport      string            `json:"transport"`
	InstructionSet string            `json:"instructionSet"`
	Placement      string            `json:"placement"`
	Replicates     int               `json:"replicates"`
	PairsComputed  int64             `json:"pairsComputed"`
	PairsReused    int64             `json:"pairsReused"`

	// With slices, HostShare is the most that a host holds, as a share of all the files' k-mers.
	Slices       int     `json:"slices"`
	HostShare    float64 `json:"hostShare"`
	SumBytesSent int64   `json:"sumBytesSent"`

	Ranks     int     `json:"ranks"`
	Hosts     int     `json:"hosts"`
	Threads   int     `json:"threads"`
	Seconds   float64 `json:"seconds"` // until the page was begun
	BytesRead int64   `json:"bytesRead"`
	BytesSent int64   `json:"bytesSent"`
	Files     int     `json:"files"`
	HostFiles int     `json:"hostFiles"` // the most on any host

	// Balance is the ranks' mean time comparing over the longest, or 0 if none compared.
	Balance float64 `json:"balance"`

	// With --schedule steal: the sum of all moves, how many there are, and the largest.
	Schedule  string        `json:"schedule"`
	Moved     record.Move   `json:"moved"`
	MoveCount int           `json:"moveCount"`
	Moves     []record.Move `json:"moves"`

	Imbalance string `json:"imbalance"` // the recommendation, if a static job has one

	Phases []record.Phase `json:"phases"`
	Group  int            `json:"group"` // ranks for each line
	Lines  []rankLine     `json:"lines"`
}

// A rankLine is one rank: of its group, the one that took longest to compare.
type rankLine struct {
	Rank      int                            `json:"rank"`
	Host      string                         `json:"host"`
	Threads   int                            `json:"threads"`
	Files     int                            `json:"files"`
	Pairs     int64                          `json:"pairs"`
	BytesRead int64                          `json:"bytesRead"`
	Taken     int64                          `json:"taken"` // pairs, from other ranks
	Given     int64                          `json:"given"`
	KmerShare float64                        `json:"kmerShare"`
	Held      string                         `json:"held"`
	Phases    map[record.Phase]record.Timing `json:"phases"`
}

func summarise(run *record.Run) *runSummary {
	s := &runSummary{
		Version: run.Version, Command: clip(commandLine(run.Command), commandSize), Started: run.Started,
		Settings: map[string]string{}, Transport: clip(run.Transport, longestLabel), InstructionSet: run.InstructionSet,
		Placement: run.Placement, Replicates: run.Replicates, PairsComputed: run.PairsComputed, PairsReused: run.PairsReused,
		Slices: run.Slices,
		Ranks:  len(run.Ranks), Files: len(run.Inputs) + len(run.References),
		Phases: slices.DeleteFunc(record.Phases(), func(p record.Phase) bool { return p == record.Report }),
		Group:  max(ceilDiv(len(run.Ranks), mostLines), 1), Lines: []rankLine{},
	}
	for name, value := range run.Settings {
		s.Settings[name] = clip(value, commandSize)
	}
	s.addTotals(run.Ranks)
	for group := range slices.Chunk(inputOrder(len(run.Ranks)), s.Group) {
		if group[0] == 0 && len(group) > 1 { // rank 0 has work of its own to show
			s.addLine(0, run.Ranks[0])
			group = group[1:]
		}
		rank := slices.MaxFunc(group, func(a, b int) int { return cmp.Compare(comparing(run.Ranks[a]), comparing(run.Ranks[b])) })
		s.addLine(rank, run.Ranks[rank])
	}
	s.addBalance(run.Balance)
	return s
}

func (s *runSummary) addBalance(b record.Balance) {
	taken, given := map[int]int64{}, map[int]int64{}
	for _, m := range b.Moves {
		s.Moved.Add(m)
		taken[m.To] += m.Pairs
		given[m.From] += m.Pairs
	}
	for i, l := range s.Lines {
		s.Lines[i].Taken, s.Lines[i].Given = taken[l.Rank], given[l.Rank]
	}
	largest := append([]record.Move{}, b.Moves...)
	slices.SortStableFunc(largest, func(a, b record.Move) int { return cmp.Compare(b.Pairs, a.Pairs) })
	s.Schedule, s.MoveCount, s.Moves = clip(b.Schedule, longestLabel), len(largest), largest[:min(len(largest), mostMoves)]
	if b.Imbalance != nil {
		s.Imbalance = clip(b.Imbalance.Recommendation, commandSize)
	}
}

func comparing(r record.Rank) float64 { return r.Phases[record.Compare].Wall }

func (s *runSummary) addTotals(ranks []record.Rank) {
	hosts := map[string]bool{}
	var sum, longest float64
	for _, r := range ranks {
		hosts[r.Host] = true
		s.Threads += r.Threads
		s.BytesRead += r.BytesRead
		s.BytesSent += r.BytesSent
		s.HostFiles = max(s.HostFiles, r.HostFiles)
		s.HostShare = max(s.HostShare, cmp.Or(r.KmerShare, 1)*float64(r.HostFiles)/float64(max(s.Files, 1)))
		s.SumBytesSent += r.SumBytesSent
		sum, longest = sum+comparing(r), max(longest, comparing(r))
		for _, phase := range s.Phases {
			s.Seconds = max(s.Seconds, r.Phases[phase].End)
		}
	}
	s.Hosts = len(hosts)
	if longest > 0 {
		s.Balance = sum / float64(len(ranks)) / longest
	}
}

func (s *runSummary) addLine(rank int, r record.Rank) {
	l := rankLine{
		Rank: rank, Host: clip(r.Host, 64), Threads: r.Threads, Files: r.Files, Pairs: r.Pairs, BytesRead: r.BytesRead,
		KmerShare: r.KmerShare, Held: heldShares(r.Held, s.Files), Phases: map[record.Phase]record.Timing{},
	}
	for _, phase := range s.Phases {
		if t := r.Phases[phase]; t.End > 0 {
			l.Phases[phase] = t
		}
	}
	s.Lines = append(s.Lines, l)
}

// heldShares cuts the files into columns, and gives a digit for each: 0 if
// none of its files is held, up to 9 if all are.
func heldShares(held [][2]int, files int) string {
	size := ceilDiv(files, heldColumns)
	counts := make([]int, ceilDiv(files, size))
	for _, span := range held {
		for from, end := max(span[0], 0), min(span[1], files); from < end; {
			to := min(end, (from/size+1)*size)
			counts[from/size] += to - from
			from = to
		}
	}
	digits := make([]byte, len(counts))
	for column, n := range counts {
		digits[column] = byte('0' + ceilDiv(9*n, min(size, files-column*size)))
	}
	return string(digits)
}

// commandLine quotes the arguments, so that the line can be pasted into bash.
func commandLine(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		if quoted, err := syntax.Quote(arg, syntax.LangBash); err == nil { // only a NUL cannot be quoted
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}
