package fact

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/observe"
)

// factLayout has every field but Links, which follow it.
func factLayout(c *extsort.Codec, f *Fact) {
	extsort.String(c, &f.Type)
	extsort.String(c, &f.BasePath)
	extsort.String(c, &f.CanonicalURL)
	extsort.Int(c, &f.Number)
	c.Bool(&f.Echo)
	c.Bool(&f.NeedsJavaScript)
	extsort.String(c, &f.Lang)
	extsort.Pointer(c, &f.Thread, threadLayout)
	extsort.Pointer(c, &f.Board, boardLayout)
	extsort.Pointer(c, &f.Flip, flipLayout)
	if c.Uint64(&f.List); f.List == 0 {
		listLayout(c, &f.Posts)
	}
	extsort.Slice(c, &f.Threads, threadLayout)
	extsort.Slice(c, &f.Boards, boardLayout)
	extsort.Slice(c, &f.Aliases, extsort.String)
	extsort.Int(c, &f.Repeats)
	extsort.String(c, &f.Problem)

	extsort.Int(c, &f.Standing)
	c.Bool(&f.Headlined)
	c.Bool(&f.HasThreadID)
	c.Bool(&f.Fixed)
	extsort.String(c, &f.Layout)
	extsort.Slice(c, &f.Siblings, extsort.String)
	extsort.String(c, &f.ParentPage)
	extsort.String(c, &f.TopPage)
	extsort.Slice(c, &f.RowLinks, extsort.String)
	extsort.Pointer(c, &f.Ties, tiesLayout)

	extsort.String(c, &f.URL)
	extsort.Int(c, &f.Status)
	c.Time(&f.CapturedAt)
	c.Bool(&f.Truncated)
	c.Uint64(&f.Digest)
	extsort.String(c, &f.File)
	extsort.Int(c, &f.Offset)
}

func tiesLayout(c *extsort.Codec, t *observe.Ties) {
	extsort.String(c, &t.Topic)
	extsort.Slice(c, &t.Envelopes, func(c *extsort.Codec, e *mail.Envelope) {
		extsort.Slice(c, &e.Names, extsort.String)
		extsort.Slice(c, &e.Parents, extsort.String)
		extsort.Slice(c, &e.Relatives, extsort.String)
		c.Bool(&e.HasRe)
		c.Bool(&e.Cites)
	})
	extsort.Slice(c, &t.Branches, func(c *extsort.Codec, b *observe.Branch) {
		extsort.String(c, &b.Key)
		extsort.String(c, &b.Root)
		extsort.String(c, &b.Parent)
		extsort.Int(c, &b.Row)
	})
}

func threadLayout(c *extsort.Codec, t *forum.Thread) {
	extsort.String(c, &t.ID)
	extsort.String(c, &t.URL)
	extsort.String(c, &t.BoardID)
	extsort.String(c, &t.Title)
	extsort.String(c, &t.Author)
	extsort.Pointer(c, &t.Replies, extsort.Int)
	extsort.Pointer(c, &t.Views, extsort.Int)
	extsort.Int(c, &t.Pages)
	extsort.Pointer(c, &t.LastModified, dateLayout)
	extsort.String(c, &t.License)
	c.Bool(&t.OptOut)
}

func boardLayout(c *extsort.Codec, b *forum.Board) {
	extsort.String(c, &b.ID)
	extsort.String(c, &b.URL)
	extsort.String(c, &b.ParentID)
	extsort.String(c, &b.Name)
	extsort.Pointer(c, &b.Threads, extsort.Int)
	extsort.Pointer(c, &b.Posts, extsort.Int)
	extsort.Pointer(c, &b.LastModified, dateLayout)
}

func flipLayout(c *extsort.Codec, f *forum.Flip) {
	c.Bool(&f.Multi)
	extsort.String(c, &f.Pattern)
	extsort.String(c, &f.FirstURL)
	extsort.String(c, &f.LastURL)
	extsort.Int(c, &f.Pages)
	c.Bool(&f.HasNext)
}

func postLayout(c *extsort.Codec, p *forum.Post) {
	extsort.String(c, &p.NativeID)
	extsort.String(c, &p.Permalink)
	c.Bool(&p.Opening)
	extsort.String(c, &p.ReplyToNativeID)
	extsort.Int(c, &p.NestedIn)
	extsort.String(c, &p.Author)
	extsort.String(c, &p.AuthorURL)
	extsort.Pointer(c, &p.AuthorJoined, dateLayout)
	extsort.Pointer(c, &p.AuthorPostCount, extsort.Int)
	extsort.String(c, &p.AvatarURL)
	extsort.Pointer(c, &p.PostedAt, dateLayout)
	extsort.String(c, &p.PostedAtText)
	extsort.String(c, &p.Text)
	extsort.Slice(c, &p.Quotes, quoteLayout)
	extsort.String(c, &p.Signature)
	extsort.Slice(c, &p.Links, extsort.String)
	extsort.String(c, &p.HTML)
	extsort.String(c, &p.Markdown)
	extsort.Pointer(c, &p.Score, extsort.Int)
	extsort.Pointer(c, &p.Accepted, (*extsort.Codec).Bool)
	extsort.String(c, &p.Method)
	c.Float(&p.Confidence)
	c.Bool(&p.Truncated)
}

func quoteLayout(c *extsort.Codec, q *forum.Quote) {
	extsort.String(c, &q.Author)
	extsort.String(c, &q.Text)
	extsort.String(c, &q.NativeID)
}

func dateLayout(c *extsort.Codec, d *forum.Date) {
	c.Time(&d.Time)
	c.Bool(&d.IsUTC)
	extsort.String(c, &d.Precision)
	c.Bool(&d.Relative)
}

// linksLayout only encodes. It has no count, since the links end a record.
func linksLayout(c *extsort.Codec, links *[]forum.Link) {
	for i := range *links {
		linkLayout(c, &(*links)[i])
	}
}

func linkLayout(c *extsort.Codec, l *forum.Link) {
	extsort.String(c, &l.URL)
	extsort.String(c, &l.Anchor)
	c.Bool(&l.Internal)
	extsort.String(c, &l.Kind)
}
