package crawl

import (
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// Keyword is the rule of Shah and Pandi: an index URL is one that contains
// "/forum/". On the start page and on index pages it takes the aligned links
// with the longest anchors for threads, and on every page it follows the pager.
type Keyword struct{}

// Crawl implements Strategy.
func (Keyword) Crawl(s *Session) error {
	isIndex := func(url string) bool {
		_, target := urls.Split(url)
		return strings.Contains(target, "/forum/")
	}
	return walk(s, s.Start(), func(url string, page Page) ([]string, error) {
		parsed, err := parse(page)
		if parsed == nil {
			return nil, err
		}
		defer parsed.Release()
		if url != s.Start() && !isIndex(url) {
			return flipLinks(parsed, forum.ThreadPage), nil
		}
		links := flipLinks(parsed, forum.IndexPage)
		if groups := longestFirst(s, navigation.Groups(parsed)); len(groups) > 0 {
			links = append(links, groups[0].urls...)
		}
		for _, link := range page.Links {
			if isIndex(link) {
				links = append(links, urls.StripSession(link))
			}
		}
		return links, nil
	})
}
