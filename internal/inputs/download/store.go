package download

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"allpairs/internal/rank"
	"allpairs/io/input"
)

// A Store is a Downloader for a job that may need an input again, perhaps on
// another rank. It keeps downloads, and failures, for all the ranks of a host.
// It is safe for concurrent use.
type Store struct {
	*Downloader
	inputs iter.Seq[input.File]
}

// NewStore is like New. It takes all the inputs of the job, among which it finds controls for Reaches.
func NewStore(rt *rank.Runtime, o Options, inputs iter.Seq[input.File]) (*Store, error) {
	d, err := New(rt, o)
	if d == nil || err != nil {
		return nil, err
	}
	return &Store{d, inputs}, nil
}

// A Result is a Copy, or else a Failure.
type Result struct {
	Copy
	Failure *Failure
	Reached bool // other inputs can be downloaded, so the failure is the file's

	Fresh bool `json:"-"` // this call downloaded it
}

// Keep returns the host's copy of an input, which lasts until Take or the end of
// the job. If the host has none, it is downloaded as by Fetch.
func (s *Store) Keep(ctx context.Context, f input.File, hash string) (Result, error) {
	home := s.home(f)
	if err := os.MkdirAll(home, 0o777); err != nil {
		return Result{}, hostFault(f, s.hostDir, err)
	}
	unlock, err := lockAny(ctx, home+".lock")
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	if r, err := s.kept(f); !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	r, err := s.fetch(ctx, f, home, hash)
	if err != nil {
		return r, err
	}
	text, err := json.Marshal(r)
	if err == nil {
		err = os.WriteFile(home+".json", text, 0o666)
	}
	if err != nil {
		return r, hostFault(f, home, err)
	}
	return r, nil
}

// Take is Keep for the last use of an input. The copy, and the folder that holds
// only it, are the caller's to remove.
func (s *Store) Take(ctx context.Context, f input.File, hash string) (Result, error) {
	dir, err := os.MkdirTemp(s.hostDir, "taken")
	if err != nil {
		return Result{}, hostFault(f, s.hostDir, err)
	}
	if !s.Has(f) {
		return s.fetch(ctx, f, dir, hash)
	}
	unlock, err := lockAny(ctx, s.home(f)+".lock")
	if err != nil {
		return Result{}, err
	}
	r, err := s.kept(f)
	if err == nil && r.Failure == nil {
		taken := filepath.Join(dir, filepath.Base(r.Path))
		err = errors.Join(os.Remove(s.home(f)+".json"), os.Rename(r.Path, taken))
		r.Path = taken
	}
	if unlock(); errors.Is(err, fs.ErrNotExist) { // another rank took it first
		return s.fetch(ctx, f, dir, hash)
	}
	return r, err
}

// Has reports whether the host has kept an input, or its failure.
func (s *Store) Has(f input.File) bool {
	_, err := os.Stat(s.home(f) + ".json")
	return err == nil
}

// home is the folder for an input's copy. Its lock and its Result are beside it.
func (s *Store) home(f input.File) string {
	return filepath.Join(s.hostDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Remote.Identity))))
}

func (s *Store) kept(f input.File) (r Result, err error) {
	text, err := os.ReadFile(s.home(f) + ".json")
	if err == nil {
		err = json.Unmarshal(text, &r)
		r.Path = filepath.Join(s.home(f), filepath.Base(r.Path)) // JSON replaces bytes that are not UTF-8
	}
	return r, err
}

func (s *Store) fetch(ctx context.Context, f input.File, dir, hash string) (Result, error) {
	c, err := s.Fetch(ctx, f, dir, hash)
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		return Result{Copy: c, Fresh: true}, err
	}
	if failure.Changed {
		return Result{Failure: failure, Reached: true}, nil
	}
	reached, err := s.Reaches(ctx, f, failure, s.inputs)
	return Result{Failure: failure, Reached: reached}, err
}
