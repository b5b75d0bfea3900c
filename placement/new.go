package placement

import (
	"slices"

	"allpairs/placement/internal/baseline"
	"allpairs/placement/internal/divide"
	"allpairs/placement/internal/region"
	"allpairs/placement/internal/sizes"
)

const (
	// effort bounds the search at each level, in steps of some nanoseconds.
	effort = 3_000_000

	// evenEnough is how far above its part of the cost the busiest rank may
	// be before the cap on pairs is given up to help it.
	evenEnough = 1.02
)

// New plans a request. An error says what is wrong with the request.
//
// A rank's pairs are at most its part by threads, rounded up, unless the
// files' sizes differ so much that this would leave the costs uneven.
func New(r Request) (*Plan, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	var p parts
	set := r.Work.set
	switch r.Method.baseline {
	case greedy:
		p = r.adopt(baseline.Greedy(set, r.quotas()))
	case hadoop:
		p = r.adopt(baseline.Random(set, r.quotas(), r.Method.copies))
	case everywhere:
		p = r.design()
		for host := range p.Stored {
			p.Stored[host] = []region.Span{{Hi: set.Len()}}
		}
	default:
		p = r.design()
	}
	if r.Replicas > 1 {
		set.Order = p.Order
		var scale region.Scale
		if files := sizes.New(set, r.Sizes); files != nil {
			scale = files.Scale(region.Constant)
		}
		divide.Replicate(p.Stored, set.Len(), r.Replicas, scale)
	}
	return &Plan{p}, nil
}

func (r Request) quotas() []int64 { return divide.Quotas(r.Work.Pairs(), r.hostThreads()) }

func (r Request) adopt(b baseline.Result) parts {
	return parts{r.Work.set.Order, r.amongRanks(b.Shares, region.Scale{}), b.Stored}
}

// design plans by counting files, and then fits their sizes to that plan. If
// the costs stay uneven, it plans again by cost.
func (r Request) design() parts {
	order, cost := r.Work.set.Order, region.Cost(r.Cost)
	hosts := share(r.Work.set, r.hostThreads(), region.Scale{})
	shares := r.amongRanks(hosts, region.Scale{})
	var files *sizes.Files
	if len(shares) > 1 {
		files = sizes.New(r.Work.set, r.Sizes)
	}
	if files != nil {
		files.Even(hosts, shares, cost)
		order = files.Order
	}
	if files != nil && cost != region.Constant && !files.AboutEqual() {
		scale := files.Scale(cost)
		if busiest := r.busiest(shares, scale); busiest > evenEnough {
			hostsByCost := share(r.Work.set, r.hostThreads(), scale)
			if sharesByCost := r.amongRanks(hostsByCost, scale); r.busiest(sharesByCost, scale) < busiest {
				hosts, shares = hostsByCost, sharesByCost
			}
		}
	}
	p := parts{Order: order, Shares: shares}
	for _, host := range hosts {
		p.Stored = append(p.Stored, host.Spans)
	}
	return p
}

// amongRanks divides each host's share among its ranks. Rounding up twice
// gives a rank no more than rounding up once, so the cap holds across both levels.
func (r Request) amongRanks(hosts []region.Share, scale region.Scale) (shares []region.Share) {
	if len(hosts) == 1 {
		return share(r.Work.set, r.Hosts[0], scale)
	}
	for i, host := range hosts {
		if len(r.Hosts[i]) == 1 {
			shares = append(shares, host)
			continue
		}
		problem := divide.Problem{
			Files: region.Len(host.Spans), Tiles: host.Tiles, Scale: scale.Over(host.Spans),
			Speeds: r.Hosts[i], FewTiles: true, Effort: effort / 4 / len(hosts),
		}
		for _, part := range problem.Shares() {
			shares = append(shares, host.Lift(part))
		}
	}
	return shares
}

// share divides a whole set among nodes with so many threads.
func share(set region.Set, threads []int, scale region.Scale) []region.Share {
	problem := divide.Problem{Files: set.Len(), Tiles: set.Tiles, Scale: scale, Speeds: threads, Effort: effort}
	if len(threads) > 1 && scale.Counts() {
		problem.Enough = set.LowerBound(len(threads))
	}
	return problem.Shares()
}

// busiest is the greatest ratio of a share's cost to its part by threads.
func (r Request) busiest(shares []region.Share, scale region.Scale) (ratio float64) {
	threads := slices.Concat(r.Hosts...)
	quotas := divide.Quotas(scale.Total(r.Work.set.Tiles), threads)
	for i, s := range shares {
		ratio = max(ratio, float64(scale.Over(s.Spans).Total(s.Tiles))/float64(max(quotas[i], 1)))
	}
	return ratio
}
