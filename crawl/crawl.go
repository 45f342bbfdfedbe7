// Package crawl runs crawl strategies over a Fetcher, which is an archive or
// the network. It holds Threadmill's own strategy and the published baselines.
//
// A strategy sees a site only through its Session, so it knows nothing but the
// pages that it asked for, and every page that it asks for is counted.
package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/threadmill/threadmill/forum"
)

// A Strategy decides which pages of a site to fetch, and in what order.
type Strategy interface {
	// Crawl fetches pages through s, beginning at s.Start, until it has no more
	// to fetch or s returns an error, which it passes on.
	Crawl(s *Session) error
}

// A Fetcher gets pages. It does not follow redirects.
type Fetcher interface {
	// Fetch returns the response for a URL, or ErrMissing if there is none to
	// be had. Any other error ends the crawl. A URL may be asked for again, and
	// should then be answered from what was stored.
	Fetch(ctx context.Context, url string) (Page, error)
}

// ErrMissing is a Fetcher's answer for a URL that the archive lacks, or that
// may not or cannot be fetched from the network.
var ErrMissing = errors.New("page not available")

// A Page is one response.
type Page struct {
	// URL is where the page was captured. It may differ from the URL asked for
	// in scheme, "www." or percent-encoding.
	URL string
	// Status is the HTTP status, or 0 for a page that could not be had.
	Status int
	// Redirect is the absolute URL that a 3xx response points to.
	Redirect string
	// Links are absolute URLs without fragments, in page order.
	Links      []string
	CapturedAt time.Time
	// Type, where a Fetcher knows it, spares the baselines their own look at
	// the markup when they vote on the type of a page.
	Type forum.PageType
	// HTML loads the page's markup, in UTF-8. It is nil if the page has none.
	// Strategies that need only Links never pay for it.
	HTML func() (string, error)
}

// A Result is the record of one crawl. Each list names a URL once, in the
// order of the requests; every step of a redirect is a request of its own.
type Result struct {
	// Fetches are the pages of the crawl itself, by their Page.URL.
	Fetches []string
	// Samples are the pages fetched to learn from: the learning cost. One that
	// the crawl then asked for is in Fetches too.
	Samples []string
	// Missing are the URLs that the crawl asked for and the Fetcher lacks. They
	// are in neither of the other lists.
	Missing []string
}

// Options are the conditions of a crawl.
type Options struct {
	// Start is the URL of any page of the site.
	Start string
	// LearnPages is the most pages that a strategy may sample. If it is 0, each
	// takes what its method calls for.
	LearnPages int
}

// Run crawls one site. After an error the Result holds what was fetched so far.
func Run(ctx context.Context, strategy Strategy, fetcher Fetcher, options Options) (Result, error) {
	s := newSession(ctx, fetcher, options)
	err := strategy.Crawl(s)
	return s.result, err
}
