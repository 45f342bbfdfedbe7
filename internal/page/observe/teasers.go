package observe

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// imageboard is the kind of a forum whose boards are folders, and preview their threads.
const imageboard = "imageboard"

// folderBoard returns the board whose folder holds a thread, or nil. An imageboard
// has no breadcrumb, and its menu of boards would pass for one.
func (r *reader) folderBoard() *forum.Board {
	origin := urls.Origin(r.Place.First)
	for folder := urls.Directory(r.Place.First); len(folder) > 1; folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1] {
		if r.forum.Rules.IsBoard(origin + folder) {
			return new(r.board(tree.Link{URL: origin + folder}, nil))
		}
	}
	return nil
}

// Teasers returns the threads that a page previews, as an imageboard's board
// page does, or nil. Its posts link to their own places on several other pages,
// one page after the other. The permalinks of a thread's posts lead either all to
// one page, or each to another.
func Teasers(p *navigation.Page, found post.Result) []navigation.List {
	list := navigation.List{Kind: urls.Thread, Certain: true, Evident: true}
	placed, own := 0, urls.Outline(p.Self())
	for i, span := range found.Spans {
		link, ok := placeOf(p, navigation.Span(span), found.Posts[i].NativeID)
		last := len(list.Rows) - 1
		switch {
		case !ok:
			continue
		case urls.Outline(link.URL) == own || last >= 0 && urls.Outline(link.URL) != urls.Outline(list.Rows[0].Link.URL):
			return nil
		case last >= 0 && link.URL == list.Rows[last].Link.URL:
			list.Rows[last].End = span.End
		case slices.ContainsFunc(list.Rows, func(row navigation.Row) bool { return row.Link.URL == link.URL }):
			return nil
		default:
			list.Rows = append(list.Rows, navigation.Row{Span: navigation.Span(span), Link: tree.Link{Node: link.Node, URL: link.URL}})
		}
		placed++
	}
	if len(list.Rows) < 2 || placed == len(list.Rows) || 2*placed <= len(found.Posts) || sameThread(p, list.Rows) {
		return nil
	}
	return []navigation.List{list}
}

// placeOf returns a post's link to its own id on some page.
func placeOf(p *navigation.Page, span navigation.Span, id string) (tree.Link, bool) {
	for _, link := range p.LinksIn(span) {
		if id != "" && strings.TrimLeftFunc(link.Fragment, func(r rune) bool { return r < '0' || r > '9' }) == id {
			return link, true
		}
	}
	return tree.Link{}, false
}

// sameThread reports rows that lead to the pages of one thread, as those of a view of all its posts do.
func sameThread(p *navigation.Page, rows []navigation.Row) bool {
	return p.Parse(rows[0].Link.URL, "").Key() == p.Parse(rows[1].Link.URL, "").Key()
}
