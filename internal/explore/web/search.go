package web

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/threadmill/threadmill/internal/explore/search"
)

// A lazyIndex opens the search index in the background when it is first asked
// for, since that may mean minutes of building.
type lazyIndex struct {
	open   func()
	once   sync.Once
	cancel context.CancelFunc

	done, total atomic.Int64

	ready chan struct{} // closed once index and err are set
	index *search.Index
	err   error
}

func newLazyIndex(dir, indexDir string) *lazyIndex {
	ctx, cancel := context.WithCancel(context.Background())
	l := &lazyIndex{cancel: cancel, ready: make(chan struct{})}
	l.open = func() {
		defer close(l.ready)
		l.index, l.err = search.Open(ctx, dir, search.Options{Dir: indexDir, Progress: func(done, total int64) {
			l.total.Store(total)
			l.done.Store(done)
		}})
	}
	return l
}

func (l *lazyIndex) start() { l.once.Do(func() { go l.open() }) }

// get returns the index, or nil if it is not ready after a short wait.
func (l *lazyIndex) get() (*search.Index, error) {
	const patience = 2 * time.Second
	l.start()
	select {
	case <-l.ready:
		return l.index, l.err
	case <-time.After(patience):
		return nil, nil
	}
}

func (l *lazyIndex) close() error {
	l.cancel()
	l.once.Do(func() { close(l.ready) })
	if <-l.ready; l.index == nil {
		return nil
	}
	return l.index.Close()
}

type searchBody struct {
	search.Request
	Mistake string // in the request

	Indexed, Posts int64 // while the index is built

	Searched bool
	search.Result
	// Reachable is how many hits can be paged through.
	Reachable int64
}

// With returns the address of the search with a suggested name in place of the unknown one.
func (b searchBody) With(name string) string {
	query := url.Values{"q": {b.Text}, "site": {b.Site}, "author": {b.Author}, "since": {b.Since}, "until": {b.Until}}
	if b.UnknownSite {
		query.Set("site", name)
	} else {
		query.Set("author", name)
	}
	return "/search?" + query.Encode()
}

// deepestHit bounds the paging of ranked hits, where a page costs as much as all before it.
const deepestHit = 500 * searchHits

func (a *App) searchPage(r *http.Request) (*page, error) {
	body := &searchBody{Request: search.Request{
		Text: r.FormValue("q"), Site: r.FormValue("site"), Author: r.FormValue("author"),
		Since: r.FormValue("since"), Until: r.FormValue("until"),
	}}
	p := &page{template: "search", Title: "Search", Section: "search", Body: body}
	if body.Request == (search.Request{}) {
		return p, nil
	}
	query, err := search.Parse(body.Request)
	if err != nil {
		body.Mistake, p.status = err.Error(), http.StatusBadRequest
		return p, nil
	}
	index, err := a.search.get()
	if index == nil {
		body.Indexed, body.Posts, p.Refresh = a.search.done.Load(), a.search.total.Load(), true
		return p, err
	}
	deepest := int64(math.MaxInt32)
	if query.Ranked() {
		deepest = deepestHit
	}
	asked := newPager(r, deepest, searchHits).skip
	body.Result, err = index.Search(r.Context(), query, int(asked), searchHits)
	body.Reachable = min(body.Total, deepest)
	body.Searched, p.Pager = true, newPager(r, body.Reachable, searchHits)
	if err == nil && p.Pager.skip != asked {
		p.redirect = withParameter(r, "page", p.Pager.skip/searchHits+1)
	}
	return p, err
}
