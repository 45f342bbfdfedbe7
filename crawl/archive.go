package crawl

import (
	"context"
	"net/http"
	"strings"
)

// An Archive is a Fetcher over the link graph of stored pages. It keeps each
// distinct URL once and four bytes for each link, and no markup. The zero
// value is empty. Once filled, it may be used by several crawls at a time.
type Archive struct {
	pages map[string]storedPage // by pageKey
	ids   map[string]int32
	urls  []string
}

type storedPage struct {
	page  Page
	links []int32
}

// Add stores a page, and does not keep its Links slice. Of several captures of
// one URL, the first with status 200 is kept, or else the first.
func (a *Archive) Add(page Page) {
	if a.pages == nil {
		a.pages, a.ids = map[string]storedPage{}, map[string]int32{}
	}
	page.URL = a.urls0(page.URL)
	key := pageKey(page.URL)
	if old, ok := a.pages[key]; ok && (old.page.Status == http.StatusOK || page.Status != http.StatusOK) {
		return
	}
	links := make([]int32, len(page.Links))
	for i, link := range page.Links {
		links[i] = a.intern(link)
	}
	page.Links = nil
	a.pages[key] = storedPage{page, links}
}

func (a *Archive) urls0(url string) string { id := a.intern(url); return a.urls[id] }

func (a *Archive) intern(url string) int32 {
	id, ok := a.ids[url]
	if !ok {
		url = strings.Clone(url) // it may point into a page's markup
		id = int32(len(a.urls))
		a.ids[url], a.urls = id, append(a.urls, url)
	}
	return id
}

// Len returns the number of distinct pages.
func (a *Archive) Len() int { return len(a.pages) }

// Fetch implements Fetcher.
func (a *Archive) Fetch(_ context.Context, url string) (Page, error) {
	stored, ok := a.pages[pageKey(url)]
	if !ok {
		return Page{}, ErrMissing
	}
	page := stored.page
	page.Links = make([]string, len(stored.links))
	for i, id := range stored.links {
		page.Links[i] = a.urls[id]
	}
	return page, nil
}
