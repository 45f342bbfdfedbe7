package pseudonym

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

// Prepare does what Filter cannot, and comes before a page's rows are made. It
// keys the ids of threads and boards, by which the rows are sorted, and marks
// the links that only the whole page shows to be profiles.
func (k *Key) Prepare(p *forum.Page) {
	unmaskProfiles(p)
	thread := func(t forum.Thread) forum.Thread {
		t.ID, t.BoardID = k.id(t.ID), k.id(t.BoardID)
		return t
	}
	board := func(b forum.Board) forum.Board {
		b.ID, b.ParentID = k.id(b.ID), k.id(b.ParentID)
		return b
	}
	if p.Thread != nil {
		p.Thread = new(thread(*p.Thread))
	}
	if p.Board != nil {
		p.Board = new(board(*p.Board))
	}
	p.Threads, p.Boards = mapped(p.Threads, thread), mapped(p.Boards, board)
}

// unmaskProfiles deals with sites where /ann is a profile and /news a board, so
// that one regex matches both. If an author's link has some kind, then of that
// kind only the boards and threads that the page itself names are trusted.
func unmaskProfiles(p *forum.Page) {
	authors, trusted := authorsOn(p), subjectsOf(p)
	suspect := map[forum.LinkKind]bool{}
	for _, link := range p.Links {
		if !trusted[link.URL] && (authors[link.URL] || authors[strings.ToLower(link.Anchor)]) {
			suspect[link.Kind] = true
		}
	}
	p.Links = slices.Clone(p.Links)
	for i, link := range p.Links {
		if suspect[link.Kind] && !trusted[link.URL] {
			p.Links[i].Kind = forum.OtherLink
		}
	}
}

// authorsOn gives the lower-case names and the profile URLs on a page.
func authorsOn(p *forum.Page) map[string]bool {
	authors := map[string]bool{}
	for _, post := range p.Posts {
		authors[strings.ToLower(post.Author)], authors[post.AuthorURL] = true, true
	}
	for _, thread := range p.Threads {
		authors[strings.ToLower(thread.Author)] = true
	}
	delete(authors, "")
	return authors
}

// subjectsOf gives the URLs of the boards and threads that a page is part of or lists.
func subjectsOf(p *forum.Page) map[string]bool {
	subjects := map[string]bool{}
	if p.Thread != nil {
		subjects[p.Thread.URL] = true
	}
	if p.Board != nil {
		subjects[p.Board.URL] = true
	}
	for _, thread := range p.Threads {
		subjects[thread.URL] = true
	}
	for _, board := range p.Boards {
		subjects[board.URL] = true
	}
	return subjects
}
