package crawl

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// forumWords are parts of the words by which sites link to their forums.
var forumWords = words.Of("link.forum")

// A forumSearch orders the links of pages that are no part of a forum: first
// those that speak of one, then the nearest, and one of each shape before a
// second of any.
type forumSearch struct {
	hints         []hint
	seen, fetched map[string]bool
	tried         map[string]int // by shape
}

type hint struct {
	url, shape string
	depth      int
	promising  bool
}

// addPage offers the links of a page, and marks its shape as tried.
func (s *forumSearch) addPage(page *tree.Page, depth int) {
	s.fetched[page.URL] = true
	s.tried[urls.Outline(page.URL)]++
	for _, link := range navigation.Open(page, nil).InternalLinks() {
		s.add(link.URL, link.Anchor, depth)
	}
}

func (s *forumSearch) add(url, anchor string, depth int) {
	if s.seen[url] {
		return
	}
	s.seen[url] = true
	_, target := urls.Split(url)
	text := strings.ToLower(target + " " + anchor)
	promising := slices.ContainsFunc(forumWords, func(word string) bool { return strings.Contains(text, word) })
	if promising && !urls.Acts(url) || !urls.Utility(url) {
		s.hints = append(s.hints, hint{url, urls.Outline(url), depth, promising && !urls.Utility(url)})
	}
}

// next returns the zero hint when there is none left.
func (s *forumSearch) next() hint {
	s.hints = slices.DeleteFunc(s.hints, func(h hint) bool { return s.fetched[h.url] })
	if len(s.hints) == 0 {
		return hint{}
	}
	best := slices.MinFunc(s.hints, func(a, b hint) int { return s.cost(a) - s.cost(b) })
	s.fetched[best.url] = true
	s.tried[best.shape]++
	return best
}

// cost counts in links. A word is worth three, and each try of a shape costs about two.
func (s *forumSearch) cost(h hint) int {
	cost := h.depth + s.tried[h.shape]
	if h.promising {
		cost -= 3
	}
	return cost
}
