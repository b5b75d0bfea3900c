// Package comm is what ranks need to talk to each other, and an in-process
// implementation of it.
//
// It is exported for allpairs's own use and keeps working, but package spmd is
// the supported API.
package comm

import "errors"

// ErrOutOfStep is what every rank gets when the ranks meet in different
// collective calls, as they do after one has failed alone. Nothing was
// exchanged, and the Comm still works.
var ErrOutOfStep = errors.New("the ranks are out of step")

// Comm joins the ranks of a job.
//
// Each rank makes one call at a time, from any goroutine. Bcast, Gather and
// Alltoall are collective: all ranks call them in the same order. Waiting does
// not spin, and messages may have any length. Any error but ErrOutOfStep means
// that the job is broken: the caller must Abort. Data that were damaged on the
// way give such an error, and are never returned.
type Comm interface {
	Rank() int
	Size() int

	// Bcast returns root's b on every rank. Callers must not change the result.
	Bcast(root int, b []byte) ([]byte, error)

	// Gather returns each rank's b on root, by rank, and nil elsewhere. Lengths
	// may differ. The result is root's own, and b may be reused after the call.
	Gather(root int, b []byte) ([][]byte, error)

	// Alltoall delivers each parcel of send into a parcel of its peer's recv.
	// The parcels between two ranks match up in order, and both ranks must
	// agree on their number and lengths beforehand.
	Alltoall(send, recv []Parcel) error

	// Send queues a short message for one rank, which may be the caller, and
	// does not wait for it to be taken. Messages between two ranks keep their order.
	Send(to int, b []byte) error

	// Poll takes one message that Send queued for this rank, if there is any.
	Poll() (p Parcel, ok bool, err error)

	// Abort ends the job on every rank.
	Abort(status int)
}

// A Parcel is data on its way to or from another rank.
type Parcel struct {
	Peer int
	Data []byte
}
