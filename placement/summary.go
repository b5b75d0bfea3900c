package placement

import "math"

// A Summary says how good a plan is. A node is a host.
type Summary struct {
	Files int   `json:"files"`
	Nodes int   `json:"nodes"`
	Pairs int64 `json:"pairs"`

	MaxFiles   int   `json:"max_files"`   // stored on the fullest node
	MaxBytes   int64 `json:"max_bytes"`   // stored on the fullest node; 0 without sizes
	MaxPairs   int64 `json:"max_pairs"`   // on the busiest node
	LowerBound int   `json:"lower_bound"` // on MaxFiles, for a balanced plan with every pair local

	StorageSaving float64 `json:"storage_saving"` // 1 - MaxFiles/Files
	Locality      float64 `json:"locality"`       // the fraction of pairs whose node stores both files
	Copies        float64 `json:"copies"`         // of a file, on average
}

// Summary measures the plan that New made for r.
func (p *Plan) Summary(r Request) Summary {
	s := Summary{Files: r.Work.files, Nodes: len(r.Hosts), Pairs: r.Work.Pairs(), Locality: 1}
	share := 0
	for host, ranks := range r.Hosts {
		var bytes, pairs int64
		for _, f := range p.Stored(host) {
			if r.Sizes != nil {
				bytes += r.Sizes[f]
			}
		}
		for range ranks {
			for _, t := range p.Tiles(share) {
				pairs += t.Pairs()
			}
			share++
		}
		s.MaxFiles, s.MaxBytes, s.MaxPairs = max(s.MaxFiles, len(p.Stored(host))), max(s.MaxBytes, bytes), max(s.MaxPairs, pairs)
		s.Copies += float64(len(p.Stored(host))) / float64(s.Files)
	}
	s.LowerBound = int(math.Sqrt(float64(2 * s.Pairs / int64(s.Nodes))))
	s.StorageSaving = 1 - float64(s.MaxFiles)/float64(s.Files)
	return s
}
