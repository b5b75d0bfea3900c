package slicing

import "math"

// A Job is what the best number of slices depends on.
type Job struct {
	Hosts, Threads int // Threads is for each host
	Files          int
	Pairs          int64
	ItemBytes      float64 // on average
}

// Only the ratios of these costs matter. They are seconds for a byte, on an AMD
// EPYC and a network of 25 Gbit/s.
const (
	pairCost    = 0.010e-9 // to compare, for both items of a pair
	loadCost    = 1.5e-9   // to unpack, for each item that a rank holds
	cutCost     = 0.1e-9
	networkCost = 0.8e-9 // with the copying at both ends

	// A slice of a small item is more than its share, since it is made of whole
	// pages. It has about as much as if the item were this much larger.
	pageBytes = 330 << 10

	// waitCost is the share of its time that a rank waits for its team, for each slice.
	waitCost = 0.002
)

// Best returns the number of slices with which a job is likely to be fastest. It
// is 1 unless another is clearly better, and divides the hosts.
func (j Job) Best() int {
	best, least := 1, 0.97*j.seconds(1)
	for count := 2; count <= min(j.Hosts, MostAuto); count++ {
		if seconds := j.seconds(count); j.Hosts%count == 0 && seconds < least {
			best, least = count, seconds
		}
	}
	return best
}

// MostAuto leaves each slice enough segments for the work to be dealt evenly.
const MostAuto = 32

// ItemShare is the part of an item that each of so many slices holds.
func ItemShare(itemBytes float64, count int) float64 {
	if count == 1 {
		return 1
	}
	return min(1, (1+pageBytes/max(itemBytes, 1))/float64(count))
}

// seconds is about how long a host takes, from prepared files to values.
func (j Job) seconds(count int) float64 {
	hosts, threads, slices := float64(j.Hosts), float64(j.Threads), float64(count)
	teams, files := hosts/slices, min(float64(j.Files), 2*float64(j.Pairs))
	pairs := float64(j.Pairs) / teams

	// A placement comes within about a fifth of the fewest files that so many pairs can name.
	held := min(files, 1.2*max(files/teams, math.Sqrt(2*pairs))) * j.ItemBytes * ItemShare(j.ItemBytes, count)
	received := held * (1 - 1/hosts)
	comparing := (2*pairs*j.ItemBytes/slices*pairCost + held*loadCost) / threads
	if count == 1 {
		return comparing + max(0, held-files*j.ItemBytes/hosts)*networkCost
	}
	return comparing*(1+waitCost*slices) + files*j.ItemBytes/hosts*cutCost + (received+8*pairs)*networkCost
}
