package score

import (
	"cmp"
	"net/url"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// urlKey is the same for URLs that differ in scheme, "www.", fragment or
// percent-encoding, since tools log the same request in different ways.
func urlKey(address string) string {
	key := urls.Key(address)
	if plain, err := url.PathUnescape(key); err == nil {
		return plain
	}
	return key
}

// An identity is one entry, index or thread page, under whatever URL.
type identity struct {
	kind  forum.PageType
	owner truth.ID // the board or thread
	page  int
	url   string // only where the label has too little to go by
}

func identify(label truth.Label) identity {
	id := identity{kind: label.Type, owner: label.Board, page: label.Page}
	if label.Type == forum.ThreadPage {
		id.owner = label.Thread
	}
	if label.Type != forum.EntryPage && (id.owner == "" || id.page == 0) {
		id.url = urlKey(label.URL)
	}
	return id
}

// thread names a thread page's thread, or else the page.
func (id identity) thread() string { return cmp.Or(string(id.owner), id.url) }

// A crawlMap knows the pages that a crawl of one forum should fetch.
type crawlMap struct {
	basis string
	// pages has the URLs, second names too, that show a page worth fetching.
	pages                            map[string]identity
	entries                          map[string]bool
	threadPages, indexPages, threads int
}

func newCrawlMap(labels []truth.Label, basis string) *crawlMap {
	m := &crawlMap{basis: basis, pages: map[string]identity{}, entries: map[string]bool{}}
	wanted, threads := map[identity]bool{}, map[string]bool{}
	for _, label := range labels {
		if label.Type == forum.EntryPage {
			m.entries[urlKey(label.URL)] = true
		}
		id := identify(label)
		if label.Type == forum.OtherPage || label.Echo || label.Variant && label.Type != forum.EntryPage || wanted[id] {
			continue
		}
		if wanted[id] = true; label.Type == forum.ThreadPage {
			m.threadPages++
			threads[id.thread()] = true
		} else {
			m.indexPages++
		}
	}
	m.threads = len(threads)
	for _, label := range labels {
		if id := identify(label); wanted[id] && !label.Echo {
			m.pages[urlKey(label.URL)] = id
		}
	}
	return m
}

// minLabelledShare is how much of the thread pages that the run found a truth
// file must label before crawls are scored against it. A file that labels a
// sample would make every other fetch look wasted.
const minLabelledShare = 0.9

// bestCrawlMap prefers the truth to the run's own labels, where it is whole enough.
func bestCrawlMap(labels, own []truth.Label) *crawlMap {
	labelled := map[string]bool{}
	for _, label := range labels {
		labelled[urlKey(label.URL)] = true
	}
	var threadPages tally
	for _, page := range own {
		if page.Type == forum.ThreadPage && !page.Variant && !page.Echo {
			threadPages.check(labelled[urlKey(page.URL)])
		}
	}
	if float64(threadPages.right) >= minLabelledShare*float64(threadPages.labelled) {
		if m := newCrawlMap(labels, Measured); m.threadPages > 0 {
			return m
		}
	}
	return newCrawlMap(own, Estimated)
}
