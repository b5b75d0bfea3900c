package schedule

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"allpairs/internal/sys/exit"
)

// fourHosts prepares a file in a second, and sends an item in no time.
func fourHosts(exchange Exchange) simulation {
	return simulation{files: 60, hosts: 4, ranksPerHost: 2, config: Config{Exchange: exchange}, itemSize: 3 << 20, filesPerRound: 1, prepareTime: time.Second}
}

func TestEveryPairIsReadyOnceWithItsItemsWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		s := simulation{
			slices: 1 + i%2*random.IntN(5), files: 2 + random.IntN(40), hosts: 1 + random.IntN(5), ranksPerHost: 1 + random.IntN(3),
			config:   Config{Exchange: Exchange(random.IntN(3)), Overwriting: random.IntN(4) == 0},
			itemSize: 1 + random.Int64N(12<<20), filesPerRound: 1 + random.IntN(4), waitsOnDisk: random.IntN(2) == 0,
			prepareTime: time.Duration(random.IntN(500)) * time.Millisecond, sendTime: time.Duration(random.IntN(2000)) * time.Millisecond,
		}
		h := s.run(t)
		h.checkComplete(t, s.files)
		if h.windows > mostWindows {
			t.Fatalf("%+v: a rank had %d windows", s, h.windows)
		}
		for hostAndFile, n := range h.prepared {
			if n > 1 {
				t.Fatalf("%+v: host and file %v were prepared %d times", s, hostAndFile, n)
			}
		}
	}
}

func TestOnlyASlowNetworkIsGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		exchange Exchange
		sendTime time.Duration
		givesUp  bool
	}{
		"auto on a fast network":            {WhileFaster, 100 * time.Millisecond, false},
		"auto, as slow as preparing":        {WhileFaster, time.Second, false}, // sending overlaps with preparing
		"auto on a slow network":            {WhileFaster, 5 * time.Second, true},
		"--exchange on, however slow it is": {Always, time.Minute, false},
	} {
		s := fourHosts(c.exchange)
		s.sendTime = c.sendTime
		h := s.run(t)
		h.checkComplete(t, s.files)
		if c.givesUp && (h.slowNetworks != 8 || h.exchanged || len(h.prepared) == s.files) ||
			!c.givesUp && (h.slowNetworks != 0 || !h.exchanged || len(h.prepared) != s.files) {
			t.Errorf("%s: %d ranks gave up, exchanged is %v, and files were prepared %d times", name, h.slowNetworks, h.exchanged, len(h.prepared))
		}
	}
}

func TestABriefMeasureOfTheNetworkIsNotTrusted(t *testing.T) {
	s := fourHosts(WhileFaster)
	s.prepareTime, s.sendTime = time.Microsecond, time.Millisecond
	if h := s.run(t); h.slowNetworks != 0 {
		t.Error("the network was given up after a few milliseconds")
	}
}

func TestComparingStartsEarlyOnlyWithIdleCPUs(t *testing.T) {
	for name, c := range map[string]struct{ waitsOnDisk, overwriting, early bool }{
		"busy preparing":                      {false, false, false},
		"waiting on storage":                  {true, false, true},
		"old results are yet to be discarded": {true, true, false},
	} {
		s := fourHosts(WithinHosts)
		s.hosts, s.ranksPerHost, s.waitsOnDisk, s.config.Overwriting = 1, 1, c.waitsOnDisk, c.overwriting
		h := s.run(t)
		if h.checkComplete(t, s.files); h.early != c.early {
			t.Errorf("%s: early is %v", name, h.early)
		}
	}
}

func TestBadFilesFailTheJobOrAreDropped(t *testing.T) {
	spoil := func(_ int, o *Outcome) {
		switch o.File {
		case 7:
			*o = Outcome{File: 7, Bad: "is empty"}
		case 31:
			o.Facts.Kind = "DNA"
		}
	}
	for _, exchange := range []Exchange{WithinHosts, Always, WhileFaster} {
		s := fourHosts(exchange)
		s.outcome, s.sendTime = spoil, 5*time.Second
		checkError(t, s.run(t).err, exit.Refused, "/f7: is empty", "/f31: is DNA, but 58 other files are protein", "--skip-bad")

		s.config.SkipBad = true
		h := s.run(t)
		if h.checkComplete(t, s.files-2); len(h.files.Skipped) != 2 {
			t.Errorf("skipped %v", h.files.Skipped)
		}
	}
}

func TestAReplicateSkipsNothing(t *testing.T) {
	s := fourHosts(Always)
	s.config.SkipBad, s.config.Replicate = true, 3
	s.outcome = func(_ int, o *Outcome) {
		if o.File == 7 {
			o.Bad = "has no k-mers"
		}
	}
	checkError(t, s.run(t).err, exit.Refused, "in replicate 3", "/f7: has no k-mers")
}

func TestHostsMustReadTheSameBytes(t *testing.T) {
	s := fourHosts(WithinHosts)
	s.outcome = func(rank int, o *Outcome) {
		if rank >= 6 {
			o.Hash = "another"
		}
	}
	checkError(t, s.run(t).err, exit.Refused, "all hosts have the same file")
}

func checkError(t *testing.T, err error, status int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if exit.Status(err) != status || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want status %d and %q", err, status, text)
		}
	}
}
