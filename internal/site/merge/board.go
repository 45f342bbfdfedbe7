package merge

import (
	"cmp"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A board collects what pages say of one board. In each view of it, the latest
// capture that gives a value wins.
type board struct {
	id, basePath string
	// An entry or index page gives the whole name, where the breadcrumbs of a
	// thread may shorten it, and the board's own heading may add to it.
	inIndex, onFirstPage, onOwnPage, inBreadcrumbs forum.Board
	paging                                         paging
}

func (b *board) add(role byte, seen *fact.Fact) {
	// A page of one forum may list a board of another.
	if role == shown || b.basePath == "" {
		b.basePath = seen.BasePath
	}
	switch {
	case role == shown && seen.Number <= 1 && (seen.Type == forum.EntryPage || seen.IsCanonical() && urls.SameDocument(seen.URL, seen.Board.URL)):
		fillBoard(&b.onFirstPage, seen.Board)
		b.paging.add(seen)
	case role == shown:
		fillBoard(&b.onOwnPage, seen.Board)
		b.paging.add(seen)
	case seen.Type == forum.IndexPage || seen.Type == forum.EntryPage:
		fillBoard(&b.inIndex, seen.Board)
	default:
		fillBoard(&b.inBreadcrumbs, seen.Board)
	}
}

func fillBoard(b, from *forum.Board) {
	b.URL, b.ParentID, b.Name = cmp.Or(b.URL, from.URL), cmp.Or(b.ParentID, from.ParentID), cmp.Or(b.Name, from.Name)
	b.Threads, b.Posts = cmp.Or(b.Threads, from.Threads), cmp.Or(b.Posts, from.Posts)
	b.LastModified = cmp.Or(b.LastModified, from.LastModified)
}

func (b *board) emit(s *Site) error {
	all := b.inIndex
	fillBoard(&all, &b.onFirstPage)
	fillBoard(&all, &b.onOwnPage)
	fillBoard(&all, &b.inBreadcrumbs)
	err := s.Emit(&table.Board{
		BoardID: b.id, Site: s.Name, ParentID: all.ParentID, Name: all.Name, URL: all.URL,
		ThreadsListed: count(all.Threads), PostsListed: count(all.Posts), LastModified: micros(all.LastModified),
		ThreadsFound: s.threadsFound[b.id], BasePath: s.forum(b.basePath).basePath, LastModifiedPrecision: precision(all.LastModified),
	})
	if err != nil {
		return err
	}
	return b.paging.summary(0).emitFlip(s, table.Flip{BoardID: b.id, Name: all.Name, URL: all.URL})
}
