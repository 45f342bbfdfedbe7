package crawl

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/urls"
	"github.com/threadmill/threadmill/tree"
)

// BFC is in the style of Board Forum Crawling (Guo et al., 2006). It goes from
// the home page into each board, through the board's pages, and into its
// threads, by clustering each page's links by the shape of their URLs.
//
// A vote of sampled targets tells which clusters are boards and which threads.
// Beyond the published method, it also follows the pagers of threads.
type BFC struct{}

const (
	// bfcClusters is how many of a page's clusters, by anchor length, may be
	// boards or threads. Last posts and user names can outweigh board names.
	bfcClusters = 5
	bfcVoters   = 2
)

type boardCrawl struct {
	session  *Session
	families families
	types    map[string]forum.PageType // by family
	known    []string                  // the links that families was learned from
}

// Crawl implements Strategy.
func (BFC) Crawl(s *Session) error {
	b := boardCrawl{session: s, types: map[string]forum.PageType{}}
	return walk(s, s.Start(), func(url string, page Page) ([]string, error) {
		parsed, err := parse(page)
		if parsed == nil {
			return nil, err
		}
		defer parsed.Release()
		seen := glance(parsed)
		isHome := url == s.Start()
		if !isHome && !isListing(seen.Type) {
			return flipLinks(seen), nil
		}
		links, err := b.chosenLinks(parsed, isHome)
		return append(links, flipLinks(seen)...), err
	})
}

// chosenLinks returns the longest cluster of boards and, below the home page,
// the longest cluster of threads.
func (b *boardCrawl) chosenLinks(page *tree.Page, isHome bool) ([]string, error) {
	var links []string
	wanted := map[forum.PageType]bool{forum.IndexPage: true, forum.ThreadPage: !isHome}
	for i, cluster := range longestFirst(b.session, b.clusters(page)) {
		family := b.families.of(cluster.urls[0])
		if _, voted := b.types[family]; !voted && i < bfcClusters {
			kind, err := vote(b.session, cluster.urls, bfcVoters)
			if err != nil {
				return nil, err
			}
			b.types[family] = kind
		}
		// Boards and their sub-boards may have two shapes, each of several links.
		if kind := b.types[family]; wanted[kind] || isHome && kind == forum.IndexPage && len(cluster.urls) > 1 {
			links, wanted[kind] = append(links, cluster.urls...), false
		}
	}
	return links, nil
}

// familyEvidence is how many links settle a site's URL families.
const familyEvidence = 2000

func (b *boardCrawl) clusters(page *tree.Page) (clusters [][]tree.Link) {
	if len(b.known) < familyEvidence {
		for _, link := range page.Links() {
			b.known = append(b.known, urls.StripSession(link.URL))
		}
		b.families = learnFamilies(b.known)
	}
	places := map[string]int{}
	for _, link := range page.Links() {
		family := b.families.of(urls.StripSession(link.URL))
		if _, ok := places[family]; !ok {
			places[family], clusters = len(clusters), append(clusters, nil)
		}
		clusters[places[family]] = append(clusters[places[family]], link)
	}
	return clusters
}
