package live

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/internal/sidelinks"
	"github.com/threadmill/threadmill/internal/urls"
)

const (
	// maxFailuresInRow is how many pages may fail, each after all its attempts,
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
	if failed != nil {
		return span{}, f.giveUp(ctx, failed)
	}
	if capture.Truncated != "" {
		f.Cut++
		f.options.Notify(fmt.Sprintf("%s: cut at the limit of %d bytes", address, f.options.MaxBytes))
	}
	f.failuresInRow = 0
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

func (f *fetcher) giveUp(ctx context.Context, failed *failure) error {
	f.Failed++
	if f.failuresInRow++; f.failuresInRow == maxFailuresInRow {
		// One broken board must not end every crawl at the same place.
		if _, err := f.client.get(ctx, requestKey(f.options.URL), f.options.MaxBytes); err != nil {
			return fmt.Errorf("the site has stopped answering: %w; repeat the command to resume", err)
		}
		f.failuresInRow = 0
	}
	f.options.Notify(failed.Error() + "; giving up on this page")
	return refusal(failed.cause.Error())
}

// admit returns a refusal for a URL that must not be requested.
func (f *fetcher) admit(ctx context.Context, address string) error {
	switch {
	case !f.onSite(address):
		return refusal("it is not on the site " + f.site)
	case len(address) > maxURLBytes:
		return refusal("the URL is too long")
	case sidelinks.Acts(address):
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
