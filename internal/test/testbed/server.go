package testbed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

// A Server serves the files of a folder over HTTP on loopback, well or badly. It
// goes by the last part of a request's path, and ignores any password and query.
type Server struct {
	URL string // such as http://127.0.0.1:40000

	dir    string
	closed chan struct{}

	mu           sync.Mutex
	scripts      map[string][]Reply
	requests     map[string]int
	active, peak int
	serial       int // of the latest request
	holdFor      int
	released     chan struct{}
}

// A Reply is a way to answer a request for a file.
type Reply int

const (
	Whole     Reply = iota
	Stall           // sends half, and then nothing until the client goes
	Fail            // status 503
	NotFound        // status 404
	Cut             // promises the whole file, and sends half
	CutUnseen       // sends half as if it were the whole, so the client succeeds
	Empty           // status 200, and no bytes
	ErrorPage       // status 200, and HTML
	Different       // the file and then a FASTA record that no other reply has
)

// Serve starts a server that lasts as long as the test.
func Serve(t testing.TB, dir string) *Server {
	s := &Server{dir: dir, closed: make(chan struct{}), scripts: map[string][]Reply{}, requests: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.closed)
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Curl returns a value for --download that uses no proxy and no settings of the user's.
func Curl(t testing.TB) string {
	return Need(t, "curl") + " -q --noproxy '*' -gfsS {url} -o {out}"
}

// Rclone returns a value for --download, under which "web:NAME" is a file of the server.
func (s *Server) Rclone(t testing.TB) string {
	return "RCLONE_CONFIG_WEB_TYPE=http RCLONE_CONFIG_WEB_URL=" + s.URL + " " + Need(t, "rclone") +
		" --config /dev/null --retries 1 --low-level-retries 1 copyto {url} {out}"
}

// Script sets the replies to the next requests for a file. The last one repeats.
func (s *Server) Script(name string, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[name] = replies
}

// HoldUntil keeps back all replies until so many requests are open at once.
func (s *Server) HoldUntil(requests int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holdFor, s.released = requests, make(chan struct{})
}

// Requests returns how many GET requests there have been for a file.
func (s *Server) Requests(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[name]
}

// TakeRequests returns the number of GET requests for each file, and starts the counts again.
func (s *Server) TakeRequests() (byName map[string]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	byName, s.requests = s.requests, map[string]int{}
	return byName
}

// Open returns how many requests are held or stalled now, and the most that have been open at once.
func (s *Server) Open() (now, peak int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.active, s.peak
}

// begin counts a request. It returns the reply, and a channel to wait for unless it is nil.
func (s *Server) begin(name string) (reply Reply, serial int, released chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[name]++
	s.active++
	s.peak = max(s.peak, s.active)
	if s.active == s.holdFor {
		close(s.released)
		s.holdFor = 0
	}
	if script := s.scripts[name]; len(script) > 0 {
		reply, s.scripts[name] = script[0], script[min(1, len(script)-1):]
	}
	s.serial++
	return reply, s.serial, s.released
}

func (s *Server) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	reply := Whole
	if r.Method == http.MethodGet { // rclone first asks for the size
		var serial int
		var released chan struct{}
		reply, serial, released = s.begin(name)
		if released != nil {
			s.await(r, released)
		}
		if reply == Stall {
			defer s.end()
		} else {
			s.end() // before the reply, on which a client may at once make its next request
		}
		if reply == Different {
			data = fmt.Appendf(data, ">reply%d\nACGTACGTACGT\n", serial)
		}
	}
	switch {
	case err != nil || reply == NotFound:
		http.NotFound(w, r)
		return
	case reply == Fail:
		http.Error(w, "try again later", http.StatusServiceUnavailable)
		return
	case reply == CutUnseen:
		data = data[:len(data)/2]
	case reply == Empty:
		data = nil
	case reply == ErrorPage:
		data = []byte("<!DOCTYPE html><html><body>Please sign in</body></html>\n")
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	if reply == Cut || reply == Stall {
		data = data[:len(data)/2]
	}
	w.Write(data)
	if reply == Stall {
		http.NewResponseController(w).Flush()
		s.await(r, nil)
	}
}

func (s *Server) await(r *http.Request, event chan struct{}) {
	select {
	case <-event:
	case <-r.Context().Done():
	case <-s.closed:
	}
}
