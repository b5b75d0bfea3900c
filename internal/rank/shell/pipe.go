package shell

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A pipe carries one of a command's streams to a writer. Those of os/exec would
// drop the end of the stream, and report success, if the writer were slow.
type pipe struct {
	r, w *os.File
	done chan struct{}

	// These are set once done is closed.
	bytes int64
	held  bool // a program still had it open at the deadline
	err   error
}

func newPipe(dst io.Writer) (*pipe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{r: r, w: w, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer r.Close()
		p.bytes, p.err = io.Copy(dst, r)
		if p.held = errors.Is(p.err, os.ErrDeadlineExceeded); p.held {
			p.err = p.copyRest(dst)
		}
	}()
	return p, nil
}

// copyRest copies what is in the pipe now.
func (p *pipe) copyRest(dst io.Writer) error {
	waiting, err := unix.IoctlGetInt(int(p.r.Fd()), unix.TIOCINQ)
	if err != nil {
		return err
	}
	p.r.SetReadDeadline(time.Time{})
	n, err := io.CopyN(dst, p.r, int64(waiting))
	p.bytes += n
	return err
}

// finish waits for the end of the stream, but for no program past the deadline.
func (p *pipe) finish(deadline time.Time) {
	p.w.Close()
	p.r.SetReadDeadline(deadline)
	<-p.done
}
