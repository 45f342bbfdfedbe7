package crawl

import (
	"maps"
	"slices"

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
	session    *Session
	families   families
	types      map[string]forum.PageType // by family
	boardPages map[string]bool
	known      map[string]bool // the links that families was learned from
}

// Crawl implements Strategy.
func (BFC) Crawl(s *Session) error {
	b := boardCrawl{session: s, types: map[string]forum.PageType{}, boardPages: map[string]bool{}, known: map[string]bool{}}
	return walk(s, s.Start(), func(url string, page Page) ([]string, error) {
		parsed, err := parse(page)
		if parsed == nil {
			return nil, err
		}
		defer parsed.Release()
		isHome := url == s.Start()
		if !isHome && !b.boardPages[url] {
			return flipLinks(parsed, forum.ThreadPage), nil
		}
		boards, threads, err := b.chosenLinks(parsed, isHome)
		boards = append(boards, flipLinks(parsed, forum.IndexPage)...)
		for _, board := range boards {
			b.boardPages[board] = b.types[b.families.of(board)] != forum.ThreadPage
		}
		return append(threads, boards...), err
	})
}

// chosenLinks returns the clusters of boards and, below the home page, the
// longest cluster of threads: the others are second names, such as last posts.
func (b *boardCrawl) chosenLinks(page *tree.Page, isHome bool) (boards, threads []string, err error) {
	for i, cluster := range longestFirst(b.session, b.clusters(page)) {
		family := b.families.of(cluster.urls[0])
		// Below the home page, a new shape of index URL is a sort order.
		if _, voted := b.types[family]; !voted && i < bfcClusters && (isHome || threads == nil) {
			if b.types[family], err = vote(b.session, cluster.urls, bfcVoters); err != nil {
				return nil, nil, err
			}
		}
		switch kind := b.types[family]; {
		case kind == forum.IndexPage:
			boards = append(boards, cluster.urls...)
		case kind == forum.ThreadPage && !isHome && threads == nil:
			threads = cluster.urls
		}
	}
	return boards, threads, nil
}

// familyEvidence is how many links settle a site's URL families.
const familyEvidence = 2000

func (b *boardCrawl) clusters(page *tree.Page) [][]tree.Link {
	links := slices.Clone(page.Links())
	for i := range links {
		links[i].URL = urls.StripSession(links[i].URL)
	}
	if len(b.known) < familyEvidence {
		for _, link := range links {
			b.known[link.URL] = true
		}
		b.families = learnFamilies(slices.Collect(maps.Keys(b.known)))
	}
	return groupBy(links, func(link tree.Link) string { return b.families.of(link.URL) })
}
