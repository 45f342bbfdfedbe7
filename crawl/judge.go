package crawl

import (
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// judge says whether a page adds anything.
func (c *crawler) judge(v *visit) verdict {
	if page := v.page(); page.Type == forum.ThreadPage {
		result := c.judgePosts(v, page)
		if result == fresh {
			c.frontier.postPages++
		}
		return result
	}
	result := c.judgeLinks(v)
	if slices.ContainsFunc(listedURLs(v.read), c.skips) {
		c.frontier.postPages++ // these would have been posts
	}
	if result == fresh && !c.frontier.allowsList(v.lead) {
		return repeated
	}
	return result
}

// judgePosts asks more proof of a page the less is known of the link to it.
func (c *crawler) judgePosts(v *visit, page forum.Page) verdict {
	switch rank := v.lead.rank; {
	case rank <= matched && len(page.Posts) == 0:
		return fresh // its posts need JavaScript, and the page is still wanted
	case rank <= matched && page.Echo:
		return c.seen.passages(page.Posts)
	case rank <= matched || rank == listed && !v.lead.isTrial():
		return c.seen.posts(page.Posts)
	case !page.Echo && c.study.recognises(v.parsed):
		return c.seen.passages(page.Posts)
	}
	return empty
}

func (c *crawler) judgeLinks(v *visit) verdict {
	rank, page, result := v.lead.rank, v.page(), empty
	if isListing(page.Type) && (rank <= confirmed || rank <= listed && isListing(v.read.Type) && c.anyUnknown(listedURLs(page))) {
		result = c.seen.listing(page)
	}
	// A list of one row is not recognised as a list, but its thread is.
	if result != fresh && c.anyUnknown(c.linksMatching(v, c.study.threads)) {
		return fresh
	}
	// The pages above a mail archive's months list nothing but the way to them.
	if c.study.hasMail() && rank <= matched && isListing(v.read.Type) && len(v.read.Threads) == 0 && c.anyUnknown(c.linksMatching(v, c.study.wanted)) {
		return fresh
	}
	return result
}

func (c *crawler) anyUnknown(links []string) bool {
	return slices.ContainsFunc(links, func(url string) bool {
		url = c.study.clean(url)
		return !c.frontier.knows(url) && !c.skips(url) && !urls.Acts(url)
	})
}

func (c *crawler) linksMatching(v *visit, wanted regexes) (links []string) {
	for _, link := range v.parsed.Links() {
		if url := c.study.clean(link.URL); wanted.match(url) {
			links = append(links, url)
		}
	}
	return links
}
