package rank

import (
	"reflect"
	"slices"
	"testing"
)

// at returns a survey with the given CPUs on a machine that has 8, and 1,600 bytes.
func at(name, kernel string, cpus ...int) survey {
	if cpus == nil {
		cpus = []int{0, 1, 2, 3, 4, 5, 6, 7}
	}
	return survey{Host: host{Name: name, Kernel: kernel}, CPUs: cpus, Reachable: 8, MemoryLimits: []limit{{kernel, 1600}}}
}

func (s survey) with(change func(*survey)) survey {
	change(&s)
	return s
}

func TestDivide(t *testing.T) {
	free := at("a", "k")
	quota := free.with(func(s *survey) {
		s.CPULimits, s.MemoryLimits = []limit{{"cgroup", 4}}, append(s.MemoryLimits, limit{"cgroup", 800})
	})
	for name, c := range map[string]struct {
		surveys  []survey
		separate bool
		members  []Member
		hosts    [][]int
		warns    bool
	}{
		"ranks dealt round two hosts": {surveys: []survey{free, at("b", "l"), free},
			members: []Member{{"a", 4, 600}, {"b", 8, 1200}, {"a", 4, 600}}, hosts: [][]int{{0, 2}, {1}}},
		"hosts that share a name": {surveys: []survey{free, at("a", "l")},
			members: []Member{{"a", 8, 1200}, {"a#2", 8, 1200}}, hosts: [][]int{{0}, {1}}},
		"virtual nodes on one kernel": {surveys: []survey{free, at("b", "k")},
			members: []Member{{"a", 4, 600}, {"b", 4, 600}}, hosts: [][]int{{0}, {1}}},
		"containers with one name and private scratch": {surveys: []survey{free, free.with(func(s *survey) { s.Host.FolderID = "other" })},
			members: []Member{{"a", 4, 600}, {"a#2", 4, 600}}, hosts: [][]int{{0}, {1}}},
		"separate hosts": {surveys: []survey{free, free}, separate: true,
			members: []Member{{"a", 4, 600}, {"a#2", 4, 600}}, hosts: [][]int{{0}, {1}}},
		"bound to sockets": {surveys: []survey{at("a", "k", 0, 1, 2, 3), at("a", "k", 4, 5, 6, 7), at("a", "k", 0, 1, 2, 3)},
			members: []Member{{"a", 2, 375}, {"a", 4, 375}, {"a", 2, 375}}, hosts: [][]int{{0, 1, 2}}},
		"a shared cgroup": {surveys: []survey{quota, quota},
			members: []Member{{"a", 2, 300}, {"a", 2, 300}}, hosts: [][]int{{0, 1}}},
		"bound to cores": {surveys: []survey{at("a", "k", 0), at("a", "k", 1)}, warns: true,
			members: []Member{{"a", 1, 600}, {"a", 1, 600}}, hosts: [][]int{{0, 1}}},
		"bound, and asked for one thread": {surveys: []survey{at("a", "k", 0).with(func(s *survey) { s.Threads, s.Memory = 1, 9 })},
			members: []Member{{"a", 1, 9}}, hosts: [][]int{{0}}},
		"bound, and asked for more": {surveys: []survey{at("a", "k", 0, 1, 2, 3, 4).with(func(s *survey) { s.Threads = 8 })}, warns: true,
			members: []Member{{"a", 8, 1200}}, hosts: [][]int{{0}}},
	} {
		l := divide(c.surveys, c.separate)
		if !slices.Equal(l.Members, c.members) || !reflect.DeepEqual(l.Hosts, c.hosts) || (countSharers(c.surveys).bindingWarning(c.surveys) != nil) != c.warns {
			t.Errorf("%s: %+v", name, l)
		}
	}
}

func TestEveryRankGetsAThread(t *testing.T) {
	if l := divide(slices.Repeat([]survey{at("a", "k")}, 9), false); l.Members[8].Threads != 1 {
		t.Errorf("%+v", l.Members)
	}
}
