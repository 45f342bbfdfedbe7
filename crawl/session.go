package crawl

import (
	"context"
	"errors"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// maxRedirects is the longest chain that is followed. Forums need two or three
// steps, and a loop must end.
const maxRedirects = 5

// A Session is a strategy's only view of a site, and keeps its accounts. It
// follows redirects, and never leaves the site.
type Session struct {
	ctx     context.Context
	fetcher Fetcher
	options Options
	site    string
	result  Result
	fetched map[string]bool
	sampled map[string]bool
}

func newSession(ctx context.Context, fetcher Fetcher, options Options) *Session {
	return &Session{
		ctx: ctx, fetcher: fetcher, options: options, site: urls.Site(options.Start),
		fetched: map[string]bool{}, sampled: map[string]bool{},
	}
}

// Start returns the URL at which the crawl begins.
func (s *Session) Start() string { return s.options.Start }

// OnSite reports whether a URL belongs to the site being crawled.
func (s *Session) OnSite(url string) bool { return urls.Site(url) == s.site }

// Fetch gets a page for the crawl. A page that cannot be had is no error: it
// has Status 0 and no links. Asking for a URL again costs nothing.
func (s *Session) Fetch(url string) (Page, error) { return s.follow(url, s.fetchOne) }

// Sample gets a page to learn from, like Fetch, but counts it as learning cost.
// Once the budget is spent, a page not sampled before has Status 0.
func (s *Session) Sample(url string) (Page, error) { return s.follow(url, s.sampleOne) }

// CanSample reports whether the learning budget allows another page.
func (s *Session) CanSample() bool {
	return s.options.LearnPages == 0 || len(s.result.Samples) < s.options.LearnPages
}

func (s *Session) follow(url string, get func(string) (Page, error)) (Page, error) {
	for range maxRedirects + 1 {
		if err := s.ctx.Err(); err != nil {
			return Page{}, err
		}
		if !s.OnSite(url) {
			break
		}
		page, err := get(url)
		if errors.Is(err, ErrMissing) {
			break
		}
		if err != nil || page.Redirect == "" {
			return page, err
		}
		url = page.Redirect
	}
	return Page{URL: url}, nil
}

func (s *Session) fetchOne(url string) (Page, error) {
	page, err := s.fetcher.Fetch(s.ctx, url)
	switch {
	case err == nil:
		record(s.fetched, &s.result.Fetches, page.URL)
	case errors.Is(err, ErrMissing):
		record(s.fetched, &s.result.Missing, url)
	}
	return page, err
}

func (s *Session) sampleOne(url string) (Page, error) {
	if !s.CanSample() && !s.sampled[urls.Key(url)] {
		return Page{}, ErrMissing
	}
	page, err := s.fetcher.Fetch(s.ctx, url)
	if err == nil {
		record(s.sampled, &s.result.Samples, page.URL)
	}
	return page, err
}

func record(seen map[string]bool, list *[]string, url string) {
	if key := urls.Key(url); !seen[key] {
		seen[key] = true
		*list = append(*list, url)
	}
}
