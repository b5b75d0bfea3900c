package scaling

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"allpairs/bench/internal/job"
	"allpairs/internal/result/record"
)

// outcome is a run whose ranks only compare.
func outcome(ranks int, pairs int64, wall, cpu float64) job.Outcome {
	run := &record.Run{WallSeconds: wall}
	for rank := range ranks {
		run.Ranks = append(run.Ranks, record.Rank{Host: fmt.Sprint(rank), Threads: 1,
			Phases: map[record.Phase]record.Timing{record.Compare: {End: wall, Wall: wall, CPU: cpu}}})
	}
	return job.Outcome{Run: run, Work: pairs, Usage: job.Usage{CPU: float64(ranks) * cpu}}
}

func onNodes(nodes ...int) Options {
	o := Options{Job: job.Job{Command: "run"}, Price: 3}
	for _, n := range nodes {
		o.Layouts = append(o.Layouts, job.Layout{Nodes: n, RanksPerNode: 1, Threads: 1})
	}
	return o
}

func expect(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestRatesOnACluster(t *testing.T) {
	f := onNodes(2, 8).analyse(job.Launcher{}, [][]job.Outcome{
		{outcome(2, 1000, 18000, 0)},
		{outcome(8, 1000, 9000, 0), outcome(8, 1000, 5000, 0), outcome(8, 1000, 5400, 0)},
	})
	got := f.Rows[1].Measured
	expect(t, "speed-up", got.SpeedUp, 18000.0/5400)
	expect(t, "efficiency", got.Efficiency, 18000.0/5400/4)
	expect(t, "time per pair per core", got.PerCore, 43.2)
	expect(t, "cost", got.Cost, 8*3*1.5)
	expect(t, "billed cost", got.Billed, 8*3*2)
	expect(t, "slowest repeat", got.Spread.Max, 9000)
	if f.Rows[1].Projected != nil {
		t.Error("real nodes were projected")
	}
}

func TestWeakSpeedUpCountsTheWork(t *testing.T) {
	f := onNodes(1, 4).analyse(job.Launcher{}, [][]job.Outcome{{outcome(1, 100, 8, 0)}, {outcome(4, 400, 10, 0)}})
	expect(t, "efficiency", f.Rows[1].Measured.Efficiency, 0.8)
}

func TestCrowdedLayoutsHaveOnlyProjectedRates(t *testing.T) {
	f := onNodes(1, 8).analyse(job.Launcher{SharedCores: 2}, [][]job.Outcome{{outcome(1, 100, 84, 80)}, {outcome(8, 100, 50, 11)}})
	expect(t, "measured speed-up", f.Rows[1].Measured.SpeedUp, 0)
	expect(t, "projected speed-up", f.Rows[1].Projected[0].SpeedUp, 80.0/11)
	if check := f.check(); check.Rows[2][4] != "-" || check.Rows[1][4] != "-4.8%" || check.Notes != nil {
		t.Errorf("the check is %q", check)
	}
	for _, s := range f.speedUpChart().Series {
		if last := s.Points[len(s.Points)-1]; last.X == 8 && s.Name != "ideal" && !strings.Contains(s.End, "projected") {
			t.Errorf("%q ends at 8 cores with the label %q", s.Name, s.End)
		}
	}
}

func TestAJobThatWaitsDiscreditsTheProjection(t *testing.T) {
	f := onNodes(1).analyse(job.Launcher{SharedCores: 2}, [][]job.Outcome{{outcome(1, 100, 10, 1)}})
	if f.check().Notes == nil || !strings.Contains(f.subtitle(), "does not fit") {
		t.Errorf("no warning in %q and %q", f.check().Notes, f.subtitle())
	}
	for _, table := range f.Tables() {
		if strings.Contains(table.Title, "projected") && !strings.Contains(fmt.Sprint(table.Notes), "does not fit") {
			t.Errorf("no warning under %q", table.Title)
		}
	}
}

func TestCPUTimeOutsideThePhasesDiscreditsTheProjection(t *testing.T) {
	hidden := outcome(8, 100, 50, 1)
	hidden.CPU = 100
	if f := onNodes(1, 8).analyse(job.Launcher{SharedCores: 2}, [][]job.Outcome{{outcome(1, 100, 100, 100)}, {hidden}}); !f.Misfit {
		t.Errorf("no warning in %q", f.check())
	}
}

func TestWeakSharesHaveTheRightPairs(t *testing.T) {
	for _, c := range []struct {
		files int
		share float64
		want  int
	}{{1024, 1, 1024}, {1024, 0.25, 512}, {1024, 0.125, 362}, {9, 1.0 / 6, 4}, {2, 0.125, 0}} {
		if got := filesForShareOfPairs(c.files, c.share); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
