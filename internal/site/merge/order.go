package merge

import (
	"cmp"
	"slices"
	"strconv"
)

// A place is where a post stands in its thread's list.
type place struct {
	prev, next *post
	// firstOn is the page that gave the post its place, and nil until one does.
	firstOn *page
}

// A list is a ring of posts around a sentinel.
type list struct{ end post }

// inOrder joins the pages of a thread. The order on each page is kept. Pages
// with a number go first, by number; the others are then fitted in by the posts
// that they share with those, or else by date.
func inOrder(pages []*page) []*post {
	l := new(list)
	l.end.prev, l.end.next = &l.end, &l.end
	numbered, others, echoes := groupPages(pages)
	for len(numbered) > 0 {
		first, before := numbered[0], l.end.prev
		l.insert(first, first.posts, &l.end)
		var apart []*page // other captures of the page that share no post with it
		for numbered = numbered[1:]; len(numbered) > 0 && numbered[0].number == first.number; numbered = numbered[1:] {
			if !l.weave(numbered[0]) {
				apart = append(apart, numbered[0])
			}
		}
		l.fit(apart, before.next)
	}
	l.fit(others, l.end.next)
	l.fit(echoes, l.end.next)
	return l.posts()
}

// fit places pages by shared posts, or else by date but not before at.
func (l *list) fit(pages []*page, at *post) {
	slices.SortStableFunc(pages, comparePages)
	for _, pg := range pages {
		if !l.weave(pg) {
			at = l.firstLater(at, pg)
			l.insert(pg, pg.posts, at)
		}
	}
}

func groupPages(pages []*page) (numbered, others, echoes []*page) {
	reference := slices.IndexFunc(pages, func(pg *page) bool { return pg.canonical && !pg.echo })
	forwards := reference >= 0 && !runsBackwards(pages[reference].posts)
	for _, pg := range pages {
		// The pages' own lists must keep their indexes, which NestedIn refers to.
		pg = new(*pg)
		pg.posts = slices.DeleteFunc(slices.Clone(pg.posts), func(p *post) bool { return p == nil })
		if len(pg.posts) == 0 {
			continue
		}
		if forwards && (!pg.canonical || pg.echo) && runsBackwards(pg.posts) {
			slices.Reverse(pg.posts) // another sort order, whose numbers mean something else
			pg.number = 0
		}
		switch {
		case pg.echo:
			echoes = append(echoes, pg)
		case pg.number > 0:
			numbered = append(numbered, pg)
		default:
			others = append(others, pg)
		}
	}
	// A second URL for a page that is also there under its own name may have
	// another page size, so its number says little.
	named := map[int]bool{}
	for _, pg := range numbered {
		named[pg.number] = named[pg.number] || pg.canonical
	}
	numbered = slices.DeleteFunc(numbered, func(pg *page) bool {
		second := !pg.canonical && named[pg.number]
		if second {
			others = append(others, pg)
		}
		return second
	})
	slices.SortStableFunc(numbered, func(a, b *page) int { return cmp.Compare(a.number, b.number) })
	return numbered, others, echoes
}

// insert puts those of the posts that have no place yet before at.
func (l *list) insert(on *page, posts []*post, at *post) {
	for _, p := range posts {
		if p.firstOn == nil {
			p.place = place{prev: at.prev, next: at, firstOn: on}
			at.prev.next, at.prev = p, p
		}
	}
}

// weave places a page's new posts beside those that already have a place, and
// reports whether there were any of those.
func (l *list) weave(pg *page) bool {
	posts := pg.posts
	if len(posts) > 1 && posts[0] == l.end.next && posts[1].firstOn == nil {
		posts = posts[1:] // an opening post on top of a later page says nothing of its place
	}
	var shared *post
	start := 0
	for i, p := range posts {
		if p.firstOn != nil {
			l.insert(pg, posts[start:i], p)
			shared, start = p, i+1
		}
	}
	if shared != nil {
		l.insert(pg, posts[start:], shared.next)
	}
	return shared != nil
}

// firstLater returns the first post from at on that begins a page later than pg.
func (l *list) firstLater(at *post, pg *page) *post {
	for ; at != &l.end; at = at.next {
		if at.firstOn != at.prev.firstOn && comparePosts(at.firstOn.last(), pg.last()) > 0 {
			break
		}
	}
	// An opening post that pg repeats stays on top.
	if at == pg.posts[0] {
		return at.next
	}
	return at
}

// posts returns the list, with a post that the markup calls the opening first.
func (l *list) posts() (posts []*post) {
	for p := l.end.next; p != &l.end; p = p.next {
		posts = append(posts, p)
	}
	if i := slices.IndexFunc(posts, func(p *post) bool { return p.Opening }); i > 0 && posts[0].firstOn.number != 1 {
		opening := posts[i]
		copy(posts[1:], posts[:i])
		posts[0] = opening
	}
	return posts
}

// last stands for a page in comparisons, since its first post may be a repeat.
func (pg *page) last() *post { return pg.posts[len(pg.posts)-1] }

func comparePages(a, b *page) int {
	return cmp.Or(comparePosts(a.last(), b.last()), cmp.Compare(a.number, b.number), cmp.Compare(a.name, b.name))
}

// comparePosts goes by date, then by the forum's ids where those are numbers,
// and returns 0 if neither tells.
func comparePosts(a, b *post) int {
	if a.PostedAt != nil && b.PostedAt != nil && !a.PostedAt.Time.Equal(b.PostedAt.Time) {
		return a.PostedAt.Time.Compare(b.PostedAt.Time)
	}
	x, errX := strconv.ParseUint(a.NativeID, 10, 64)
	y, errY := strconv.ParseUint(b.NativeID, 10, 64)
	if errX != nil || errY != nil {
		return 0
	}
	return cmp.Compare(x, y)
}

// runsBackwards reports whether the posts are listed newest first.
func runsBackwards(posts []*post) bool {
	var previous *post
	falls := false
	for _, p := range posts {
		if p == nil || p.PostedAt == nil {
			continue
		}
		if previous != nil {
			if p.PostedAt.Time.After(previous.PostedAt.Time) {
				return false
			}
			falls = falls || !datesAgree(p.PostedAt, previous.PostedAt)
		}
		previous = p
	}
	return falls
}
