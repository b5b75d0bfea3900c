// Package progress shows how far a job has come: as a bar on a terminal, and as
// timed plain lines in a log. A job that ends quickly shows nothing.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

const (
	barDelay    = 300 * time.Millisecond
	barInterval = 100 * time.Millisecond
	barWidth    = 24

	// Lines come further apart as a job continues, so that its log stays short.
	minLineInterval = 2 * time.Second
	maxLineInterval = 5 * time.Minute

	eraseLine = "\r\x1b[K"
)

// A Meter shows the progress of one job. It is safe for concurrent use.
type Meter struct {
	w       io.Writer
	columns func() int // of the terminal; nil for a log
	start   time.Time

	mu    sync.Mutex
	next  time.Time // nothing is shown before this
	drawn bool      // a bar is on the screen
	phase phase
}

// A phase is one kind of work, with where it stood when first seen.
type phase struct {
	what  string
	start time.Time
	first int64 // work that was reused says nothing of the rate
}

// New returns a Meter that writes to w.
func New(w io.Writer) *Meter {
	m := &Meter{w: w, start: time.Now()}
	m.next = m.start.Add(minLineInterval)
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		m.next = m.start.Add(barDelay)
		m.columns = func() int {
			if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return m
}

// Update records that done of total things, such as "tasks", are finished. It
// is cheap enough to call for each. A new what starts a new estimate.
func (m *Meter) Update(what string, done, total int64) {
	m.mu.Lock()
	now := time.Now()
	if what != m.phase.what || done < m.phase.first {
		m.phase = phase{what, now, done}
	}
	left := m.phase.left(now, done, total)
	m.mu.Unlock()
	m.Show(what, done, total, left)
}

// Show is Update for work that is only part of a job. It takes the time that the
// whole job has left, or 0 if that is not known.
func (m *Meter) Show(what string, done, total int64, left time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if now.Before(m.next) || total <= 0 {
		return
	}
	done = min(done, total)
	status := fmt.Sprintf("%s of %s %s (%d%%)", humanize.Comma(done), humanize.Comma(total), what, done*100/total)
	if left > 0 {
		status += ", about " + clock(max(left, time.Second)) + " left"
	}
	if m.columns == nil {
		elapsed := now.Sub(m.start)
		fmt.Fprintf(m.w, "[%s] %s\n", clock(elapsed), status)
		m.next = now.Add(min(max(elapsed/4, minLineInterval), maxLineInterval))
		return
	}
	fmt.Fprint(m.w, eraseLine, bar(float64(done)/float64(total), status, m.columns()))
	m.next, m.drawn = now.Add(barInterval), true
}

// Close clears the bar, so that other text can follow. A later Update draws it again.
func (m *Meter) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.drawn {
		fmt.Fprint(m.w, eraseLine)
		m.drawn = false
	}
}

func (p phase) left(now time.Time, done, total int64) time.Duration {
	if done == p.first || done >= total {
		return 0
	}
	const century = 100 * 365 * 24 * float64(time.Hour) // well within a Duration
	return time.Duration(min(float64(now.Sub(p.start))*float64(total-done)/float64(done-p.first), century))
}

// bar never fills the last column, since a line that wraps cannot be erased.
func bar(fraction float64, status string, columns int) string {
	width := min(barWidth, columns-len(status)-len("[] ")-1)
	if width < 5 {
		return status[:min(len(status), columns-1)]
	}
	filled := int(fraction * float64(width))
	return "[" + strings.Repeat("=", filled) + strings.Repeat(" ", width-filled) + "] " + status
}

func clock(d time.Duration) string {
	s := int64(d.Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}
