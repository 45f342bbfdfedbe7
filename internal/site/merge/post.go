package merge

import (
	"cmp"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// A page is one captured page of a thread.
type page struct {
	fact.Source
	name      string // shared by all captures of the page
	parent    string // the URL of the message that its only post answers
	number    int
	canonical bool
	echo      bool
	standing  observe.Standing
	// posts are in page order. A copy that was dropped leaves nil.
	posts []*post
}

// A post starts as one copy, and then absorbs the others.
type post struct {
	forum.Post       // the best copy
	page       *page // that shows the best copy
	index      int   // of the best copy on its page

	firstCapturedAt time.Time
	// lastSeenOn keeps two copies on one page from matching the same post.
	lastSeenOn *page
	// moment is the absolute date as ids use it, or "". tied says that a page
	// shows another post with that moment and author.
	moment string
	tied   bool
	// letters is the folded text, once something has needed it.
	letters *string

	place
	id      string
	replyTo *post
	quoted  []*post // the source of each quote, or nil
}

// outranks reports whether a page is a plainer view than a later one of the same crawl.
func (pg *page) outranks(later *page) bool {
	isPlainer := pg.standing > later.standing || pg.standing == later.standing && pg.canonical && !later.canonical
	return isPlainer && !pg.echo && later.CapturedAt.Sub(pg.CapturedAt) < fact.SameCrawl
}

// absorb merges a copy into p. Copies come latest first, but for those that are cut.
func (p *post) absorb(c *post) {
	if !c.Truncated && (p.Truncated || c.page.outranks(p.page)) {
		p.Post, c.Post = c.Post, p.Post
		p.page, p.index, p.letters = c.page, c.index, nil
	}
	p.lastSeenOn = c.page
	if morePrecise(c.PostedAt, p.PostedAt) {
		p.PostedAt, p.PostedAtText = c.PostedAt, c.PostedAtText
	}
	if !c.firstCapturedAt.IsZero() && c.firstCapturedAt.Before(p.firstCapturedAt) {
		p.firstCapturedAt = c.firstCapturedAt
	}
	// An echo reads less reliably, so it has no say in the id.
	if c.page.echo && !p.page.echo {
		if c.NativeID == p.NativeID && p.NestedIn == 0 {
			p.ReplyToNativeID = cmp.Or(p.ReplyToNativeID, c.ReplyToNativeID)
		}
		return
	}
	p.Opening, p.tied = p.Opening || c.Opening, p.tied || c.tied
	p.NativeID, p.moment = cmp.Or(p.NativeID, c.NativeID), cmp.Or(p.moment, c.moment)
	p.Permalink, p.ReplyToNativeID = cmp.Or(p.Permalink, c.Permalink), cmp.Or(p.ReplyToNativeID, c.ReplyToNativeID)
	p.Author = cmp.Or(p.Author, c.Author)
	p.Score, p.Accepted = cmp.Or(p.Score, c.Score), cmp.Or(p.Accepted, c.Accepted)
	if p.Text == c.Text { // else the copy is cut, or of another edit
		p.Markdown = cmp.Or(p.Markdown, c.Markdown)
	}
}

// folded returns the post's words, or else those that it quotes, for comparing.
func (p *post) folded() string {
	if p.letters == nil {
		text := p.Text
		if text == "" && len(p.Quotes) > 0 {
			text = p.Quotes[0].Text
		}
		p.letters = new(cmp.Or(fact.Fold(text), text))
	}
	return *p.letters
}

func (p *post) row(of *table.Thread) table.Post {
	row := table.Post{
		PostID: p.id, NativePostID: p.NativeID, Site: of.Site, ThreadID: of.ThreadID, ThreadTitle: of.Title,
		PageURL: p.page.URL, Permalink: p.Permalink,
		Author: p.Author, AuthorURL: p.AuthorURL, AuthorJoined: micros(p.AuthorJoined),
		AuthorPostCount: count(p.AuthorPostCount), AvatarURL: p.AvatarURL,
		PostedAt: micros(p.PostedAt), PostedAtText: p.PostedAtText,
		Text: p.Text, Signature: p.Signature, Links: p.Links, HTML: p.HTML, Lang: of.Lang,
		Markdown: p.Markdown, Score: count(p.Score), IsAccepted: p.Accepted,
		Method: p.Method, Confidence: p.Confidence, Truncated: p.Truncated,
		WARCFile: p.page.File, WARCOffset: p.page.Offset,
		CapturedAt: knownTime(p.page.CapturedAt), FirstCapturedAt: knownTime(p.firstCapturedAt),
	}
	if !p.firstOn.echo {
		row.PageNumber = int32(p.firstOn.number)
	}
	if p.PostedAt != nil {
		row.PostedAtPrecision, row.PostedAtIsUTC = p.PostedAt.Precision, &p.PostedAt.IsUTC
	}
	if p.replyTo != nil {
		row.ReplyTo = p.replyTo.id
	}
	for i, quote := range p.Quotes {
		row.Quotes = append(row.Quotes, table.Quote{Author: quote.Author, Text: quote.Text})
		if source := p.quoted[i]; source != nil {
			row.Quotes[i].PostID = source.id
		}
	}
	return row
}
