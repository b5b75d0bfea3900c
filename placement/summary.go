package placement

import (
	"slices"

	"allpairs/placement/internal/region"
)

// A Summary says how good a plan is. A node is a host.
type Summary struct {
	Files int   `json:"files"`
	Nodes int   `json:"nodes"`
	Pairs int64 `json:"pairs"`

	MaxFiles   int   `json:"max_files"`   // stored on one node
	MaxBytes   int64 `json:"max_bytes"`   // stored on one node; 0 without sizes
	MaxPairs   int64 `json:"max_pairs"`   // compared by one node
	LowerBound int   `json:"lower_bound"` // on MaxFiles, for any plan with every pair local

	StorageSaving float64 `json:"storage_saving"` // 1 - MaxFiles/Files
	Locality      float64 `json:"locality"`       // the fraction of pairs whose node stores both files
	Copies        float64 `json:"copies"`         // of a file that some pair names, on average
	MinCopies     int     `json:"min_copies"`     // of such a file
}

// A Load is what one host stores and compares.
type Load struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"` // 0 without sizes
	Pairs int64 `json:"pairs"`

	local int64 // pairs both of whose files it stores
}

// Summary measures the plan that New made for r.
func (p *Plan) Summary(r Request) Summary {
	named, nodes := r.Work.set.Len(), len(r.Hosts)
	s := Summary{
		Files: r.Work.files, Nodes: nodes, Pairs: r.Work.Pairs(), StorageSaving: 1, Locality: 1,
		LowerBound: max(r.Work.set.LowerBound(nodes), (r.Replicas*named+nodes-1)/nodes),
	}
	if named == 0 {
		return s
	}
	var copies, local int64
	for _, l := range p.Loads(r) {
		s.MaxFiles, s.MaxBytes, s.MaxPairs = max(s.MaxFiles, l.Files), max(s.MaxBytes, l.Bytes), max(s.MaxPairs, l.Pairs)
		copies, local = copies+int64(l.Files), local+l.local
	}
	s.StorageSaving = 1 - float64(s.MaxFiles)/float64(s.Files)
	s.Locality = float64(local) / float64(s.Pairs)
	s.Copies = float64(copies) / float64(named)
	s.MinCopies = slices.Min(region.Depths(slices.Concat(p.parts.Stored...), named))
	return s
}

// Loads measures each host of the plan that New made for r.
func (p *Plan) Loads(r Request) []Load {
	bytesBefore := make([]int64, r.Work.set.Len()+1)
	if r.Sizes != nil {
		for at := range len(bytesBefore) - 1 {
			bytesBefore[at+1] = bytesBefore[at] + r.Sizes[p.parts.Order.File(at)]
		}
	}
	loads, shares := make([]Load, len(r.Hosts)), p.parts.Shares
	for host, stored := range p.parts.Stored {
		l := &loads[host]
		l.Files = region.Len(stored)
		for _, s := range stored {
			l.Bytes += bytesBefore[s.Hi] - bytesBefore[s.Lo]
		}
		for _, share := range shares[:len(r.Hosts[host])] {
			l.Pairs += region.Pairs(share.Tiles)
			l.local += share.PairsAmong(stored)
		}
		shares = shares[len(r.Hosts[host]):]
	}
	return loads
}
