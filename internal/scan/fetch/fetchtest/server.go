// Package fetchtest is a loopback stand-in for Common Crawl's file and index
// servers, which can be made to fail in the ways that they do.
package fetchtest

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// Quick returns options under which retries and pauses take no time to speak of.
func Quick() fetch.Options {
	return fetch.Options{FirstWait: time.Millisecond, BlockPause: 50 * time.Millisecond, Attempts: 4, Rate: 1e6}
}

// A Request is one that the server has had.
type Request struct {
	Name  string // the path, without its first slash
	Query string
	Range string
	Try   int // counts the requests for Name, from 1
	At    time.Time
}

// A Fault answers in place of the server. The honest answer is next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc)

// A Server serves files by ranges, and indexes page by page.
type Server struct {
	URL string // ends in a slash

	mu       sync.Mutex
	files    map[string][]byte
	indexes  map[string][]Capture
	faults   func(Request) Fault
	requests []Request
	tries    map[string]int
	sent     int
}

// NewServer starts a server that ends with the test.
func NewServer(t testing.TB) *Server {
	s := &Server{files: map[string][]byte{}, indexes: map[string][]Capture{}, tries: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(s.handle))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/"
	return s
}

// Put adds or replaces a file, and returns its URL.
func (s *Server) Put(name string, data []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = data
	return s.URL + name
}

// Fail has choose pick the fault, or nil, for each later request.
func (s *Server) Fail(choose func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = choose
}

// Take returns the requests, and the bytes of files sent, since it was last called.
func (s *Server) Take() (requests []Request, sent int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, sent = s.requests, s.sent
	s.requests, s.sent = nil, 0
	return requests, sent
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	s.mu.Lock()
	s.tries[name]++
	request := Request{name, r.URL.RawQuery, r.Header.Get("Range"), s.tries[name], time.Now()}
	s.requests = append(s.requests, request)
	var fault Fault
	if s.faults != nil {
		fault = s.faults(request)
	}
	s.mu.Unlock()
	if fault != nil {
		fault(w, r, s.serve)
	} else {
		s.serve(w, r)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	s.mu.Lock()
	data, isFile := s.files[name]
	index, isIndex := s.indexes[name]
	s.mu.Unlock()
	switch {
	case isFile:
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(data)))
		http.ServeContent(counter{w, s}, r, name, time.Time{}, bytes.NewReader(data))
	case isIndex:
		serveIndex(w, r, index)
	default:
		http.NotFound(w, r)
	}
}

type counter struct {
	http.ResponseWriter
	server *Server
}

func (c counter) Write(p []byte) (int, error) {
	c.server.mu.Lock()
	c.server.sent += len(p)
	c.server.mu.Unlock()
	return c.ResponseWriter.Write(p)
}

// Status answers with a status code, and with header names and values in turn.
func Status(code int, header ...string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(code)
	}
}

// Cut sends half of the body and drops the connection.
func Cut(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	sendHalf(w, r, next)
	panic(http.ErrAbortHandler)
}

// Stall sends half of the body and then nothing, until the client leaves.
func Stall(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	sendHalf(w, r, next)
	<-r.Context().Done()
}

// NoRanges sends the whole file, whatever was asked for.
func NoRanges(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	r.Header.Del("Range")
	next(w, r)
}

func sendHalf(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	whole := httptest.NewRecorder()
	next(whole, r)
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2]) // the client may have left
	w.(http.Flusher).Flush()
}
