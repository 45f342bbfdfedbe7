package merge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// maxCandidates is how many posts that share a clue are compared with a
	// copy, so that a thread with one busy author is not quadratic.
	maxCandidates = 128
	// minOverlap is the share of its text that an edited or reformatted copy
	// has in common with the post.
	minOverlap = 0.6
)

// copies merges the copies of the posts of one thread. A copy is matched by the
// forum's id where it has one, then by equal text, and last by likeness.
type copies struct {
	pages      []*page
	posts      []*post
	byNativeID map[string][]*post
	// byClue has the first indexed posts. Where all have an id it stays empty.
	byClue    map[clue][]*post
	indexed   int
	withoutID int
	// cut copies wait until the whole ones are in, to be matched as their start.
	cut []waitingCopy

	repeated, dropped int64
}

type waitingCopy struct {
	*post
	mayAdd bool
}

// A clue is something that two copies of a post may share.
type clue struct {
	author, moment, text string
}

// addPage merges the posts of a page. Those that match none are dropped unless
// mayAdd is set.
func (t *copies) addPage(seen *fact.Fact, mayAdd bool) {
	on := &page{
		Source: seen.Source, name: urls.Key(cmp.Or(seen.CanonicalURL, seen.URL)), parent: seen.ParentPage, number: seen.Number,
		canonical: seen.IsCanonical(), echo: seen.Echo, standing: seen.Standing, posts: make([]*post, len(seen.Posts)),
	}
	// The fact's strings share one buffer, which a page of mere repeats must not pin.
	on.URL, on.File, on.parent = strings.Clone(on.URL), strings.Clone(on.File), strings.Clone(on.parent)
	t.pages = append(t.pages, on)
	var unmatched []*post
	for _, c := range copiesOn(on, seen) {
		if c.Truncated {
			t.cut = append(t.cut, waitingCopy{c, mayAdd})
		} else if p := cmp.Or(t.sameID(c), t.find(c, sameText)); p != nil {
			t.merge(p, c)
		} else {
			unmatched = append(unmatched, c)
		}
	}
	// Likeness comes second, so that it cannot take a post that has an exact copy here.
	for _, c := range unmatched {
		t.settle(c, mayAdd)
	}
}

func copiesOn(on *page, seen *fact.Fact) []*post {
	list := make([]*post, len(seen.Posts))
	first := map[clue]*post{}
	for i := range seen.Posts {
		c := &post{Post: seen.Posts[i], page: on, index: i, lastSeenOn: on, firstCapturedAt: on.CapturedAt}
		list[i] = c
		if c.NativeID != "" {
			continue
		}
		c.moment = momentOf(&c.Post)
		key := clue{author: c.Author, moment: c.moment}
		if other := first[key]; other != nil {
			c.tied, other.tied = true, true
		}
		first[key] = c
	}
	return list
}

// settleCut merges the cut copies that have been waiting.
func (t *copies) settleCut() {
	for _, c := range t.cut {
		t.settle(c.post, c.mayAdd)
	}
	t.cut = nil
}

func (t *copies) settle(c *post, mayAdd bool) {
	p := t.sameID(c)
	if p == nil {
		p = t.find(c, alike)
	}
	switch {
	case p != nil:
		t.merge(p, c)
	case !mayAdd:
		t.dropped++
	default:
		c.page.posts[c.index] = c
		t.posts = append(t.posts, c)
		if c.NativeID == "" {
			t.withoutID++
		}
		t.noteID(c)
	}
}

func (t *copies) merge(p, c *post) {
	c.page.posts[c.index] = p
	t.repeated++
	id := p.NativeID
	if p.absorb(c); p.NativeID != id {
		t.noteID(p)
	}
}

func (t *copies) noteID(p *post) {
	if p.NativeID == "" {
		return
	}
	if t.byNativeID == nil {
		t.byNativeID = map[string][]*post{}
	}
	t.byNativeID[p.NativeID] = append(t.byNativeID[p.NativeID], p)
}

// sameID finds the post with the copy's id. One with another author and date is
// another post, as is one that the same page shows with other words.
func (t *copies) sameID(c *post) *post {
	for _, p := range recent(t.byNativeID[c.NativeID]) {
		if !authorsAgree(p, c) && !datesAgree(p.PostedAt, c.PostedAt) {
			continue
		}
		// An echo may number its posts in a way of its own.
		if c.page.echo && !p.page.echo && !authorsAgree(p, c) {
			continue
		}
		if p.lastSeenOn != c.page || c.Truncated || p.Text == c.Text && authorsAgree(p, c) && datesAgree(p.PostedAt, c.PostedAt) {
			return p
		}
	}
	return nil
}

// find returns a post that shares a clue with the copy and passes the test.
func (t *copies) find(c *post, same func(p, c *post) bool) *post {
	if len(t.posts) == 0 || c.NativeID != "" && !c.page.echo && (t.withoutID == 0 || t.byNativeID[c.NativeID] != nil) {
		return nil
	}
	if t.byClue == nil {
		t.byClue = map[clue][]*post{}
	}
	for _, p := range t.posts[t.indexed:] {
		for _, key := range p.clues() {
			t.byClue[key] = append(t.byClue[key], p)
		}
	}
	t.indexed = len(t.posts)
	for _, key := range c.clues() {
		for _, p := range recent(t.byClue[key]) {
			otherID := p.NativeID != "" && c.NativeID != "" && p.NativeID != c.NativeID && c.page.echo == p.page.echo
			if p.lastSeenOn != c.page && !otherID && same(p, c) {
				return p
			}
		}
	}
	return nil
}

// clues lists what a copy is looked up by, the most telling first.
func (p *post) clues() []clue {
	author, text := strings.ToLower(p.Author), p.folded()
	clues := make([]clue, 0, 5)
	if moment := momentOf(&p.Post); moment != "" {
		clues = append(clues, clue{author: author, moment: moment})
	}
	if text != "" {
		clues = append(clues, clue{author: author, text: text}, clue{text: text[:min(len(text), fact.DistinctiveLetters)]})
	}
	return slices.Compact(append(clues, clue{author: author}))
}

func recent(posts []*post) []*post { return posts[max(0, len(posts)-maxCandidates):] }

func authorsAgree(a, b *post) bool {
	return a.Author == "" || b.Author == "" || strings.EqualFold(a.Author, b.Author)
}

func sameText(p, c *post) bool {
	if p.folded() != c.folded() {
		return false
	}
	authors, dates := authorsAgree(p, c), datesAgree(p.PostedAt, c.PostedAt)
	if len(c.folded()) < fact.DistinctiveLetters {
		return authors && dates && (sameMinute(p, c) || !onDifferentPages(p, c))
	}
	// A user may be renamed between captures, and an echo's byline be misread.
	return authors && dates || sameMinute(p, c) || c.page.echo && !p.page.echo && (authors || dates)
}

// onDifferentPages reports whether one crawl found the two in places that no
// post can be in at once. The top of a page is not such a place: an opening
// post may be repeated there, and a deletion moves a post from it.
func onDifferentPages(a, b *post) bool {
	return a.page.canonical && b.page.canonical && !a.page.echo && !b.page.echo &&
		a.page.number > 0 && b.page.number > 0 && a.page.number != b.page.number &&
		a.index > 0 && b.index > 0 && a.page.CapturedAt.Sub(b.page.CapturedAt).Abs() < fact.SameCrawl
}

// alike reports whether the copy is the post, but cut, edited or reformatted.
func alike(p, c *post) bool {
	if !authorsAgree(p, c) || !datesAgree(p.PostedAt, c.PostedAt) || onDifferentPages(p, c) {
		return false
	}
	samePlace := p.page.name == c.page.name || p.page.echo != c.page.echo
	sameByline := c.Author != "" && p.Author != "" && sameMinute(p, c)
	switch {
	case p.Opening && c.Opening, samePlace && sameByline && !p.tied && !c.tied:
		return true
	case c.Truncated:
		return startsWith(p.folded(), c.folded()) && (samePlace || sameByline || len(c.folded()) >= fact.DistinctiveLetters)
	case p.Truncated:
		return startsWith(c.folded(), p.folded())
	}
	return (samePlace || sameByline) && fact.Overlap(p.folded(), c.folded()) >= minOverlap
}

// startsWith allows for a last word that was cut inside a character or entity.
func startsWith(whole, start string) bool {
	const slack = 8
	if len(start) > 2*slack {
		start = start[:len(start)-slack]
	}
	return strings.HasPrefix(whole, start)
}

func sameMinute(a, b *post) bool {
	exact := func(p *post) bool {
		return p.PostedAt != nil && !p.PostedAt.Relative && span(p.PostedAt) <= time.Minute
	}
	return exact(a) && exact(b) && a.PostedAt.Time.Sub(b.PostedAt.Time).Abs() < max(span(a.PostedAt), span(b.PostedAt))
}
