package post

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A tree forum shows one message on a page, above the outline of its thread: a
// row for each message, with its subject as a link, its author and its date.

// isThreadOutline reports a reading whose records, but for an opening, have a
// subject that is a link, and nothing else but a byline.
func (s *pageStudy) isThreadOutline(r *reading) bool {
	rows, subjects := 0, 0
	for i := range r.outlines {
		if o := &r.outlines[i]; !o.opening {
			if rows++; o.isSubjectRow(s.page) {
				subjects++
			}
		}
	}
	return subjects > 0 && 5*subjects >= 4*rows
}

func (o *outline) isSubjectRow(p *detect.Page) bool {
	// The weights of the shortest subject, and of a byline with a name, a date and a place.
	const minSubject, maxByline = 4, 45
	whole := Span{Start: o.Start, End: o.End}
	for n := whole.Start; n < whole.End; n++ {
		if !p.IsText(n) || p.TextIn(p.Subtree(n)) == 0 {
			continue
		}
		subject := byline.LinkAround(p.Tree, n)
		if subject == tree.None && p.Title != tree.None && p.Title < o.Start && strings.HasPrefix(p.Text(p.Title), strings.TrimSpace(p.Data(n))) {
			subject = n // the row of the page's own message has no link
		}
		if subject == tree.None || subject == o.authorLink || p.TextIn(p.Subtree(subject)) < minSubject || len(p.StampsIn(p.Subtree(subject))) > 0 {
			return false
		}
		// The record may hold the rows of its replies, one of them without a link.
		rest, dates := Span{Start: p.End(subject), End: whole.End}, len(p.StampsIn(whole))
		return dates > 0 && p.FreeTextIn(rest) <= maxByline*(dates+min(dates-1, 1)) && !o.saysMore(p, subject)
	}
	return false
}

// saysMore reports a record whose text stands apart from its subject and holds no date, however short it is.
func (o *outline) saysMore(p *detect.Page, subject tree.Node) bool {
	body := p.Subtree(o.body)
	return !body.Holds(subject) && len(p.StampsIn(body)) == 0 && p.FreeTextIn(body) > 0 && !body.Holds(o.authorNode)
}

// outlineStart returns the first list that nests dated items, or tree.None.
func (s *pageStudy) outlineStart() tree.Node {
	for _, stamp := range s.page.Stamps {
		if list, depth := outermostList(s.page.Tree, stamp.Node); depth > 1 {
			return list
		}
	}
	return tree.None
}

// outermostList returns the top list of the items around a node, and how many they are.
// A row that is indented counts as two, and the box around it as their list.
func outermostList(t *tree.Tree, n tree.Node) (list tree.Node, depth int) {
	list = tree.None
	for item := n; item > tree.Root; item = t.Parent(item) {
		if t.Tag(item) == atom.Li {
			list, depth = t.Parent(item), depth+1
		}
	}
	if row := rowAround(t, n); list == tree.None && row != tree.None {
		if indent, stated := depthIn(t, row, rowEnd(t, row)); stated {
			return t.Parent(row), 1 + min(indent, 1)
		}
	}
	return list, depth
}

// isListedBelow reports whether a list under a lone post has an item with its author and its time.
func (s *pageStudy) isListedBelow(o *outline) bool {
	if o.date == nil || o.author == "" || !o.date.Best().HasTime {
		return false
	}
	p := s.page
	own := resolve(o.date, p.Page, dates.DayFirst)
	return own != nil && slices.ContainsFunc(p.StampsIn(Span{Start: p.End(o.body), End: tree.Node(p.Len())}), func(stamp byline.Stamp) bool {
		list, _ := outermostList(p.Tree, stamp.Node)
		if list < p.End(o.body) {
			return false
		}
		other := resolve(&stamp, p.Page, dates.DayFirst)
		return other != nil && own.Time.Sub(other.Time).Abs() < time.Minute && strings.Contains(p.Text(list), o.author)
	})
}

// addressesAuthor reports a link in a byline such as "@ann", which leads to the post that is answered.
func addressesAuthor(t *tree.Tree, link tree.Node) bool {
	return strings.HasPrefix(t.Text(link), "@") && !urls.IsProfile(t.Attr(link, "href"))
}

// parentPage returns the page of the message that a page's only post answers, or "".
// It also tells the post that message's id, if the two URLs differ in that alone.
func (o *outline) parentPage(p *tree.Page) string {
	nodes := slices.Collect(o.frame)
	if o.isBare() && hints.OpensInReply(p.Text(o.body)) {
		nodes = append(nodes, byline.LinkAt(p.Tree, o.body))
	}
	for _, n := range nodes {
		if n == tree.None || p.Tag(n) != atom.A || !addressesAuthor(p.Tree, n) && !isParentLink(p.Tree, n) {
			continue
		}
		url, _, _ := strings.Cut(p.Resolve(p.Attr(n, "href")), "#")
		if turn, ok := urls.Diff(p.URL, url); ok && urls.HasNumber(turn.Was) {
			if o.replyTo == "" && turn.Was == o.id {
				o.replyTo = strconv.Itoa(turn.Value)
			}
			return url
		}
	}
	return ""
}

// sameMoment returns by how much two forms of one date may differ.
func sameMoment(a, b *byline.Stamp) time.Duration {
	if a.Best().HasTime && b.Best().HasTime {
		return time.Minute
	}
	return 24 * time.Hour
}
