package merge

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/job/wire"
)

// factLayout has every field but Links and the listings, which Facts.Add stores apart.
func factLayout(c *wire.Codec, f *Fact) {
	wire.String(c, &f.Type)
	wire.String(c, &f.BasePath)
	wire.String(c, &f.CanonicalURL)
	wire.Int(c, &f.Number)
	c.Bool(&f.Echo)
	c.Bool(&f.NeedsJavaScript)
	wire.String(c, &f.Lang)
	wire.Pointer(c, &f.Thread, threadLayout)
	wire.Pointer(c, &f.Board, boardLayout)
	wire.Pointer(c, &f.Flip, flipLayout)
	wire.Slice(c, &f.Posts, postLayout)
	wire.String(c, &f.Problem)

	wire.String(c, &f.URL)
	wire.Int(c, &f.Status)
	c.Time(&f.CapturedAt)
	c.Bool(&f.Truncated)
	c.Uint64(&f.Digest)
	wire.String(c, &f.File)
	wire.Int(c, &f.Offset)
}

func threadLayout(c *wire.Codec, t *forum.Thread) {
	wire.String(c, &t.ID)
	wire.String(c, &t.URL)
	wire.String(c, &t.BoardID)
	wire.String(c, &t.Title)
	wire.String(c, &t.Author)
	wire.Pointer(c, &t.Replies, wire.Int)
	wire.Pointer(c, &t.Views, wire.Int)
	wire.Int(c, &t.Pages)
	wire.Pointer(c, &t.LastModified, dateLayout)
}

func boardLayout(c *wire.Codec, b *forum.Board) {
	wire.String(c, &b.ID)
	wire.String(c, &b.URL)
	wire.String(c, &b.ParentID)
	wire.String(c, &b.Name)
	wire.Pointer(c, &b.Threads, wire.Int)
	wire.Pointer(c, &b.Posts, wire.Int)
	wire.Pointer(c, &b.LastModified, dateLayout)
}

func flipLayout(c *wire.Codec, f *forum.Flip) {
	c.Bool(&f.Multi)
	wire.String(c, &f.Pattern)
	wire.String(c, &f.FirstURL)
	wire.String(c, &f.LastURL)
	wire.Int(c, &f.Pages)
	c.Bool(&f.HasNext)
}

func postLayout(c *wire.Codec, p *forum.Post) {
	wire.String(c, &p.NativeID)
	wire.String(c, &p.Permalink)
	c.Bool(&p.Opening)
	wire.String(c, &p.ReplyToNativeID)
	wire.Int(c, &p.NestedIn)
	wire.String(c, &p.Author)
	wire.String(c, &p.AuthorURL)
	wire.Pointer(c, &p.AuthorJoined, dateLayout)
	wire.Pointer(c, &p.AuthorPostCount, wire.Int)
	wire.String(c, &p.AvatarURL)
	wire.Pointer(c, &p.PostedAt, dateLayout)
	wire.String(c, &p.PostedAtText)
	wire.String(c, &p.Text)
	wire.Slice(c, &p.Quotes, quoteLayout)
	wire.String(c, &p.Signature)
	wire.Slice(c, &p.Links, wire.String)
	wire.String(c, &p.HTML)
	wire.String(c, &p.Method)
	c.Float(&p.Confidence)
	c.Bool(&p.Truncated)
}

func quoteLayout(c *wire.Codec, q *forum.Quote) {
	wire.String(c, &q.Author)
	wire.String(c, &q.Text)
	wire.String(c, &q.NativeID)
}

func dateLayout(c *wire.Codec, d *forum.Date) {
	c.Time(&d.Time)
	c.Bool(&d.IsUTC)
	wire.String(c, &d.Precision)
	c.Bool(&d.Relative)
}

func linksLayout(c *wire.Codec, links *[]forum.Link) {
	wire.Slice(c, links, func(c *wire.Codec, l *forum.Link) {
		wire.String(c, &l.URL)
		wire.String(c, &l.Anchor)
		c.Bool(&l.Internal)
		wire.String(c, &l.Kind)
	})
}
