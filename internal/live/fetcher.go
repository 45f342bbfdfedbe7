package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// maxFailuresInRow is how many pages may fail or be refused
	// before the start page is asked whether the whole site is down.
	maxFailuresInRow = 3
	// maxURLBytes stops paths that grow with every relative link.
	maxURLBytes = 2048
)

// A refusal says why a URL was not fetched. To a strategy the page is missing.
type refusal string

func (r refusal) Error() string { return string(r) }
func (r refusal) Unwrap() error { return crawl.ErrMissing }

// A fetcher is the crawl.Fetcher of a live site. Every request passes its
// guards, whatever the strategy asks for.
type fetcher struct {
	options Options
	site    string
	client  *client
	warc    *warcFile
	robots  map[string]robotsFile // by origin
	// unsaved are robots.txt exchanges, which wait for the next page so that
	// repeating a finished crawl leaves the file as it is.
	unsaved       []archive.Capture
	refused       map[string]refusal // by requestKey
	gated         map[string]bool    // requested again for a cookie
	failuresInRow int
	tally
}

// Fetch implements crawl.Fetcher.
func (f *fetcher) Fetch(ctx context.Context, address string) (crawl.Page, error) {
	key := requestKey(address)
	at, stored := f.warc.pages[key]
	if !stored {
		if why, ok := f.refused[key]; ok {
			return crawl.Page{}, why
		}
		var err error
		if at, err = f.download(ctx, key); err != nil {
			if why := refusal(""); errors.As(err, &why) {
				f.refused[key] = why
			}
			return crawl.Page{}, err
		}
	}
	response, err := f.warc.read(at)
	if unreadable := new(archive.RecordError); errors.As(err, &unreadable) {
		return crawl.Page{}, refusal(unreadable.Err.Error())
	} else if err != nil {
		return crawl.Page{}, err
	}
	return crawl.PageOf(response), nil
}

func (f *fetcher) download(ctx context.Context, address string) (span, error) {
	if err := f.admit(ctx, address); err != nil {
		return span{}, err
	}
	if f.options.MaxPages > 0 && f.counts().Fetches >= f.options.MaxPages {
		// The strategy goes on over the stored pages, so that all of them are counted.
		f.Limited = true
		return span{}, refusal("the page limit is reached")
	}
	capture, err := f.client.get(ctx, address, f.options.MaxBytes)
	var failed *failure
	if err != nil && !errors.As(err, &failed) {
		return span{}, err
	}
	f.Requested++
	defer func() { f.options.Progress(f.counts()) }()
	at, err := f.save(capture)
	if err != nil {
		return span{}, err
	}
	if err := f.checkHealth(ctx, failed != nil || capture.Status == http.StatusForbidden); err != nil {
		return span{}, err
	}
	if failed != nil {
		f.Failed++
		f.options.Notify(failed.Error() + "; giving up on this page")
		return span{}, refusal(failed.cause.Error())
	}
	if capture.Truncated != "" {
		f.Cut++
		f.options.Notify(fmt.Sprintf("%s: cut at the limit of %d bytes", address, f.options.MaxBytes))
	}
	f.passCookieGate(capture)
	return at, nil
}

func (f *fetcher) save(capture archive.Capture) (at span, err error) {
	if capture.Status == 0 {
		return at, nil
	}
	err = f.warc.begin(f.options)
	for _, next := range append(f.unsaved, capture) {
		if err == nil {
			at, err = f.warc.add(next)
		}
	}
	f.unsaved = nil
	return at, err
}

// checkHealth ends the crawl if the site is down or has blocked the crawler. It
// asks the start page, since one broken or closed board must not end every
// crawl at the same place.
func (f *fetcher) checkHealth(ctx context.Context, failed bool) error {
	if f.failuresInRow++; !failed {
		f.failuresInRow = 0
	}
	if f.failuresInRow < maxFailuresInRow {
		return nil
	}
	f.failuresInRow = 0
	capture, err := f.client.get(ctx, requestKey(f.options.URL), f.options.MaxBytes)
	if err != nil {
		return fmt.Errorf("the site has stopped answering: %w; repeat the command to resume", err)
	} else if capture.Status == http.StatusForbidden {
		return fmt.Errorf("%s now answers 403 Forbidden: the site may have blocked the crawler", f.options.URL)
	}
	return nil
}

// passCookieGate lets a URL be requested a second time if a site redirects back
// to it after setting a cookie.
func (f *fetcher) passCookieGate(capture archive.Capture) {
	if capture.Status/100 != 3 || capture.Header.Get("Set-Cookie") == "" {
		return
	}
	target := requestKey(resolve(capture.URL, capture.Header.Get("Location")))
	if f.warc.pages[target].status/100 == 3 && !f.gated[target] {
		f.gated[target] = true
		delete(f.warc.pages, target)
	}
}

// admit returns a refusal for a URL that must not be requested.
func (f *fetcher) admit(ctx context.Context, address string) error {
	switch {
	case !f.onSite(address):
		return refusal("it is not on the site " + f.site)
	case len(address) > maxURLBytes:
		return refusal("the URL is too long")
	case urls.Acts(address):
		return refusal("it looks like a link that acts")
	}
	rules, err := f.rulesFor(ctx, urls.Origin(address))
	if err != nil {
		return err
	}
	_, target := urls.Split(address)
	if target == robotsPath {
		return refusal("it is no page")
	}
	// A server would take "/a/../b" for "/b", so that must be allowed too.
	if _, plain := urls.Split(resolve(address, target)); !rules.Allows(target) || !rules.Allows(plain) {
		f.Forbidden++
		return refusal("robots.txt forbids it")
	}
	return nil
}

// onSite judges the host that net/http would connect to.
func (f *fetcher) onSite(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.User == nil && urls.Site(u.Scheme+"://"+u.Host) == f.site
}

func resolve(base, reference string) string {
	from, err := url.Parse(base)
	if err != nil {
		return ""
	}
	to, err := from.Parse(reference)
	if err != nil {
		return ""
	}
	return to.String()
}
