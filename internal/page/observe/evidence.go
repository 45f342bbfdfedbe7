package observe

import (
	"strings"
	"unicode/utf8"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/post"
)

// An Observation is what a page shows, and how sure that is from the page alone.
type Observation struct {
	forum.Page
	Evidence
}

// Evidence is what the rest of the site is later weighed against.
type Evidence struct {
	// Standing is zero for a page without posts.
	Standing Standing
	// Headlined says that each post is headed by a link to another page, as in
	// search results.
	Headlined bool
	// HasThreadID says that the thread's id is made from the forum's own.
	HasThreadID bool
	// Fixed says that the user's model names its thread, which nothing may overrule.
	Fixed bool
	// Layout names the wrapper that read the posts.
	Layout string
	// Siblings are the pages in its pager whose URLs claim another thread.
	Siblings []string
	// ParentPage is the URL of the message that its only post answers, and
	// TopPage that of the message at the top of its outline.
	ParentPage, TopPage string
	// RowLinks has, for each of Page.Threads, the URL that its row links to.
	RowLinks []string
	// Ties is set for the pages of a mail archive.
	Ties *Ties
}

// A Standing is how much speaks for a page with posts being a thread's.
type Standing int

// The standings, from the weakest.
const (
	// Doubtful pages have posts in the forum's markup, and nothing else.
	Doubtful Standing = iota + 1
	// Plausible pages have a URL or a breadcrumb like a thread's, or are on a
	// site whose URLs are not known.
	Plausible
	// Linked pages give a URL that the thread regexes match as their own.
	Linked
	// Matched pages have such a URL.
	Matched
)

// Alone returns the page as it is taken where no other can be asked.
func (o *Observation) Alone() forum.Page {
	page := o.Page
	if o.Standing == Doubtful {
		Demote(&page)
	}
	return page
}

// Demote turns a thread page into one that is no part of the forum.
func Demote(page *forum.Page) {
	*page = forum.Page{Type: forum.OtherPage, BasePath: page.BasePath, Lang: page.Lang, Links: page.Links}
}

// IsHeadlined reports whether nearly every post has a link that reads like the
// title of some other page. Buttons do not count, since all posts have them,
// nor do the authors' ranks.
func IsHeadlined(p *navigation.Page, found post.Result) bool {
	const nearlyAll = 0.8
	if len(found.Posts) < 2 {
		return false
	}
	anchors, uses := make([][]string, len(found.Posts)), map[string]int{}
	for i, span := range found.Spans {
		for _, link := range p.LinksIn(navigation.Span(span)) {
			if link.URL != found.Posts[i].AuthorURL && link.URL != p.Self() && isHeadline(link.Anchor, p.Title(), &found.Posts[i]) {
				anchors[i] = append(anchors[i], link.Anchor)
				uses[link.Anchor]++
			}
		}
	}
	headed := 0
	for _, own := range anchors {
		for _, anchor := range own {
			if uses[anchor] < len(found.Posts) {
				headed++
				break
			}
		}
	}
	return float64(headed) >= nearlyAll*float64(len(found.Posts))
}

func isHeadline(anchor, title string, of *forum.Post) bool {
	const minLetters = 8
	overlaps := func(text string) bool {
		return text != "" && (strings.Contains(anchor, text) || strings.Contains(text, anchor))
	}
	isLong := strings.Contains(anchor, " ") || len(anchor) > 2*utf8.RuneCountInString(anchor)
	return isLong && len(anchor) >= minLetters && !overlaps(title) && !overlaps(of.Author) && !overlaps(of.PostedAtText) &&
		!strings.Contains(of.Text, anchor) && !strings.Contains(of.Signature, anchor) &&
		!hints.IsRank(anchor)
}
