package crawl

import (
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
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
	boardPages map[string]bool
	votes      map[string]forum.PageType // by the first URL of the cluster
	// families tells slugs from routes, by the links of the first few boards.
	families families
	links    map[string]bool
}

// familyEvidence is how many links settle a site's URL families.
const familyEvidence = 2000

// Crawl implements Strategy.
func (BFC) Crawl(s *Session) error {
	b := boardCrawl{session: s, boardPages: map[string]bool{s.Start(): true}, votes: map[string]forum.PageType{}, links: map[string]bool{}}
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
	links := navigation.Open(page, nil).InternalLinks()
	types := b.typesByShape(links)
	clusters := groupBy(links, func(link tree.Link) string { return b.shape(link.URL) })
	for i, cluster := range longestFirst(b.session, clusters) {
		shape := b.shape(cluster.urls[0])
		if urls.HasView(cluster.urls[0]) {
			continue // a sort order or a page size
		}
		if _, voted := types[shape]; !voted && i < bfcClusters && (isHome || threads == nil) {
			if types[shape], err = vote(b.session, cluster.urls, bfcVoters); err != nil {
				return nil, nil, err
			}
			b.votes[cluster.urls[0]] = types[shape]
		}
		switch kind := types[shape]; {
		case kind == forum.IndexPage:
			boards = append(boards, cluster.urls...)
		case kind == forum.ThreadPage && !isHome && threads == nil:
			threads = cluster.urls
		}
	}
	return boards, threads, nil
}

// shape is a URL's family, but takes the end of a path for a slug even where a
// page shows too few links to prove it one.
func (b *boardCrawl) shape(url string) string {
	family := b.families.of(url)
	if strings.Contains(family, "?") {
		return family
	}
	return urls.Outline(urls.Origin(url) + family)
}

// typesByShape learns from a page's links, and returns the votes so far under
// the shapes that their clusters now have.
func (b *boardCrawl) typesByShape(links []tree.Link) map[string]forum.PageType {
	if len(b.links) < familyEvidence {
		for _, link := range links {
			b.links[link.URL] = true
		}
		b.families = learnFamilies(slices.Collect(maps.Keys(b.links)))
	}
	types := map[string]forum.PageType{}
	for _, url := range slices.Sorted(maps.Keys(b.votes)) {
		types[b.shape(url)] = b.votes[url]
	}
	return types
}
