package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAShortJobShowsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		m := New(&log)
		m.Update("pairs", 0, 10)
		time.Sleep(time.Second)
		m.Update("pairs", 10, 10)
		m.Close()
		if log.Len() > 0 {
			t.Errorf("got %q", &log)
		}
	})
}

func TestEstimatesLeaveOutReusedWorkAndEarlierPhases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		m := New(&log)
		m.Update("files", 0, 4)
		time.Sleep(time.Minute)
		m.Update("files", 1, 4)
		m.Update("pairs", 5000, 10000)
		time.Sleep(time.Hour)
		m.Update("pairs", 6000, 10000)
		m.Close()
		want := "[0:01:00] 1 of 4 files (25%), about 0:03:00 left\n" +
			"[1:01:00] 6,000 of 10,000 pairs (60%), about 4:00:00 left\n"
		if log.String() != want {
			t.Errorf("got %q, want %q", &log, want)
		}
	})
}

func TestALongJobsLogStaysShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		m := New(&log)
		for second := range int64(3600) {
			m.Update("tasks", second, 3600)
			time.Sleep(time.Second)
		}
		if lines := strings.Count(log.String(), "\n"); lines < 12 || lines > 40 {
			t.Errorf("%d lines in an hour", lines)
		}
	})
}

func TestTheBarFitsAndIsCleared(t *testing.T) {
	for columns, want := range map[int]string{
		100: "[======                  ] 1 of 4 pairs (25%), about 0:00:09 left",
		50:  "[==      ] 1 of 4 pairs (25%), about 0:00:09 left",
		13:  "1 of 4 pairs",
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			m := New(&screen)
			m.columns = func() int { return columns }
			m.Update("pairs", 0, 4)
			time.Sleep(3 * time.Second)
			m.Update("pairs", 1, 4)
			m.Update("pairs", 2, 4) // too soon to be drawn
			m.Close()
			m.Close()
			if screen.String() != eraseLine+want+eraseLine {
				t.Errorf("%d columns: got %q, want %q", columns, &screen, want)
			}
		})
	}
}
