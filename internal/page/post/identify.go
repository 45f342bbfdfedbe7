package post

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// identify finds each post's id, permalink and parent. It uses no wrapper, so
// that a post has the same id whichever way its page was read. A post's id is
// the number that its markup names most often, and no other post's does.
func identify(p *tree.Page, outlines []outline) {
	votes := make([][]vote, len(outlines))
	owners := map[string]int{}
	for i := range outlines {
		votes[i] = outlines[i].idVotes(neighbourhood(outlines, i))
		for _, v := range votes[i] {
			owners[v.id]++
		}
	}
	for i := range outlines {
		o := &outlines[i]
		var best vote
		for _, v := range votes[i] {
			if owners[v.id] == 1 && (v.count > best.count || v.count == best.count && len(v.id) > len(best.id)) {
				best = v
			}
		}
		o.id, o.permalink, o.replyTo = best.id, "", ""
		o.findLinks(p, best.fragment)
	}
}

// A vote counts the places that name one id.
type vote struct {
	id       string
	count    int
	fragment string // the first element id or anchor name that holds it
}

// neighbourhood returns the range in which an outline has no other outline beside it.
func neighbourhood(outlines []outline, i int) Span {
	free := Span{Start: tree.Root, End: tree.Node(outlines[i].Tree.Len())}
	if i > 0 {
		free.Start = outlines[i-1].body
	}
	if i+1 < len(outlines) {
		free.End = max(outlines[i+1].Start, outlines[i].End)
	}
	return free
}

const (
	// wrapperReach is how many elements around a record may carry its id.
	wrapperReach = 3
	// maxVotes bounds the ids that one record is searched for.
	maxVotes = 24
)

func (o *outline) idVotes(free Span) []vote {
	t := o.Tree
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
				if id := urls.PostIDIn(value); id != "" && !hints.OfName(value).Has(hints.Author|hints.Person|hints.Avatar|hints.Advert) {
					cast(id, value, weight)
				}
			}
		}
		if weight == 1 && n != o.body && (!t.IsBlock(n) || n > o.Start+maxVotes) {
			return // data attributes name a post on its outer boxes and on its text
		}
		for name, value := range t.Attrs(n) {
			if isPostIDAttribute(name, weight > 1) {
				cast(urls.PostIDIn(value), "", weight)
			}
		}
	}
	look(o.Start, 3)
	for n, up := o.Start, 0; up < wrapperReach; up++ {
		for before, back := t.PrevSibling(n), 0; before > free.Start && back < wrapperReach; before, back = t.PrevSibling(before), back+1 {
			if isBareAnchor(t, before) {
				look(before, 1)
				break
			}
		}
		if n = t.Parent(n); n <= free.Start || t.End(n) > free.End && !holdsReplyBox(t, n, free.End) {
			break
		}
		if isAlone := free.Start == tree.Root && int(free.End) == t.Len(); isAlone && t.End(n)-n > 2*(o.End-o.Start) {
			break // the page's own boxes carry the id of the thread
		}
		look(n, 2)
	}
	for n := range o.frame {
		marksNext := n > o.body && t.Parent(n) < o.Start && isBareAnchor(t, n)
		if n != o.Start && !t.IsText(n) && t.Tag(n) != atom.Input && !marksNext {
			look(n, 1)
		}
	}
	for n := range o.frame {
		if t.Tag(n) == atom.A && o.isOwnLink(n) {
			cast(urls.PostIDInLink(t.Attr(n, "href")), "", 2)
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
func (o *outline) isOwnLink(link tree.Node) bool {
	if o.date != nil && (byline.LinkAround(o.Tree, o.date.Node) == link) {
		return true
	}
	const maxNumberNodes = 5
	if o.Tree.End(link)-link > maxNumberNodes || !strings.Contains(o.Tree.OuterHTML(link), "#") {
		return false
	}
	number, marked := strings.CutPrefix(o.Tree.Text(link), "#")
	return marked && strings.Trim(number, "0123456789,. ") == ""
}

// findLinks finds the post's permalink, and its link to the post that it answers.
func (o *outline) findLinks(p *tree.Page, fragment string) {
	rank := 0
	for n := range o.frame {
		if p.Tag(n) != atom.A || o.id == "" {
			continue
		}
		href := p.Attr(n, "href")
		id := ""
		if !strings.Contains(href, o.id) || rank < 2 {
			id = urls.PostIDInLink(href)
		}
		own := 0
		switch {
		case id == o.id && o.isOwnLink(n):
			own = 2
		case id == o.id && strings.HasSuffix(href, o.id) && strings.Contains(href, "#"):
			own = 1
		case id != o.id && id != "" && o.replyTo == "" && (isParentLink(p.Tree, n) || addressesAuthor(p.Tree, n)):
			o.replyTo = id
		}
		if own > rank {
			rank, o.permalink = own, href
		}
	}
	if o.permalink == "" && fragment != "" {
		o.permalink = "#" + fragment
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

func firstClass(t *tree.Tree, n tree.Node) string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.Attr(n, "class")), " ")
	return first
}
