package navigation

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A PageLink leads to a page of the same thread or board.
type PageLink struct {
	URL string
	// Number is 0 if the page does not tell it.
	Number int
}

// A pager is a row of page numbers.
type pager struct {
	numbered []PageLink
	// others are its remaining links, such as "next" and "last".
	others []tree.Link
	// current is the number of the page that shows it, or 0.
	current int
	// unlinked says that current was found as the one number without a link,
	// which a list of another thread's pages does not have.
	unlinked bool
	// inContent says that it stands in the page's only post or row.
	inContent bool
	// total is the 5 of "Page 2 of 5", or 0.
	total int
}

const (
	// maxPagerGap is how many nodes may lie between two page links: the current
	// page, dots, or a small form to jump with.
	maxPagerGap = 40
	// maxPagerSlack is how many nodes a pager may have besides those of its numbers.
	maxPagerSlack = 120
)

// pagers returns the rows of page numbers outside the content. A lone record
// may have swallowed the pager beside it, and is searched too.
func (p *Page) pagers() []pager {
	var found []pager
	for i := 0; i < len(p.links); i++ {
		if len(p.content) > 1 && p.InContent(p.links[i].Node) {
			continue
		}
		number := pageLabel(p.links[i].Anchor)
		if number == 0 {
			continue
		}
		first, last := i, i
		run := []PageLink{{p.links[i].URL, number}}
		for j := i + 1; j < len(p.links) && p.links[j].Node-p.End(p.links[last].Node) <= maxPagerGap; j++ {
			number := pageLabel(p.links[j].Anchor)
			if number == 0 {
				continue
			}
			if p.InContent(p.links[j].Node) != p.InContent(p.links[i].Node) || !p.continues(run[len(run)-1], PageLink{p.links[j].URL, number}) {
				break
			}
			run, last = append(run, PageLink{p.links[j].URL, number}), j
		}
		i = last
		g := p.readPager(run, p.links[first].Node, p.links[last].Node)
		if p.countFromZero(&g, first); g.current > 0 {
			found = append(found, g)
		}
	}
	return found
}

// continues reports whether a numbered link goes on with a pager. After a gap
// it needs a like URL, or it may be the post count of the first author.
func (p *Page) continues(previous, next PageLink) bool {
	if next.Number > previous.Number+2 && previous.Number > 1 && next.URL != p.self {
		return urls.Shape(next.URL) == urls.Shape(previous.URL)
	}
	return next.Number > previous.Number
}

// readPager widens the view around a run of page links until it shows which
// page is the current one.
func (p *Page) readPager(run []PageLink, first, last tree.Node) pager {
	g := pager{numbered: run, inContent: p.InContent(first)}
	box := p.commonAncestor(first, last)
	if box == first {
		box = p.Parent(box)
	}
	const maxLevels = 3
	for level := 0; level < maxLevels && box > tree.Root && g.current == 0; level, box = level+1, p.Parent(box) {
		window := Span{max(box, first-maxPagerSlack/2), min(p.End(box), last+maxPagerSlack/2)}
		if level > 0 && p.End(box)-box > last-first+maxPagerSlack {
			break
		}
		g.current, g.total = p.unlinkedNumber(window, run)
		g.unlinked = g.current > 0
		if marked := p.markedNumber(window); !g.unlinked || marked > 0 && g.link(marked) == p.self {
			g.current = marked
		}
		g.others = slices.DeleteFunc(slices.Clone(p.linksIn(window)), func(l tree.Link) bool { return pageLabel(l.Anchor) > 0 })
	}
	if g.current > 0 && g.total == 0 && box >= tree.Root && p.End(box)-box <= last-first+maxPagerSlack {
		_, g.total = p.unlinkedNumber(p.subtree(box), run)
	}
	return g
}

// countFromZero renumbers a pager that begins with a page 0, given its first link with another number.
func (p *Page) countFromZero(g *pager, first int) {
	const reach = 8 // nodes, enough for a page 1 without a link between the two
	if g.numbered[0].Number > 2 {
		return
	}
	start := p.links[first].Node
	for n := start - 1; n > max(start-reach, p.Parent(p.Parent(start))); n-- {
		if strings.Trim(p.visibleText(n), "[]() ") != "0" {
			continue
		}
		i := p.linkAround(n)
		if i < 0 && (g.numbered[0].Number != 1 || !strings.Contains(p.visibleText(n), "[")) || i >= 0 && g.current == 0 {
			return
		}
		for j := range g.numbered {
			g.numbered[j].Number++
		}
		if g.current++; i >= 0 {
			g.numbered = slices.Insert(g.numbered, 0, PageLink{p.links[i].URL, 1})
		} else {
			g.current, g.unlinked = 1, true
		}
		return
	}
}

// unlinkedNumber finds, in the plain text of a pager, the number that is
// missing from its links, and the total in "Page 2 of 5".
func (p *Page) unlinkedNumber(window Span, run []PageLink) (current, total int) {
	linked := func(number int) bool {
		_, ok := slices.BinarySearchFunc(run, number, func(l PageLink, n int) int { return l.Number - n })
		return ok
	}
	highest := run[len(run)-1].Number
	passed := 0 // the last linked number before this point
	stated := 0 // the 2 of "Page 2 of 5"
	var tokens []token
	for n := window.Start; n < window.End; n++ {
		text := p.visibleText(n)
		if text == "" || len(text) > 80 {
			continue
		}
		if i := p.linkAround(n); i >= 0 && pageLabel(p.links[i].Anchor) > 0 {
			passed = pageLabel(p.links[i].Anchor)
			continue
		}
		from := len(tokens)
		tokens = tokenize(tokens, text, false)
		for i := from; i < len(tokens); i++ {
			c := tokens[i].value
			if tokens[i].word != "" || c < 1 {
				continue
			}
			if i >= 3 && meaningOf(tokens[i-1].word).is(ofWord) && tokens[i-2].word == "" && meaningOf(tokens[i-3].word).is(pageWord) {
				total, stated = c, tokens[i-2].value
				continue
			}
			// It must stand in order among the links, next to its neighbours.
			inPlace := c == passed+1 || passed == 0 && c < run[0].Number
			if !linked(c) && inPlace && (linked(c+1) || c > highest) && (current == 0 || pageLabel(text) == c) {
				current = c
			}
		}
	}
	return cmp.Or(max(stated, 0), current), total
}

// markedNumber finds the current page of a pager that links to it too.
func (p *Page) markedNumber(window Span) int {
	ownLink := 0
	for _, link := range p.linksIn(window) {
		number := pageLabel(link.Anchor)
		if number == 0 {
			continue
		}
		if p.isMarkedCurrent(link.Node) || p.End(p.Parent(link.Node)) == p.End(link.Node) && p.isMarkedCurrent(p.Parent(link.Node)) {
			return number
		}
		if link.URL == p.self && ownLink == 0 {
			ownLink = number
		}
	}
	return ownLink
}

var currentNames, otherNames = words.PartsOf("part.current"), words.PartsOf("part.not-current")

func (p *Page) isMarkedCurrent(n tree.Node) bool {
	if p.Tag(n) == atom.Option {
		return p.HasAttr(n, "selected")
	}
	class := p.Attr(n, "class")
	return p.Attr(n, "aria-current") == "page" || currentNames.In(class) && !otherNames.In(class)
}

// link returns the URL of a page that the pager links to, or "".
func (g *pager) link(number int) string {
	for _, l := range g.numbered {
		if l.Number == number {
			return l.URL
		}
	}
	return ""
}

// linkDirection says whether a link calls itself "next" or "previous".
func (p *Page) linkDirection(link tree.Link) meaning {
	switch rel := p.Attr(link.Node, "rel"); {
	case strings.Contains(rel, "next"):
		return nextWord
	case strings.Contains(rel, "prev"):
		return previousWord
	}
	return direction(link.Anchor)
}

// isPageOfRow reports whether a numbered link in a row leads to a page of its thread.
func (p *Page) isPageOfRow(link, title tree.Link) bool {
	_, isLater := urls.Diff(title.URL, link.URL)
	if !isLater && link.URL != title.URL && !p.target(link).Later() {
		return false
	}
	// The count of replies may link to the thread too, but it has its cell to itself.
	block := link.Node
	for !p.IsBlock(block) && block > tree.Root {
		block = p.Parent(block)
	}
	return isLater && link.Fragment == "" || block < title.Node || len(p.linksIn(p.subtree(block))) > 1 || p.Tag(block) == atom.Li
}

// pageLabel returns the number in a text such as "3", "[3]" or "Page 3", or 0.
func pageLabel(text string) int {
	const maxLabelBytes = 24
	if len(text) > maxLabelBytes || strings.HasPrefix(text, "#") || !strings.ContainsFunc(text, unicode.IsDigit) {
		return 0
	}
	if value, digits, size := readDigits(text); size == len(text) && digits <= maxDigits {
		return value
	}
	var buffer [4]token
	number := 0
	for _, t := range tokenize(buffer[:0], text, true) {
		switch {
		case t.word == "" && number == 0 && t.value > 0:
			number = t.value
		case t.word == "" || !meaningOf(t.word).is(pageWord):
			return 0
		}
	}
	return number
}
