package post

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A message that does not link to its parent may still show it: in the outline of
// the thread, its own row is nested or indented under the parent's.

// maxRows bounds the search of an outline.
const maxRows = 200

// aboveInOutline returns the pages of the row above the post's own in such an
// outline, and of the row at the top of its branch. Each may be "".
func (o *outline) aboveInOutline(p *tree.Page) (parent, top string) {
	row := o.ownRow(p)
	for depth := 0; row != tree.None && depth < maxRows; depth++ {
		row = rowAbove(p.Tree, row)
		link := messageLink(p, row)
		if link == "" {
			break
		}
		parent, top = cmp.Or(parent, link), link
	}
	return parent, top
}

func (o *outline) ownRow(p *tree.Page) tree.Node {
	if o.author == "" || o.date == nil {
		return tree.None
	}
	for n, rows := tree.Root, 0; n < tree.Node(p.Len()) && rows < maxRows; n++ {
		if n == o.Start {
			n = max(n, p.End(o.body)-1)
		} else if p.IsText(n) && strings.Contains(p.Data(n), o.author) {
			rows++
			if row := rowAround(p.Tree, n); row != tree.None && o.isListedIn(p, row) {
				return row
			}
		}
	}
	return tree.None
}

// maxRowNodes is the size of the largest row, without its replies.
const maxRowNodes = 60

// rowAround returns the item, table row or indented box that holds a node, or tree.None.
func rowAround(t *tree.Tree, n tree.Node) tree.Node {
	row := tree.None
	for box := t.Parent(n); box > max(tree.Root, n-maxRowNodes); box = t.Parent(box) {
		if tag := t.Tag(box); tag == atom.Li || tag == atom.Tr {
			return box
		} else if row == tree.None && t.IsBlock(box) && leftMargin.MatchString(t.Attr(box, "style")) {
			row = box
		}
	}
	return row
}

// rowEnd returns where a row ends, or the list of its replies begins.
func rowEnd(t *tree.Tree, row tree.Node) tree.Node {
	end := row + 1
	for end < min(t.End(row), row+maxRowNodes) && t.Tag(end) != atom.Li {
		end++
	}
	return end
}

// isListedIn reports a row that links to the post's page, or to no message and has the post's date.
func (o *outline) isListedIn(p *tree.Page, row tree.Node) bool {
	if link := messageLink(p, row); link != "" {
		return urls.Key(link) == urls.Key(p.URL)
	}
	own := resolve(o.date, p, dates.DayFirst)
	for _, stamp := range byline.Stamps(p.Tree, p.Lang(), row, rowEnd(p.Tree, row), nil) {
		if other := resolve(&stamp, p, dates.DayFirst); own != nil && other != nil && own.Time.Sub(other.Time).Abs() < sameMoment(o.date, &stamp) {
			return true
		}
	}
	return false
}

// messageLink returns a row's first link to a page like this one, or "".
func messageLink(p *tree.Page, row tree.Node) string {
	if row == tree.None {
		return ""
	}
	for n, end := row, rowEnd(p.Tree, row); n < end; n++ {
		if href, _, _ := strings.Cut(p.Attr(n, "href"), "#"); href != "" && p.Tag(n) == atom.A {
			if url := p.Resolve(href); urls.Outline(url) == urls.Outline(p.URL) && !urls.IsProfile(url) {
				return url
			}
		}
	}
	return ""
}

// rowAbove returns the row under which another is nested or indented, or tree.None.
func rowAbove(t *tree.Tree, row tree.Node) tree.Node {
	if depth, stated := depthIn(t, row, rowEnd(t, row)); stated {
		for above := t.PrevSibling(row); above != tree.None; above = t.PrevSibling(above) {
			if own, _ := depthIn(t, above, rowEnd(t, above)); t.Tag(above) == t.Tag(row) && own < depth {
				return above
			}
		}
	}
	if t.Tag(row) != atom.Li {
		return tree.None
	}
	list := t.Parent(row)
	if outer := t.Parent(list); t.Tag(outer) != atom.Ul && t.Tag(outer) != atom.Ol {
		if outer = rowAround(t, list); outer != tree.None && t.Tag(outer) == atom.Li {
			return outer
		}
		return tree.None
	}
	// Old markup closes an item before the list of its replies.
	for list != tree.None && t.Tag(list) != atom.Li {
		list = t.PrevSibling(list)
	}
	return list
}
