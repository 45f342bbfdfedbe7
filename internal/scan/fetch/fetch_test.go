package fetch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	. "github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
)

func content() []byte {
	data := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func read(ctx context.Context, c *fetch.Client, url string, offset, length int64) ([]byte, error) {
	stream, err := c.Open(ctx, url, offset, length)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return io.ReadAll(stream)
}

// inTurn uses one fault for each request, and then none.
func inTurn(faults ...Fault) func(Request) Fault {
	return func(Request) (fault Fault) {
		if len(faults) > 0 {
			fault, faults = faults[0], faults[1:]
		}
		return fault
	}
}

func always(fault Fault) func(Request) Fault { return func(Request) Fault { return fault } }

func ranges(s *Server) (asked []string) {
	requests, _ := s.Take()
	for _, r := range requests {
		asked = append(asked, r.Range)
	}
	return asked
}

func TestRecovers(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) { <-r.Context().Done() }
	capped := func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		r.Header.Set("Range", "bytes=0-9")
		next(w, r)
	}
	for name, c := range map[string]struct {
		faults []Fault
		asked  []string
	}{
		"busy":                {[]Fault{Status(503), Status(429), Status(500)}, []string{"", "", "", ""}},
		"cut twice":           {[]Fault{Cut, Cut}, []string{"", "bytes=50000-99999", "bytes=75000-99999"}},
		"stalled":             {[]Fault{Stall}, []string{"", "bytes=50000-99999"}},
		"no answer":           {[]Fault{silent}, []string{"", ""}},
		"cut, with no ranges": {[]Fault{Cut, NoRanges}, []string{"", "bytes=50000-99999"}},
		"a short range":       {[]Fault{capped}, []string{"", "bytes=10-99999"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, opts := NewServer(t), Quick()
			opts.StallTimeout = time.Second
			server.Fail(inTurn(c.faults...))
			got, err := read(t.Context(), fetch.New(opts), server.Put("a", content()), 0, fetch.ToEnd)
			if err != nil || !bytes.Equal(got, content()) {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
			if asked := ranges(server); !slices.Equal(asked, c.asked) {
				t.Errorf("asked for %q, want %q", asked, c.asked)
			}
		})
	}
}

func TestAnyRangeSurvivesAnyFaults(t *testing.T) {
	server, data, opts := NewServer(t), content(), Quick()
	opts.Attempts, opts.FirstWait = 10, time.Microsecond
	url, client := server.Put("a", data), fetch.New(opts)
	rapid.Check(t, func(t *rapid.T) {
		offset := rapid.IntRange(0, len(data)-1).Draw(t, "offset")
		length := rapid.IntRange(1, len(data)).Draw(t, "length")
		server.Fail(inTurn(rapid.SliceOfN(rapid.SampledFrom([]Fault{Cut, Status(503), Status(502)}), 0, 6).Draw(t, "faults")...))
		got, err := read(t.Context(), client, url, int64(offset), int64(length))
		if err != nil || !bytes.Equal(got, data[offset:min(offset+length, len(data))]) {
			t.Fatalf("got %d bytes, %v", len(got), err)
		}
	})
}

func TestGivesUp(t *testing.T) {
	for name, c := range map[string]struct {
		fault    Fault
		offset   int64
		requests int
		is       error
		says     string
	}{
		"missing":          {fault: Status(404), requests: 1, is: fs.ErrNotExist, says: "404 Not Found"},
		"forbidden":        {fault: Status(403), requests: 1, says: "403 Forbidden"},
		"always busy":      {fault: Status(503), requests: 4, says: "503 Service Unavailable (4 attempts)"},
		"busy for a day":   {fault: Status(503, "Retry-After", "86400"), requests: 1, says: "503"},
		"no ranges":        {fault: NoRanges, offset: 5, requests: 1, is: fetch.ErrNoRanges},
		"past the end":     {offset: 1 << 20, requests: 1, is: fetch.ErrPastEnd},
		"the wrong range":  {fault: Status(206, "Content-Range", "bytes 9-10/20"), offset: 5, requests: 1, says: "starts at 9"},
		"endless redirect": {fault: Status(302, "Location", "/a"), requests: 10, says: "redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			server := NewServer(t)
			server.Fail(always(c.fault))
			url := server.Put("a", content())
			_, err := read(t.Context(), fetch.New(Quick()), url, c.offset, 10)
			if !fetch.Failed(err) || c.is != nil && !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), url) {
				t.Errorf("error: %v", err)
			}
			if got := len(ranges(server)); got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestNeverJoinsTwoVersionsOfAFile(t *testing.T) {
	server := NewServer(t)
	server.Fail(inTurn(Cut))
	stream, err := fetch.New(Quick()).Open(t.Context(), server.Put("a", content()), 0, fetch.ToEnd)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	server.Put("a", make([]byte, len(content())))
	if _, err := io.ReadAll(stream); !fetch.Failed(err) || !strings.Contains(err.Error(), "changed") {
		t.Errorf("error: %v", err)
	}
}

func TestSlowReaderIsNoStall(t *testing.T) {
	t.Parallel()
	server, opts := NewServer(t), Quick()
	opts.StallTimeout = 500 * time.Millisecond
	stream, err := fetch.New(opts).Open(t.Context(), server.Put("a", content()), 0, fetch.ToEnd)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(2 * opts.StallTimeout)
	if _, err := io.ReadAll(stream); err != nil || len(ranges(server)) != 1 {
		t.Errorf("it reconnected, or failed: %v", err)
	}
}

func TestRetryAfterAsADate(t *testing.T) {
	header := http.Header{"Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}, "Retry-After": {"Mon, 02 Jan 2006 15:06:05 GMT"}}
	if got := fetch.RetryAfter(header, time.Now()); got != 2*time.Minute {
		t.Errorf("pause %v, want 2m by the server's clock", got)
	}
}

func TestHonoursRetryAfter(t *testing.T) {
	t.Parallel()
	server := NewServer(t)
	server.Fail(inTurn(Status(429, "Retry-After", "1")))
	_, err := read(t.Context(), fetch.New(Quick()), server.Put("a", content()), 0, 10)
	if requests, _ := server.Take(); err != nil || requests[1].At.Sub(requests[0].At) < time.Second {
		t.Errorf("requests %v, error %v", requests, err)
	}
}

// readMany reads n files at once, and returns each one's error.
func readMany(t *testing.T, server *Server, client *fetch.Client, n int) []error {
	errs := make([]error, n)
	var readers sync.WaitGroup
	for i := range n {
		readers.Go(func() { _, errs[i] = read(t.Context(), client, server.Put(fmt.Sprint(i), []byte("x")), 0, fetch.ToEnd) })
	}
	readers.Wait()
	return errs
}

func TestBlockPausesEveryRequest(t *testing.T) {
	server, opts := NewServer(t), Quick()
	opts.Connections = 1
	server.Fail(inTurn(Status(403)))
	if err := errors.Join(readMany(t, server, fetch.New(opts, server.URL), 1)...); err != nil {
		t.Fatal(err)
	}
	server.Take()
	server.Fail(inTurn(Status(403)))
	err := errors.Join(readMany(t, server, fetch.New(opts, server.URL), 5)...)
	if requests, _ := server.Take(); err != nil || len(requests) != 6 || requests[1].At.Sub(requests[0].At) < opts.BlockPause {
		t.Errorf("requests %v, error %v", requests, err)
	}
}

func TestLastingBlockStopsEveryRequest(t *testing.T) {
	server, opts := NewServer(t), Quick()
	opts.Connections = 2
	server.Fail(always(Status(403)))
	for _, err := range readMany(t, server, fetch.New(opts, server.URL), 20) {
		if !errors.Is(err, fetch.ErrBlocked) {
			t.Fatalf("error: %v", err)
		}
	}
	if got := len(ranges(server)); got > 2*opts.Connections {
		t.Errorf("%d requests, want only those in flight before and after the pause", got)
	}
}

func TestOneRefusedFileCannotPauseTheOthersForEver(t *testing.T) {
	server := NewServer(t)
	client := fetch.New(Quick(), server.URL)
	other := server.Put("other", []byte("x"))
	server.Fail(func(r Request) Fault {
		if r.Name == "other" {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			if _, err := read(t.Context(), client, other, 0, 1); err != nil { // a success before each refusal
				t.Error(err)
			}
			w.WriteHeader(http.StatusForbidden)
		}
	})
	if _, err := read(t.Context(), client, server.URL+"refused", 0, 1); !errors.Is(err, fetch.ErrBlocked) {
		t.Errorf("error: %v", err)
	}
}

func TestStopsAskingAServerThatIsDown(t *testing.T) {
	server, client := NewServer(t), fetch.New(Quick())
	server.Fail(always(Status(500)))
	readMany(t, server, client, 20)
	server.Take()
	if _, err := read(t.Context(), client, server.URL+"next", 0, 1); !errors.Is(err, fetch.ErrBlocked) || len(ranges(server)) > 0 {
		t.Errorf("error: %v", err)
	}
}

func TestKeepsConnectionsFew(t *testing.T) {
	server, opts := NewServer(t), Quick()
	opts.Connections = 3
	var open atomic.Int32
	server.Fail(always(func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if n := open.Add(1); n > 3 {
			t.Errorf("%d requests at once", n)
		}
		time.Sleep(5 * time.Millisecond)
		open.Add(-1)
		next(w, r)
	}))
	if err := errors.Join(readMany(t, server, fetch.New(opts), 20)...); err != nil {
		t.Error(err)
	}
}

func TestCancellationIsNoFailedFetch(t *testing.T) {
	server := NewServer(t)
	ctx, cancel := context.WithCancel(t.Context())
	server.Fail(func(Request) Fault {
		cancel()
		return Stall
	})
	if _, err := read(ctx, fetch.New(Quick()), server.Put("a", content()), 0, fetch.ToEnd); !errors.Is(err, context.Canceled) || fetch.Failed(err) {
		t.Errorf("error: %v", err)
	}
}

// A bucket, to a reader, is an HTTP server with its name in the path.
func TestS3StreamsResumeToo(t *testing.T) {
	server, client := NewServer(t), fetch.New(Quick())
	storetest.UseEndpoint(t, server.URL)
	bucket := "b" + strings.Trim(server.URL[strings.LastIndexByte(server.URL, ':'):], ":/")
	server.Put(bucket+"/a", content())
	if _, _, err := store.OpenBucket(t.Context(), "s3://"+bucket); err != nil { // which asks for its region
		t.Fatal(err)
	}
	server.Take()
	server.Fail(inTurn(Status(503), Cut))
	got, err := read(t.Context(), client, "s3://"+bucket+"/a", 0, fetch.ToEnd)
	if asked := ranges(server); err != nil || !bytes.Equal(got, content()) || !slices.Equal(asked, []string{"", "", "bytes=50000-99999"}) {
		t.Errorf("got %d bytes by %q, %v", len(got), asked, err)
	}
	server.Fail(always(Status(503)))
	if _, err = read(t.Context(), client, "s3://"+bucket+"/a", 0, 1); len(ranges(server)) != Quick().Attempts {
		t.Errorf("the SDK retried as well: %v", err)
	}
	server.Fail(nil)
	if _, err := read(t.Context(), client, "s3://"+bucket+"/missing", 0, 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error: %v", err)
	}
}

func TestRateSpacesAllRequestsToAServer(t *testing.T) {
	server, options := NewServer(t), Quick()
	options.Rate = 200
	client, url, start := fetch.New(options), server.Put("a", content()), time.Now()
	var readers sync.WaitGroup
	for i := range 21 {
		readers.Go(func() {
			if _, err := read(t.Context(), client, url, int64(i), 1); err != nil {
				t.Error(err)
			}
		})
	}
	// Only a lower bound, which no slow machine can break.
	if readers.Wait(); time.Since(start) < 20*time.Second/200 {
		t.Errorf("21 requests took %v", time.Since(start))
	}
}

func TestAnExpiredTokenStopsAllRequests(t *testing.T) {
	server := NewServer(t)
	storetest.UseEndpoint(t, server.URL)
	server.Fail(func(Request) Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			http.Error(w, "<Error><Code>ExpiredToken</Code><Message>too late</Message></Error>", http.StatusBadRequest)
		}
	})
	client := fetch.New(Quick())
	for _, name := range []string{"a", "b"} {
		server.Take()
		if _, err := read(t.Context(), client, "s3://expired/"+name, 0, fetch.ToEnd); !errors.Is(err, fetch.ErrBlocked) || !strings.Contains(err.Error(), "expired") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if requests, _ := server.Take(); len(requests) > 0 {
		t.Errorf("the second file was asked for: %v", requests)
	}
}
