package navigation

import (
	"slices"
	"strconv"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// DateOrder returns the order of day and month that a list's dates prove, else
// the given one, else that of the page's language.
func (p *Page) DateOrder(list List, known dates.Order) dates.Order {
	for _, row := range list.Rows {
		for _, d := range row.dates {
			if order := d.Evidence(); order != dates.Unknown && (known != dates.YearFirst || !d.MayBeYearFirst()) {
				return order
			}
		}
	}
	if known != dates.Unknown {
		return known
	}
	return dates.UsualOrder(p.lang)
}

// Threads returns what each row of a list says about its thread, without ids and URLs.
func (p *Page) Threads(list List, order dates.Order) []forum.Thread {
	byOrder := ascendingPairs(list, viewsPerReply)
	threads := make([]forum.Thread, len(list.Rows))
	for i, row := range list.Rows {
		t := forum.Thread{
			Title: stripReplyPrefix(row.Link.Anchor), Author: p.starter(row), LastModified: p.latest(row, order),
			Replies: row.count(repliesWord), Views: row.count(viewsWord),
		}
		if posts := row.count(postsWord); t.Replies == nil && posts != nil && *posts > 0 {
			t.Replies = new(*posts - 1)
		}
		if byOrder {
			t.Replies, t.Views = row.pair()
		}
		for _, link := range p.RowPages(row) {
			t.Pages = max(t.Pages, link.Number)
		}
		threads[i] = t
	}
	return threads
}

// Boards returns what each row of a list says about its board, without ids and URLs.
func (p *Page) Boards(list List, order dates.Order) []forum.Board {
	byOrder := ascendingPairs(list, 1)
	boards := make([]forum.Board, len(list.Rows))
	for i, row := range list.Rows {
		b := forum.Board{Name: row.Link.Anchor, Threads: row.count(threadsWord), Posts: row.count(postsWord), LastModified: p.latest(row, order)}
		if replies := row.count(repliesWord); b.Posts == nil && b.Threads != nil && replies != nil {
			b.Posts = new(*b.Threads + *replies)
		}
		if byOrder {
			b.Threads, b.Posts = row.pair()
		}
		boards[i] = b
	}
	return boards
}

// RowPages returns a row's links to the later pages of its thread.
func (p *Page) RowPages(row Row) []PageLink {
	var pages []PageLink
	for _, link := range p.linksIn(Span{p.End(row.Link.Node), row.End}) {
		if number := pageLabel(link.Anchor); number > 1 && link.URL != row.Link.URL && p.isPageOfRow(link, row.Link) {
			pages = append(pages, PageLink{link.URL, number})
		}
	}
	return pages
}

// SubBoards returns the links in a board's row to the boards below it.
func (p *Page) SubBoards(row Row) []tree.Link {
	var boards []tree.Link
	for _, link := range p.linksIn(Span{p.End(row.Link.Node), row.End}) {
		t := p.target(link)
		if t.kind != urls.Board || t.First != link.URL || link.URL == row.Link.URL || link.Fragment != "" {
			continue
		}
		if hasLetter(link.Anchor) && p.hasText(link.Node) && (p.rules != nil || urls.Shape(link.URL) == urls.Shape(row.Link.URL)) {
			boards = append(boards, link)
		}
	}
	return boards
}

// Labels returns, for each row of a list of threads, the link that names its
// board, or nil if the rows have none. Such links stand at one place, one to a
// row, and isBoard knows some of them. Tags come several to a row.
func (p *Page) Labels(list List, isBoard func(tree.Link) bool) []tree.Link {
	placeOf := func(link tree.Link) string {
		return p.Attr(link.Node, "class") + " " + p.Attr(p.Parent(link.Node), "class") + strconv.FormatUint(p.blockPath(link.Node), 16)
	}
	isLabel := func(link tree.Link, row Row) bool {
		return link.URL != row.Link.URL && link.Fragment == "" && hasLetter(link.Anchor) && p.target(link).kind != urls.Aside
	}
	var tried []string
	for _, row := range list.Rows {
		for _, known := range p.linksIn(row.Span) {
			if !isLabel(known, row) || !isBoard(known) || slices.Contains(tried, placeOf(known)) {
				continue
			}
			place := placeOf(known)
			tried = append(tried, place)
			labels, named, repeats := make([]tree.Link, len(list.Rows)), 0, false
			for i, row := range list.Rows {
				for _, link := range p.linksIn(row.Span) {
					if isLabel(link, row) && placeOf(link) == place {
						repeats = repeats || labels[i].URL != "" && labels[i].URL != link.URL
						labels[i], named = link, named+1
					}
				}
			}
			if !repeats && 2*named > len(labels) {
				return labels
			}
		}
	}
	return nil
}

// Size returns the replies or threads that a row counts, or 0.
func (r Row) Size() int {
	if n := r.count(repliesWord | threadsWord | postsWord); n != nil {
		return *n
	}
	if len(r.counts) > 0 {
		return r.counts[0].value
	}
	return 0
}

func (c cells) count(label meaning) *int {
	for _, found := range c.counts {
		if found.label.is(label) && found.value >= 0 {
			return new(found.value)
		}
	}
	return nil
}

// pair returns the last two counts of a row.
func (c cells) pair() (first, second *int) {
	if n := len(c.counts); n >= 2 && c.counts[n-2].value >= 0 && c.counts[n-1].value >= 0 {
		return new(c.counts[n-2].value), new(c.counts[n-1].value)
	}
	return nil, nil
}

// viewsPerReply is far below what any forum has, and above the ratio of posts
// to participants.
const viewsPerReply = 4

// ascendingPairs reports whether every row ends in two counts without labels,
// the second never below the first and in sum the given times greater. Those
// are replies and views, or threads and posts, in any language.
func ascendingPairs(list List, times int) bool {
	low, high := 0, 0
	for _, row := range list.Rows {
		first, second := row.pair()
		if slices.ContainsFunc(row.counts, func(c count) bool { return c.label != 0 }) || first != nil && *first > *second {
			return false
		}
		if first != nil {
			low, high = low+*first, high+*second
		}
	}
	return high > times*low
}

func (p *Page) latest(row Row, order dates.Order) *forum.Date {
	var latest *forum.Date
	for _, d := range row.dates {
		date := d.Resolve(p.CapturedAt, order)
		if date == nil {
			return nil // it may be the latest
		}
		if latest == nil || date.Time.After(latest.Time) {
			latest = date
		}
	}
	return latest
}

// starter returns who opened a row's thread, or "" if the row names only the last poster.
func (p *Page) starter(row Row) string {
	names := row.names
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 3 && names[0].text == names[2].text && names[0].at > row.Link.Node:
		return names[1].text // a layout for phones repeats the last poster under the title
	case len(names) == 1 && len(row.counts) > 0 && row.Link.Node < row.counts[0].at && row.counts[0].at < names[0].at:
		return ""
	}
	return names[0].text
}
