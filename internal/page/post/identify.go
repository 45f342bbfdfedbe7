package post

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// identify finds each post's id, permalink and parent. It uses no wrapper, so
// that a post has the same id whichever way its page was read. A post's id is
// the number that its markup names most often, and no other post's does.
func identify(p *tree.Page, entries []entry) {
	votes := make([][]vote, len(entries))
	owners := map[string]int{}
	for i := range entries {
		votes[i] = entries[i].idVotes(neighbourhood(entries, i))
		for _, v := range votes[i] {
			owners[v.id]++
		}
	}
	for i := range entries {
		e := &entries[i]
		var best vote
		for _, v := range votes[i] {
			if owners[v.id] == 1 && (v.count > best.count || v.count == best.count && len(v.id) > len(best.id)) {
				best = v
			}
		}
		e.id, e.permalink, e.replyTo = best.id, "", ""
		e.findLinks(p, best.fragment)
	}
}

// A vote counts the places that name one id.
type vote struct {
	id       string
	count    int
	fragment string // the first element id or anchor name that holds it
}

// neighbourhood returns the range in which an entry has no other entry beside it.
func neighbourhood(entries []entry, i int) Span {
	free := Span{Start: tree.Root, End: tree.Node(entries[i].Tree.Len())}
	if i > 0 {
		free.Start = entries[i-1].body
	}
	if i+1 < len(entries) {
		free.End = max(entries[i+1].Start, entries[i].End)
	}
	return free
}

const (
	// wrapperReach is how many elements around a record may carry its id.
	wrapperReach = 3
	// maxVotes bounds the ids that one record is searched for.
	maxVotes = 24
)

func (e *entry) idVotes(free Span) []vote {
	t := e.Tree
	var votes []vote
	cast := func(id, fragment string, weight int) {
		for i := range votes {
			if votes[i].id == id {
				if votes[i].count += weight; votes[i].fragment == "" {
					votes[i].fragment = fragment
				}
				return
			}
		}
		if id != "" && len(votes) < maxVotes {
			votes = append(votes, vote{id, weight, fragment})
		}
	}
	look := func(n tree.Node, weight int) {
		for _, name := range [...]string{"id", "name"} {
			if value := t.Attr(n, name); value != "" && (name == "id" || t.Tag(n) == atom.A) {
				if id := byline.PostIDIn(value); id != "" && !hints.OfName(value).Has(hints.Author|hints.Person|hints.Avatar|hints.Advert) {
					cast(id, value, weight)
				}
			}
		}
		if weight == 1 && n != e.body && (!t.IsBlock(n) || n > e.Start+maxVotes) {
			return // data attributes name a post on its outer boxes and on its text
		}
		for name, value := range t.Attrs(n) {
			if isPostIDAttribute(name, weight > 1) {
				cast(byline.PostIDIn(value), "", weight)
			}
		}
	}
	look(e.Start, 3)
	for n, up := e.Start, 0; up < wrapperReach; up++ {
		for before, back := t.PrevSibling(n), 0; before > free.Start && back < wrapperReach; before, back = t.PrevSibling(before), back+1 {
			if isBareAnchor(t, before) {
				look(before, 1)
				break
			}
		}
		if n = t.Parent(n); n <= free.Start || t.End(n) > free.End && !holdsReplyBox(t, n, free.End) {
			break
		}
		if isAlone := free.Start == tree.Root && int(free.End) == t.Len(); isAlone && t.End(n)-n > 2*(e.End-e.Start) {
			break // the page's own boxes carry the id of the thread
		}
		look(n, 2)
	}
	for n := range e.frame {
		marksNext := n > e.body && t.Parent(n) < e.Start && isBareAnchor(t, n)
		if n != e.Start && !t.IsText(n) && t.Tag(n) != atom.Input && !marksNext {
			look(n, 1)
		}
	}
	for n := range e.frame {
		if t.Tag(n) == atom.A && e.isOwnLink(n) {
			cast(byline.PostIDInLink(t.Attr(n, "href")), "", 2)
		}
	}
	return votes
}

// isBareAnchor reports an empty inline element, which marks the place of what follows it.
func isBareAnchor(t *tree.Tree, n tree.Node) bool {
	return t.End(n) == n+1 && (t.Tag(n) == atom.A || t.Tag(n) == atom.Span)
}

// holdsReplyBox reports whether the next post lies within n, in a box with an id like n's own.
func holdsReplyBox(t *tree.Tree, n, next tree.Node) bool {
	pattern := wrapper.IDPattern(t.Attr(n, "id"))
	for up := 0; up <= wrapperReach && pattern != "" && next > n && next < t.End(n); up, next = up+1, t.Parent(next) {
		if wrapper.IDPattern(t.Attr(next, "id")) == pattern {
			return true
		}
	}
	return false
}

func isPostIDAttribute(name string, onRecord bool) bool {
	name, isData := strings.CutPrefix(name, "data-")
	if !isData || !strings.HasSuffix(name, "id") {
		return false
	}
	switch strings.TrimRight(strings.TrimSuffix(name, "id"), "-_") {
	case "post", "p", "msg", "message", "comment", "answer", "reply":
		return true
	case "", "question":
		return onRecord
	}
	return false
}

// isOwnLink reports a link on the post's date or on its number, which lead to the post itself.
func (e *entry) isOwnLink(link tree.Node) bool {
	if e.date != nil && (byline.LinkAround(e.Tree, e.date.Node) == link) {
		return true
	}
	const maxNumberNodes = 5
	if e.Tree.End(link)-link > maxNumberNodes || !strings.Contains(e.Tree.OuterHTML(link), "#") {
		return false
	}
	number, marked := strings.CutPrefix(e.Tree.Text(link), "#")
	return marked && strings.Trim(number, "0123456789,. ") == ""
}

// findLinks finds the post's permalink, and its link to the post that it answers.
func (e *entry) findLinks(p *tree.Page, fragment string) {
	rank := 0
	for n := range e.frame {
		if p.Tag(n) != atom.A || e.id == "" {
			continue
		}
		href := p.Attr(n, "href")
		id := ""
		if !strings.Contains(href, e.id) || rank < 2 {
			id = byline.PostIDInLink(href)
		}
		own := 0
		switch {
		case id == e.id && e.isOwnLink(n):
			own = 2
		case id == e.id && strings.HasSuffix(href, e.id) && strings.Contains(href, "#"):
			own = 1
		case id != e.id && id != "" && e.replyTo == "" && isParentLink(p.Tree, n):
			e.replyTo = id
		}
		if own > rank {
			rank, e.permalink = own, p.Resolve(href)
		}
	}
	if e.permalink == "" && fragment != "" {
		e.permalink = p.Resolve("#" + fragment)
	}
}

func isParentLink(t *tree.Tree, link tree.Node) bool {
	around := t.Parent(link)
	const maxLineNodes = 8
	words := t.Attr(link, "class") + " " + t.Attr(link, "title") + " " + t.Text(link)
	if t.End(around)-around <= maxLineNodes {
		words += " " + t.Attr(around, "class") + " " + t.Text(around)
	}
	return strings.EqualFold(t.Text(link), "parent") || hints.SaysInReply(words)
}

// nesting returns, for each entry, the one under which it is nested as a reply, or -1.
func nesting(t *tree.Tree, entries []entry) []int {
	type scope struct {
		entry int
		end   tree.Node
	}
	parents := make([]int, len(entries))
	var open []scope
	for i := range entries {
		e := &entries[i]
		for len(open) > 0 && (open[len(open)-1].end <= e.Start || t.Parent(entries[open[len(open)-1].entry].Start) == t.Parent(e.Start)) {
			open = open[:len(open)-1]
		}
		if parents[i] = -1; len(open) > 0 {
			parents[i] = open[len(open)-1].entry
		}
		// A reply stands in its parent's record, or beside it in a box that has the same kind of box within.
		end := e.End
		if box := t.Parent(e.Start); i+1 < len(entries) && !e.opening && (i == 0 || entries[i-1].Start < box) {
			if inner := t.Parent(entries[i+1].Start); inner != box && t.Name(inner) == t.Name(box) && firstClass(t, inner) == firstClass(t, box) {
				end = t.End(box)
			}
		}
		open = append(open, scope{i, end})
	}
	return parents
}

func firstClass(t *tree.Tree, n tree.Node) string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.Attr(n, "class")), " ")
	return first
}
