package mail

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A body is the lines of a message's own text, as places among the page's.
type body struct {
	start, end int
	// from and to are its place in the source.
	from, to int
}

// bodyAfter finds the text under a head, before the line limit. It starts at the
// first line that is not the archiver's, and ends with the box that holds that line.
func (r *reader) bodyAfter(h *head, limit int, marked notes) (b body) {
	isMarked := marked.bodyTo > 0
	for b.start = h.end; b.start < limit; b.start++ {
		l := &r.lines[b.start]
		if l.from < marked.bodyFrom {
			continue
		}
		if isMarked && marked.bodyFrom > r.lines[h.start].from || !r.isFurniture(l) && !r.isStrayHeader(l) {
			break
		}
	}
	if b.end = b.start; b.start == limit {
		return b
	}
	box := r.boxOf(b.start)
	end := r.endOfRun(box)
	if r.lines[b.start].ruled {
		end = max(end, r.ruleAfter(box))
	}
	for ; b.end < limit; b.end++ {
		l := &r.lines[b.end]
		if isMarked && l.from >= marked.bodyTo || !isMarked && (l.node >= end || r.endsBody(l, box)) {
			break
		}
	}
	for b.end > b.start && (r.isFurniture(&r.lines[b.end-1]) || isTrailer(r.lines[b.end-1].text)) {
		b.end--
	}
	if b.end > b.start {
		b.from, b.to = r.sourceOf(b, box)
	}
	return b
}

func (r *reader) isFurniture(l *line) bool {
	return r.isNavigation(l) || slices.Contains(r.Boilerplate, l.text)
}

// isStrayHeader reports a header that a gap or a link parts from the others.
func (r *reader) isStrayHeader(l *line) bool {
	label, _, ok := cutLabel(l.text)
	return ok && !l.fixed && fieldNamed(label)&(subject|messageID|inReplyTo|references|list) != 0
}

// endsBody reports the first of the archiver's lines under a text that has no box to itself.
func (r *reader) endsBody(l *line, box tree.Node) bool {
	return !l.fixed && l.depth == 0 && r.isFurniture(l) && !isSwitch(l) && (l.node >= r.End(box) || l.ruled || r.isItem(l) || saysTurn(l.text))
}

// isSwitch reports the link that unfolds a quote.
func isSwitch(l *line) bool {
	return len(l.links) == 1 && l.links[0].text == l.text && (l.links[0].href == "#" || strings.HasPrefix(l.links[0].href, "javascript:"))
}

var trailers = words.Of("mail.trailer")

// isTrailer reports a line in which the archiver says when it got the message.
func isTrailer(text string) bool {
	return len(text) < 2*maxLabel && strings.Contains(text, ":") && slices.ContainsFunc(trailers, func(phrase string) bool { return hasPrefixFold(text, phrase) })
}

// boxOf returns the largest node that holds a line and nothing of the one before,
// or else the block that they share.
func (r *reader) boxOf(at int) tree.Node {
	n, before := r.lines[at].node, r.lines[at-1].last
	if r.lines[at].fixed && r.lines[at-1].fixed {
		if shared := commonAncestor(r.Tree, before, n); r.Tag(shared) == atom.Pre {
			return shared
		}
	}
	for r.Parent(n) > before {
		n = r.Parent(n)
	}
	return n
}

// endOfRun returns the end of the siblings that go on with the text in a box.
func (r *reader) endOfRun(box tree.Node) tree.Node {
	end := r.End(box)
	if !r.isPassage(box) {
		return end
	}
	for n := r.NextSibling(box); n != tree.None && r.isPassage(n); n = r.NextSibling(n) {
		if tag := r.Tag(n); r.Tag(box) == atom.Pre && r.IsBlock(n) && tag != atom.Pre && tag != atom.Blockquote {
			break
		}
		end = r.End(n)
	}
	return end
}

// ruleAfter returns the next <hr> beside a box, or tree.None. All between two rules is the text, in whatever markup.
func (r *reader) ruleAfter(box tree.Node) tree.Node {
	for box != tree.None && r.Tag(box) != atom.Hr {
		box = r.NextSibling(box)
	}
	return box
}

// isPassage reports a node that may be a part of a text, and is no box of the page's layout.
func (r *reader) isPassage(n tree.Node) bool {
	switch r.Tag(n) {
	case atom.P, atom.Pre, atom.Blockquote, atom.Ul, atom.Ol:
		return true
	case atom.Div:
		return !r.HasAttr(n, "class") && !r.HasAttr(n, "id")
	case atom.Hr:
		return false
	}
	return !r.IsBlock(n)
}

// sourceOf returns whole elements where they hold nothing but the body.
func (r *reader) sourceOf(b body, box tree.Node) (from, to int) {
	first, last := &r.lines[b.start], &r.lines[b.end-1]
	from, to = first.from, last.to
	if box <= r.lines[b.start-1].last {
		return from, to
	}
	from, _ = r.Offsets(box)
	for n := last.last; n >= box && (b.end == len(r.lines) || r.End(n) <= r.lines[b.end].node); n = r.Parent(n) {
		_, to = r.Offsets(n)
	}
	return from, max(from, to)
}

// edges returns the first and the last line of a body, where each has an element to itself.
func (r *reader) edges(b body) (edges [2]string) {
	for i, at := range [2]int{b.start, b.end - 1} {
		if l := &r.lines[at]; !l.fixed && (b.end-b.start == 1 || r.markupOf(r.blockOf(l)) != r.markupOf(r.blockOf(&r.lines[at+1-2*i]))) {
			edges[i] = l.text
		}
	}
	return edges
}

// blockOf returns the block in which a line begins.
func (r *reader) blockOf(l *line) tree.Node {
	n := l.node
	for n > tree.Root && !r.IsBlock(n) {
		n = r.Parent(n)
	}
	return n
}
