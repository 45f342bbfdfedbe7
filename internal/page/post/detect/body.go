package detect

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/tree"
)

// weighColumns fills in each column's value and prose, children first.
func (l *Layout) weighColumns() {
	texts := make([]uint64, len(l.rows))
	space := make([]float64, 2*len(l.rows)*len(l.columns))
	for _, c := range slices.Backward(l.columns) {
		c.value, c.prose, space = space[:len(l.rows)], space[len(l.rows):2*len(l.rows)], space[2*len(l.rows):]
		if c == l.author || c.label.tag != "div" && c.label.tag != "p" && l.isUnderRule(c) || c.class.Has(hints.Hidden) || l.isSignature(c) {
			continue
		}
		clear(texts)
		for row, n := range c.filled {
			texts[row] = l.rows[row].Page.ownTextHash(n)
		}
		for row, n := range c.filled {
			s := &l.rows[row]
			value := s.worth(n)
			if own := s.ownWorth(n); own > 0 && (isRepeated(texts, row) || s.isLabelled(n, own) || s.Page.isSubject(n, own)) {
				value -= own
			}
			apart := 0.0
			for _, child := range c.children {
				if cell := child.cells[row]; cell != tree.None {
					if value -= s.worth(cell) - child.value[row]; !l.isRunningText(child) {
						apart += child.value[row]
					} else {
						apart += child.value[row] - child.prose[row]
					}
				}
			}
			c.value[row], c.prose[row] = max(0, value), max(0, value-apart)
		}
	}
}

func isRepeated(texts []uint64, row int) bool {
	return slices.Contains(texts[:row], texts[row]) || slices.Contains(texts[row+1:], texts[row])
}

// ownTextHash hashes the text directly in an element, without its digits, so
// that "Posts: 12" repeats "Posts: 340".
func (p *Page) ownTextHash(n tree.Node) uint64 {
	const offset, prime, enough = 14695981039346656037, 1099511628211, 300
	hash := uint64(offset)
	for child := range p.Children(n) {
		if p.IsText(child) {
			text := p.Data(child)
			for i := range min(len(text), enough) {
				if c := text[i]; c > '9' {
					hash = (hash ^ uint64(c)) * prime
				}
			}
		}
	}
	return hash
}

// ownWorth weighs the text directly in an element.
func (s *Sample) ownWorth(n tree.Node) float64 {
	worth := 0.0
	for child := range s.Tree.Children(n) {
		if s.Tree.IsText(child) {
			worth += s.worth(child)
		}
	}
	return worth
}

// isSubject reports a short text that repeats the page's title.
func (p *Page) isSubject(n tree.Node, weight float64) bool {
	if weight > 2*shortLine || p.End(n)-n > maxNameNodes {
		return false
	}
	text := p.Text(n)
	if prefix, rest, found := strings.Cut(text, ": "); found && len(prefix) <= len("Re[10]") {
		text = rest
	}
	const shortest = 8
	return len(text) >= shortest && strings.Contains(p.titleText, text) && (p.Tag(n) == atom.A || isHeading(p.Name(n)) || !p.IsBlock(n) || p.Class(n).Has(hints.Heading))
}

func isHeading(tag string) bool { return len(tag) == 2 && tag[0] == 'h' && tag != "hr" }

// shortLine is the weight up to which a text may be only a date or a user's detail.
const shortLine = 60

// isLabelled reports a short text that is a date, or a detail such as "Location: Leeds".
func (s *Sample) isLabelled(n tree.Node, weight float64) bool {
	if weight > shortLine {
		return false
	}
	whole := s.Page.Subtree(n)
	for _, stamp := range s.Page.StampsIn(whole) {
		if stamp.Node == n || s.Tree.Parent(stamp.Node) == n {
			return true
		}
	}
	const longestLabel = 24
	first := n + 1
	for first < whole.End-1 && !s.Tree.IsText(first) {
		first++
	}
	label, _, found := strings.Cut(strings.TrimSpace(s.Tree.Data(first)), ":")
	return found && len(label) <= longestLabel && s.Page.TextIn(whole) <= shortLine && !strings.HasSuffix(label, " ") && label != "" && !strings.HasPrefix(label, "http")
}

// isRunningText reports a column of paragraphs, emphasis and the like, which
// authors write, as against a container, which the software does.
func (l *Layout) isRunningText(c *column) bool {
	switch atom.Lookup([]byte(c.label.tag)) {
	case atom.Div:
		return c.hasTwin() && !c.holds(l.date) && !c.holds(l.author) && l.share(c) < 1 && len(c.children) < 3
	case atom.Td, atom.Tr, atom.Tbody, atom.Table, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Aside, atom.Main, atom.Form, atom.Dl, atom.Dd, atom.Dt, atom.Noscript, 0:
		return false
	}
	if c.parent.parent == nil || c.holds(l.date) || c.holds(l.author) {
		return false
	}
	isOwnBox := (c.label.isMarked() || isHeading(c.label.tag) || c.class.Has(hints.Body)) && c.count == c.parent.count && !c.hasTwin() && (c.count > 1 && !c.class.Has(hints.Quote) || c.class.Has(hints.Body))
	return !isOwnBox
}

func (c *column) hasTwin() bool {
	return slices.ContainsFunc(c.parent.children, func(other *column) bool { return other != c && other.label == c.label })
}

// longPost is the weight past which more text is little more evidence of a body.
const longPost = 600

// bodyScore is higher the more a column looks like the posts' own text.
func (l *Layout) bodyScore(c *column) float64 {
	if c.count == 0 || l.isRunningText(c) {
		return 0
	}
	score := 0.0
	for row, n := range c.filled {
		weight := c.prose[row]
		if weight < shortLine && c.class.Has(hints.Body|hints.Content) && l.rows[row].showsMedia(n) {
			weight += bodyMedia * shortLine
		}
		score += math.Sqrt(min(weight, longPost) + bodyPastLongPost*max(0, weight-longPost))
	}
	if l.panel != nil && l.panel.holds(c) {
		score *= bodyInPanel
	}
	score *= l.share(c)
	switch class := c.class | c.parent.class&hints.Body; {
	case class.Has(hints.Body):
		score *= bodyNamed
	case class.Has(hints.Heading | hints.Control | hints.Rank | hints.Author | hints.Aside | hints.Edited):
		score *= bodyNamedOtherwise
	case class.Has(hints.Content | hints.Post):
		score *= bodyNamedVaguely
	}
	if isHeading(c.label.tag) {
		score *= bodyInHeading
	}
	if l.startsWithRule(c) || l.share(c) < 1 && l.isUnderRule(c) {
		score *= bodyUnderRule
	}
	for around := c.parent; around.parent != nil; around = around.parent {
		if l.isSignature(around) || around.class.Has(hints.Quote) && l.share(around) < 1 {
			return 0
		}
	}
	return score
}

// showsMedia reports a picture or a player, which may be all that a post has.
func (s *Sample) showsMedia(n tree.Node) bool {
	const reach = 12
	for in := n + 1; in < min(s.Tree.End(n), n+reach); in++ {
		if tag := s.Tree.Tag(in); tag == atom.Img || tag == atom.Iframe || tag == atom.Video {
			return true
		}
	}
	return false
}

// findPanel returns the smallest column with both a name and a date of joining,
// unless it also has the post's date: the box of the author's details.
func (l *Layout) findPanel() *column {
	for _, c := range slices.Backward(l.columns) {
		row := slices.IndexFunc(c.cells, func(n tree.Node) bool { return n != tree.None })
		p := l.rows[row].Page
		whole := p.Subtree(c.cells[row])
		if len(p.namesIn(whole)) > 0 && slices.ContainsFunc(p.StampsIn(whole), func(s byline.Stamp) bool { return s.Role == byline.Joined }) {
			if c.holds(l.date) || 2*c.count < len(l.rows) {
				return nil
			}
			return c
		}
	}
	return nil
}

// findBody picks the column with the most prose, then widens it to take in
// text that some records have beside it.
func (l *Layout) findBody(given tree.Node) *column {
	ranked := l.ranked(l.bodyScore)
	if at := slices.IndexFunc(ranked, func(c *column) bool { return c.cells[0] == given }); given != tree.None && at >= 0 {
		ranked = ranked[at : at+1]
	}
	if len(ranked) == 0 {
		return nil
	}
	body := ranked[0]
	// A signature may be longer than the posts, but it never comes first.
	for _, c := range ranked[1:min(len(ranked), 3)] {
		if !body.class.Has(hints.Body) && c.count >= body.count && c.precedes(body) && !c.holds(body) && !c.holds(l.author) && !c.holds(l.date) &&
			c.parent == body.parent && c.label.tag == body.label.tag && l.bodyScore(c) > bodyEarlierRival*l.bodyScore(body) {
			body = c
		}
	}
	for at := body; at.parent.parent != nil && !at.parent.holds(l.date) && !at.parent.holds(l.author); at = at.parent {
		if at.class.Has(hints.Body) && at.label.tag != "span" && !at.hasTwin() && at.count >= at.parent.count {
			break
		}
		if l.hasTextBeside(at, body) {
			body = at.parent
		}
	}
	return body
}

// hasTextBeside reports whether the authors' text goes on outside a column, in its parent.
func (l *Layout) hasTextBeside(c, body *column) bool {
	parent := c.parent
	if c.label.tag == "span" || c.label.tag == "font" {
		return true // software closes an inline element before each quote, and opens another after it
	}
	for row := range parent.filled {
		if body.cells[row] == tree.None && parent.value[row] > 0 {
			return true
		}
		// A box that every record has is the software's, and what stands beside it is not the text.
		isOwnBox := c.count == parent.count && (c.count > 2 || c.class.Has(hints.Content)) && c.value[row] > 0
		if !l.isRunningText(c) && parent.prose[row] > shortLine/3 && !isOwnBox {
			return true
		}
	}
	return slices.ContainsFunc(parent.children, func(other *column) bool {
		isTwin := other.label == c.label && (c.label.isMarked() || l.share(other) < 1 || len(l.rows) == 1) && other.total() > 0 && !l.isSignatureOf(other, body)
		return other != c && (isTwin || other.class.Has(hints.Quote) && other.total() > 0)
	})
}

func (c *column) total() float64 {
	total := 0.0
	for _, value := range c.value {
		total += value
	}
	return total
}

// furniture lists the columns within the body that the software fills.
func (l *Layout) furniture(within *column) []*column {
	var found []*column
	for _, c := range within.children {
		holdsByline := c.holds(l.date) || c.holds(l.author)
		isBox := c.label.isMarked() || c.label.tag == "div" || c.label.tag == "table" || isHeading(c.label.tag)
		switch {
		case holdsByline && c.total() > shortLine*float64(c.count):
			found = append(found, l.furniture(c)...)
		case holdsByline, c == l.signature:
			found = append(found, c)
		case isBox && c.count > 1 && c.count == within.count && !c.hasTwin() && !c.class.Has(hints.Quote|hints.Code) && l.isTemplate(c):
			found = append(found, c)
		}
	}
	return found
}

// isTemplate reports a column in which no record has text of its own.
func (l *Layout) isTemplate(c *column) bool {
	const stray = 3 // a count, or a word that differs
	return c.total() <= stray*float64(c.count) && c.total() < c.parent.total()/4
}
