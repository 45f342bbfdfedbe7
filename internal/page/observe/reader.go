package observe

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/rights"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A reader turns the verdict on one page into rows.
type reader struct {
	Verdict
	forum *Forum
	site  string
	out   Observation
	// shown holds the kinds of the links that the page itself explains. It is
	// used only where the regexes are not firm.
	shown map[string]forum.LinkKind
}

// named returns a thread's address as the model's same_thread has it, and whether it does.
func (r *reader) named(a urls.Address, url string) (urls.Address, bool) {
	name := r.forum.Rules.ThreadName(url)
	if name != "" {
		a.Base, a.ID, a.Vague = r.forum.BasePath, name, false
	}
	return a, name != ""
}

func (r *reader) readThread() {
	address, isNamed := r.named(r.Place.Address, r.Page.Self())
	r.readPlace()
	r.out.Posts, r.out.NeedsJavaScript, r.out.Echo = r.Posts.Posts, r.Posts.NeedsJavaScript, r.Place.Echo
	thread := &forum.Thread{ID: id(forum.ThreadPage, r.site, address), URL: r.Place.First, Title: r.Page.Title()}
	if r.Posts.Numbered && r.forum.Kind == imageboard {
		thread.Title = r.Posts.Subject // the <title> has the board's name, or the post's first words
	}
	thread.License, thread.OptOut = rights.License(r.Page.Page, r.Posts.Spans), rights.PageOptsOut(r.Page.Tree)
	if r.out.Thread = thread; r.Place.Echo {
		r.out.Flip, r.out.Number = nil, 0
	} else if flip := r.Place.Flip; flip != nil {
		thread.Pages = flip.Pages
	}
	if r.out.Board = r.readAncestors(); r.out.Board != nil {
		thread.BoardID = r.out.Board.ID
	}
	r.out.Evidence = Evidence{
		Standing: r.Standing, Headlined: r.Headlined, Layout: r.Posts.Layout, Siblings: r.siblings(),
		ParentPage: r.Posts.ParentPage, TopPage: r.Posts.TopPage,
		Fixed:       isNamed || r.forum.TrustURLs && r.Standing > Doubtful,
		HasThreadID: r.Place.Kind == urls.Thread && strings.Trim(r.Place.ID, "0123456789") == "",
	}
}

// siblings returns the pages before and after this one, where their URLs do not
// tell that they belong to its thread.
func (r *reader) siblings() (links []string) {
	for _, link := range r.Place.Pages {
		isNear := link.Number <= 1 || link.Number == r.Place.Number-1 || link.Number == r.Place.Number+1
		if isNear && r.forum.Rules.Identify(forum.ThreadPage, link.URL, r.Page.Title()).Key() != r.Place.Key() {
			links = append(links, link.URL)
		}
	}
	return links
}

func (r *reader) readPlace() {
	r.out.CanonicalURL, r.out.Number, r.out.Flip = r.Place.Canonical, r.Place.Number, r.Place.Flip
	if r.out.BasePath == "" {
		r.out.BasePath = r.Place.Base
	}
	r.showPages(r.Place.Pages)
}

// readAncestors adds the boards of the breadcrumb, and returns the last or nil.
func (r *reader) readAncestors() *forum.Board {
	if r.forum.Kind == imageboard {
		if r.Type != forum.ThreadPage {
			return nil
		}
		return r.folderBoard()
	}
	var parent *forum.Board
	for _, crumb := range r.Page.Ancestors(r.Place, r.forum.URLs.Entry) {
		board := r.board(crumb, parent)
		if r.forum.Firm() && len(r.forum.URLs.Index) > 0 && !r.forum.Rules.IsFirst(forum.IndexPage, board.URL) {
			continue
		}
		r.out.Boards, parent = append(r.out.Boards, board), &board
	}
	if !r.forum.Firm() && r.forum.URLs.Entry == "" {
		r.show(r.Page.Entries()[0], forum.EntryLink)
	}
	return parent
}

func (r *reader) board(link tree.Link, parent *forum.Board) forum.Board {
	// The index.html of a board's folder is that board.
	if folder := urls.Origin(link.URL) + urls.Directory(link.URL); r.forum.Firm() && urls.SameDocument(folder, link.URL) && r.forum.Rules.IsBoard(folder) {
		link.URL = folder
	}
	a := r.forum.Rules.Identify(forum.IndexPage, link.URL, link.Anchor)
	board := forum.Board{ID: id(forum.IndexPage, r.site, a), URL: a.First, Name: link.Anchor}
	if parent != nil && parent.ID != board.ID {
		board.ParentID = parent.ID
	}
	r.show(link.URL, forum.IndexLink)
	return board
}

func (r *reader) readIndex() {
	r.readPlace()
	if r.Type == forum.EntryPage && r.forum.URLs.Entry != "" {
		r.out.CanonicalURL = r.forum.URLs.Entry
	}
	isEntry := r.Type == forum.EntryPage || urls.SameDocument(r.Place.First, r.forum.URLs.Entry) || r.forum.Rules != nil && r.forum.Rules.ExtendsEntry(r.Place.First)
	switch {
	case r.NoBoard:
	case isEntry && r.forum.Firm() && len(r.forum.URLs.Index) == 0:
		// The entry of a forum without boards is its only one.
		r.out.Board = new(r.board(tree.Link{URL: r.forum.URLs.Entry, Anchor: r.Page.Title()}, nil))
	case !isEntry && !r.Place.Vague:
		r.out.Board = new(r.board(tree.Link{URL: r.Place.First, Anchor: r.Page.Title()}, r.readAncestors()))
	}
	known := dates.Unknown
	if len(r.forum.Templates) > 0 {
		known = dates.Order(r.forum.Templates[0].DateOrder)
	}
	for _, list := range r.Lists {
		if order := r.Page.DateOrder(list, known); list.Kind == urls.Board {
			r.readBoards(list, order)
		} else {
			r.readThreads(list, order)
		}
	}
}

func (r *reader) readThreads(list navigation.List, order dates.Order) {
	var labels []tree.Link
	if r.forum.Firm() {
		labels = r.Page.Labels(list, func(link tree.Link) bool { return r.forum.Rules.IsBoard(link.URL) })
	}
	for i, thread := range r.Page.Threads(list, order) {
		row := list.Rows[i]
		a, _ := r.named(r.forum.Rules.Identify(forum.ThreadPage, row.Link.URL, thread.Title), row.Link.URL)
		if a.Vague {
			continue
		}
		thread.ID, thread.URL = id(forum.ThreadPage, r.site, a), a.First
		if labels != nil && r.forum.Rules.IsBoard(labels[i].URL) {
			board := r.board(labels[i], nil)
			if thread.BoardID = board.ID; !slices.ContainsFunc(r.out.Boards, func(b forum.Board) bool { return b.ID == board.ID }) {
				r.out.Boards = append(r.out.Boards, board)
			}
		} else if r.out.Board != nil {
			thread.BoardID = r.out.Board.ID
		}
		r.out.Threads, r.out.RowLinks = append(r.out.Threads, thread), append(r.out.RowLinks, row.Link.URL)
		if !r.forum.Firm() {
			r.show(row.Link.URL, forum.ThreadLink)
			r.showPages(r.Page.RowPages(row))
		}
	}
}

func (r *reader) readBoards(list navigation.List, order dates.Order) {
	for i, listed := range r.Page.Boards(list, order) {
		board := r.board(list.Rows[i].Link, r.out.Board)
		board.Threads, board.Posts, board.LastModified = listed.Threads, listed.Posts, listed.LastModified
		r.out.Boards = append(r.out.Boards, board)
		for _, link := range r.Page.SubBoards(list.Rows[i]) {
			link.Anchor = withoutCounts(link.Anchor)
			r.out.Boards = append(r.out.Boards, r.board(link, &board))
		}
	}
}

// withoutCounts removes an ending such as " (6, 15)" from the name of a sub-board.
func withoutCounts(name string) string {
	at := strings.LastIndex(name, " (")
	if at > 0 && strings.ContainsAny(name[at:], ",/") && strings.Trim(name[at:], " (),./0123456789") == "" {
		return name[:at]
	}
	return name
}

func (r *reader) showPages(pages []navigation.PageLink) {
	for _, link := range pages {
		if link.Number != 1 {
			r.show(link.URL, forum.FlipLink)
		}
	}
}

func (r *reader) show(url string, kind forum.LinkKind) {
	if r.forum.Firm() {
		return
	}
	if r.shown == nil {
		r.shown = map[string]forum.LinkKind{}
	}
	if r.shown[url] == "" {
		r.shown[url] = kind
	}
}

func (r *reader) readLinks() {
	all, internal := r.Page.Links(), r.Page.InternalLinks()
	r.out.Links = make([]forum.Link, len(all))
	for i, link := range all {
		out := forum.Link{URL: link.URL, Anchor: link.Anchor, Kind: forum.OtherLink}
		if len(internal) > 0 && internal[0].Node == link.Node {
			out.Internal, out.Kind = true, r.linkKind(internal[0].URL)
			internal = internal[1:]
		}
		r.out.Links[i] = out
	}
}

func (r *reader) linkKind(url string) forum.LinkKind {
	if kind, ok := r.shown[url]; ok {
		return kind
	}
	if r.forum.Rules == nil {
		return forum.OtherLink
	}
	return r.forum.Rules.Link(url)
}
