// Package fetch reads remote files, over HTTP or from S3, as streams that
// outlast a busy server and a broken connection. It keeps nothing on disk.
//
// A request that may succeed later is repeated after a wait that doubles, and
// a cut or stalled body goes on from the byte where it stopped. What one
// request learns about a server (slow down, blocked) holds for all the others.
package fetch

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"
)

// The defaults of Options.
const (
	// DefaultConnections is within the ten that Common Crawl advises.
	DefaultConnections = 8
	// DefaultAttempts outlasts a busy hour: from the seventh on, each waits a minute.
	DefaultAttempts = 70
	// DefaultRate is a pace at which Common Crawl serves small ranges even when it is busy.
	DefaultRate         = 10
	DefaultStallTimeout = 30 * time.Second
	DefaultBlockPause   = time.Minute
	// DefaultFirstWait is the least that Common Crawl asks for between retries.
	DefaultFirstWait = time.Second
)

const (
	maxWait = time.Minute
	// maxRetryAfter is the longest wait that a server may ask for. Past it the
	// file is better left to the next run.
	maxRetryAfter = 10 * time.Minute
	// unreachableAttempts is for a server that takes no connection at all,
	// which is more often a mistyped address than a passing fault.
	unreachableAttempts = 3
)

// Options tune a Client. A zero field takes its default.
type Options struct {
	Connections  int           // requests in flight at once
	Attempts     int           // requests in a row that may bring no new byte
	Rate         float64       // requests a second to one server
	FirstWait    time.Duration // before the second attempt
	StallTimeout time.Duration // of silence, after which a connection is dropped
	BlockPause   time.Duration // of all requests, after a 403 that means a block
	UserAgent    string
	Log          *slog.Logger // told of each wait; nil for silence
}

// A Client fetches files. It is safe for concurrent use.
type Client struct {
	opts     Options
	blocking []string
	slots    *semaphore.Weighted
	http     *http.Client

	mu      sync.Mutex
	servers map[string]*server
}

// New returns a client. Under the URL prefixes in blocking, and on Common
// Crawl's own hosts, a 403 means that the client is blocked for asking too
// much, and not that one file is forbidden.
func New(opts Options, blocking ...string) *Client {
	opts.Connections = cmp.Or(opts.Connections, DefaultConnections)
	opts.Attempts = cmp.Or(opts.Attempts, DefaultAttempts)
	opts.Rate = cmp.Or(opts.Rate, DefaultRate)
	opts.FirstWait = cmp.Or(opts.FirstWait, DefaultFirstWait)
	opts.StallTimeout = cmp.Or(opts.StallTimeout, DefaultStallTimeout)
	opts.BlockPause = cmp.Or(opts.BlockPause, DefaultBlockPause)
	opts.UserAgent = cmp.Or(opts.UserAgent, "threadmill")
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	c := &Client{
		opts:     opts,
		blocking: blocking,
		slots:    semaphore.NewWeighted(int64(opts.Connections)),
		servers:  map[string]*server{},
	}
	c.http = c.newHTTPClient()
	return c
}

// Options returns the client's options, with the defaults filled in.
func (c *Client) Options() Options { return c.opts }

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// IsURL says whether name is something that a Client can fetch.
func IsURL(name string) bool {
	scheme, _, ok := strings.Cut(name, "://")
	return ok && (scheme == "http" || scheme == "https" || scheme == "s3")
}

// host gives the host, or the bucket, of a URL.
func host(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

func (c *Client) serverOf(url string) *server {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := host(url)
	if c.servers[name] == nil {
		c.servers[name] = &server{name: name, interval: time.Duration(float64(time.Second) / c.opts.Rate)}
	}
	return c.servers[name]
}

func (c *Client) blocksWith403(url string) bool {
	for _, prefix := range c.blocking {
		if strings.HasPrefix(url, prefix) {
			return true
		}
	}
	return strings.HasSuffix(host(url), ".commoncrawl.org")
}

// newWaits gives waits that double from FirstWait, each up to a quarter longer.
// That keeps the tasks of a cluster from returning all at once.
func (c *Client) newWaits() backoff.ExponentialBackOff {
	return backoff.ExponentialBackOff{
		InitialInterval: min(c.opts.FirstWait, maxWait) * 9 / 8, MaxInterval: maxWait * 9 / 8, RandomizationFactor: 1.0 / 9, Multiplier: 2,
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timer.C:
		return nil
	}
}
