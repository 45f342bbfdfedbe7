package crawl

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/nav"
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
	// bfcClusters is how many of a page's clusters, by anchor length, get a vote.
	// Last posts, user names and sidebars can all outweigh the names of boards.
	bfcClusters = 12
	bfcVoters   = 2
)

type boardCrawl struct {
	session    *Session
	types      map[string]forum.PageType // by shape
	boardPages map[string]bool
}

// Crawl implements Strategy.
func (BFC) Crawl(s *Session) error {
	b := boardCrawl{s, map[string]forum.PageType{}, map[string]bool{s.Start(): true}}
	return walk(s, s.Start(), func(url string, page Page) ([]string, error) {
		parsed, err := parse(page)
		if parsed == nil {
			return nil, err
		}
		defer parsed.Release()
		if !b.boardPages[url] {
			return flipLinks(parsed, forum.ThreadPage), nil
		}
		boards, threads, err := b.chosenLinks(parsed, url == s.Start())
		boards = append(boards, flipLinks(parsed, forum.IndexPage)...)
		for _, board := range boards {
			b.boardPages[board] = true
		}
		return append(threads, boards...), err
	})
}

// chosenLinks returns the clusters of boards and, below the home page, the
// longest cluster of threads: the others are second names, such as last posts.
func (b *boardCrawl) chosenLinks(page *tree.Page, isHome bool) (boards, threads []string, err error) {
	clusters := groupBy(nav.Open(page, nil).InternalLinks(), func(link tree.Link) string { return nav.Outline(link.URL) })
	for i, cluster := range longestFirst(b.session, clusters) {
		shape := nav.Outline(cluster.urls[0])
		if nav.HasView(cluster.urls[0]) {
			continue // a sort order or a page size
		}
		if _, voted := b.types[shape]; !voted && i < bfcClusters && (isHome || threads == nil) {
			if b.types[shape], err = vote(b.session, cluster.urls, bfcVoters); err != nil {
				return nil, nil, err
			}
		}
		switch kind := b.types[shape]; {
		case kind == forum.IndexPage:
			boards = append(boards, cluster.urls...)
		case kind == forum.ThreadPage && !isHome && threads == nil:
			threads = cluster.urls
		}
	}
	return boards, threads, nil
}
