package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// A conversation is what a mail archive says of a thread that it has no pages for, only messages.
type conversation struct {
	// sizes has the messages in each outline of a part of it, by the top row's URL: every month has its own.
	sizes map[string]int
	// titles has the subject on each page, and replies the pages whose first message answers another.
	titles  map[string]string
	replies map[string]bool
	// shownWhole says that one page shows it from its start, with replies.
	shownWhole bool
}

func (c *conversation) add(role byte, seen *fact.Fact) {
	if c.sizes == nil {
		c.sizes, c.titles, c.replies = map[string]int{}, map[string]string{}, map[string]bool{}
	}
	switch {
	case role == listed && seen.Thread.Replies != nil:
		c.sizes[strings.Clone(seen.RowLinks[0])] = max(c.sizes[seen.RowLinks[0]], *seen.Thread.Replies+1)
	case len(seen.Posts) > 0:
		url := strings.Clone(seen.URL)
		c.titles[url], c.replies[url] = strings.Clone(seen.Thread.Title), seen.Ties.Envelopes[0].IsReply()
		c.shownWhole = c.shownWhole || len(seen.Posts) > 1 && !seen.Truncated
	}
}

// describe gives a thread its first message's subject, and the replies of all its months.
func (c *conversation) describe(about *forum.Thread, posts []*post) {
	if len(posts) > 0 && posts[0].index == 0 {
		about.Title = cmp.Or(c.titles[posts[0].page.URL], about.Title)
	}
	if len(c.sizes) > 0 {
		about.Replies = new(-1)
	}
	for _, size := range c.sizes {
		*about.Replies += size
	}
}

func (c *conversation) isOpening(first *post) *bool {
	if first.Opening || first.index == 0 && c.replies[first.page.URL] {
		return &first.Opening
	}
	return nil
}

func (c *conversation) isComplete(posts []*post, replies *int) *bool {
	lacksParent := func(p *post) bool { return p.Truncated || p.ReplyToNativeID != "" && p.replyTo == nil }
	if len(posts) == 0 || slices.ContainsFunc(posts, lacksParent) || replies != nil && len(posts) <= *replies {
		return new(false)
	}
	if opening := c.isOpening(posts[0]); opening == nil || !*opening || c.shownWhole || replies != nil {
		return opening
	}
	return nil
}
