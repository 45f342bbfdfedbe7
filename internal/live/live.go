// Package live crawls a forum on the network into a WARC file. It is the
// polite crawl.Fetcher under the strategy that the replay measures.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/version"
)

// The defaults of Options.
const (
	DefaultDelay    = time.Second
	DefaultTimeout  = 30 * time.Second
	DefaultMaxBytes = 8 << 20 // the longest thread pages have one or two MiB
)

// DefaultUserAgent names the crawler. Its first word selects the rules of robots.txt.
func DefaultUserAgent() string { return software + version.String() + " (forum archiving crawler)" }

// Options describes a crawl. URL and WARC are required.
type Options struct {
	// URL is any page of the site.
	URL string
	// WARC is the file to write, or to resume.
	WARC string
	// Since is an earlier output folder, whose unchanged boards and threads are left out.
	Since string
	// Delay is the least time from the end of a response to the next request.
	Delay time.Duration
	// MaxPages bounds the fetches, those of a resumed file included; 0 is no bound.
	MaxPages int
	// Timeout and MaxBytes bound each response.
	Timeout   time.Duration
	MaxBytes  int64
	UserAgent string
	// Progress is called after every request, and Notify with a line for the user.
	Progress func(Counts)
	Notify   func(string)
}

// Counts says how a crawl is going, or how it went.
type Counts struct {
	// Fetches counts the URLs that were requested for the file, robots.txt
	// aside. Requested is the part of them that this process made.
	Fetches, Requested int
	// Failed pages are tried again by the next crawl. Cut pages were too large.
	Failed, Cut int
	// Forbidden counts the links that robots.txt kept the crawl from.
	Forbidden            int
	Threads, ThreadPages int
	// Listed counts the threads that fetched index pages list, and ListedFound
	// those of them that were fetched. Unchanged threads are in neither.
	Listed, ListedFound, Unchanged int
	// Announced is the number of threads that the entry page gives for its boards.
	Announced int
	// Limited says that the crawl stopped at MaxPages.
	Limited bool
}

// Crawl fetches a forum. The Counts are valid after an error too, and the file
// is then whole and can be resumed.
func Crawl(ctx context.Context, options Options) (counts Counts, err error) {
	options.fillDefaults()
	f := &fetcher{
		options: options, site: urls.Site(options.URL), client: newClient(options),
		robots: map[string]robotsFile{}, refused: map[string]refusal{}, gated: map[string]bool{},
		tally: tally{listed: map[string]bool{}, found: map[string]bool{}, unchanged: map[string]bool{}},
	}
	defer f.client.transport.CloseIdleConnections()
	strategy, err := f.strategy()
	if err != nil {
		return counts, err
	}
	if f.warc, err = openWARC(options.WARC, f.site, f.client.jar); err != nil {
		return counts, err
	}
	defer func() { err = errors.Join(err, f.warc.close()) }()
	if n := len(f.warc.pages); n > 0 {
		options.Notify(fmt.Sprintf("resuming: %s holds %d fetches", options.WARC, n))
	}
	if err = f.checkStart(ctx); err == nil {
		_, err = crawl.Run(ctx, strategy, f, crawl.Options{Start: options.URL})
	}
	if f.Limited && (errors.Is(err, crawl.ErrNoForum) || errors.Is(err, crawl.ErrMissing)) {
		err = nil
	}
	return f.counts(), err
}

func (o *Options) fillDefaults() {
	o.URL = urls.StripSession(urls.Drop(o.URL, nil))
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.MaxBytes = cmp.Or(o.MaxBytes, DefaultMaxBytes)
	o.UserAgent = cmp.Or(o.UserAgent, DefaultUserAgent())
	if o.Progress == nil {
		o.Progress = func(Counts) {}
	}
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
}

func (f *fetcher) strategy() (crawl.Threadmill, error) {
	if f.options.Since == "" {
		return crawl.Threadmill{Visit: func(page forum.Page) { f.note(page, func(forum.Thread) bool { return false }) }}, nil
	}
	earlier, err := readEarlier(f.options.Since, f.site)
	if err != nil {
		return crawl.Threadmill{}, err
	}
	return crawl.Threadmill{Models: earlier.models, Skip: earlier.skip, Visit: func(page forum.Page) {
		earlier.compare(page)
		f.note(page, func(t forum.Thread) bool { return earlier.skipsThread(t.ID) })
	}}, nil
}

// checkStart explains a start that cannot be had, which a strategy would pass
// over in silence.
func (f *fetcher) checkStart(ctx context.Context) error {
	address := f.options.URL
	for range maxRedirects + 1 {
		page, err := f.Fetch(ctx, address)
		switch {
		case errors.Is(err, crawl.ErrMissing) && address != f.options.URL:
			return fmt.Errorf("%s redirects to %s, which was not fetched: %w", f.options.URL, address, err)
		case errors.Is(err, crawl.ErrMissing):
			return fmt.Errorf("cannot fetch %s: %w", address, err)
		case err != nil || page.Status == http.StatusOK:
			return err
		case page.Redirect == "":
			return fmt.Errorf("%s: HTTP %d %s", address, page.Status, http.StatusText(page.Status))
		}
		address = page.Redirect
	}
	return fmt.Errorf("%s: too many redirects", f.options.URL)
}

// A tally counts what the strategy has found.
type tally struct {
	Counts
	listed, found, unchanged map[string]bool // threads, by id
}

func (t *tally) note(page forum.Page, isUnchanged func(forum.Thread) bool) {
	if page.Type == forum.ThreadPage {
		t.ThreadPages++
		if page.Thread != nil {
			t.join(page.Thread.ID, t.found, t.listed)
		}
		return
	}
	for _, board := range page.Boards {
		if page.Type == forum.EntryPage && board.Threads != nil {
			t.Announced += *board.Threads
		}
	}
	for _, thread := range page.Threads {
		if isUnchanged(thread) {
			t.unchanged[thread.ID] = true
		} else {
			t.join(thread.ID, t.listed, t.found)
		}
	}
}

// join adds a thread to one set, and counts it once it is in both.
func (t *tally) join(id string, set, other map[string]bool) {
	if !set[id] && other[id] {
		t.ListedFound++
	}
	set[id] = true
}

func (f *fetcher) counts() Counts {
	c := f.Counts
	c.Fetches = len(f.warc.pages) + c.Failed
	c.Threads, c.Listed, c.Unchanged = len(f.found), len(f.listed), len(f.unchanged)
	return c
}
