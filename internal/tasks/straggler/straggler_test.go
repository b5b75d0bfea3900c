package straggler

import (
	"math"
	"slices"
	"testing"
)

func TestTheUsualTimeFollowsTheSizes(t *testing.T) {
	for name, seconds := range map[string]func(size float64) float64{
		"constant":  func(float64) float64 { return 7 },
		"linear":    func(size float64) float64 { return size / 100 },
		"quadratic": func(size float64) float64 { return size * size / 1e6 },
	} {
		var seen times
		for size := int64(1000); size <= 64000; size *= 2 {
			seen.add(size, seconds(float64(size)))
		}
		if got, want := seen.fit().seconds(500), seconds(500); math.Abs(got/want-1) > 0.05 {
			t.Errorf("%s: got %g s, want %g", name, got, want)
		}
	}
	var one times
	one.add(100, 2)
	if got := one.fit().seconds(300); math.Abs(got-6) > 1e-9 {
		t.Errorf("from one task, thrice the size takes %g s, want 6", got)
	}
}

func TestChoose(t *testing.T) {
	const size, slowHost, brokenHost = 1000, 3, 4
	h := NewHistory(5)
	if got := h.Choose([]Task{{7, 0, size, 1e6}}, []Idle{{1, 1, 1}}); got != nil {
		t.Errorf("before any task had finished: got %v", got)
	}
	for i := range 300 {
		h.Finished(i%3, size, 10)
	}
	h.Finished(slowHost, size, 40)
	h.Failed(brokenHost)
	on := func(hosts ...int) (idle []Idle) {
		for _, host := range hosts {
			idle = append(idle, Idle{Rank: 10 + host, Host: host, Slots: 1})
		}
		return idle
	}
	for name, c := range map[string]struct {
		running []Task
		idle    []Idle
		want    []Copy
	}{
		"on time":                       {[]Task{{7, 0, size, 14}}, on(1), nil},
		"late":                          {[]Task{{7, 0, size, 16}}, on(1), []Copy{{7, 11}}},
		"on time for its size":          {[]Task{{7, 0, 2 * size, 28}}, on(1), nil},
		"only its own host is idle":     {[]Task{{7, 0, size, 99}}, on(0), nil},
		"just begun on a slow host":     {[]Task{{7, slowHost, size, 0}}, on(1), []Copy{{7, 11}}},
		"the slow host's task is first": {[]Task{{7, 0, size, 99}, {8, slowHost, size, 1}}, on(1), []Copy{{8, 11}}},
		"a fast host is preferred":      {[]Task{{7, 0, size, 99}}, on(brokenHost, slowHost, 1), []Copy{{7, 11}}},
		"and waited for":                {[]Task{{7, 0, size, 50}}, on(brokenHost, slowHost), nil},
		"then one that works":           {[]Task{{7, 0, size, 99}}, on(brokenHost, slowHost), []Copy{{7, 13}}},
		"a copy for each slot":          {[]Task{{7, 0, size, 99}, {8, 0, size, 99}, {9, 0, size, 99}}, []Idle{{11, 1, 2}}, []Copy{{7, 11}, {8, 11}}},
	} {
		if got := h.Choose(c.running, c.idle); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}

	h.Overtaken(Task{7, brokenHost, size, 50})
	if got := h.Choose([]Task{{8, brokenHost, size, 0}}, on(slowHost, 1)); !slices.Equal(got, []Copy{{8, 11}}) {
		t.Errorf("on a host that was overtaken: got %v", got)
	}
	if got := h.Choose([]Task{{8, brokenHost, size, 0}}, on(slowHost)); got != nil {
		t.Errorf("from one slow host to another: got %v", got)
	}
}
