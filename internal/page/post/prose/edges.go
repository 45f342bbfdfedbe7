package prose

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// Some software writes lines of its own above or below the author's words:
// which post this one answers, and links to the posts before and after it.

// A line is the text between two breaks.
type line struct {
	nodes []tree.Node // its texts and links
	links []tree.Node
	// lead and tail are its words before the first link, and outside links after it.
	lead, tail string
}

// skipEdges leaves such lines out.
func (w *walker) skipEdges(end tree.Node) {
	lines := w.lines(end)
	var turns []line
	var directions hints.Label
	take := func(l line) bool {
		if len(l.links) == 0 || !urls.SameDomain(w.Page.Resolve(w.t.Attr(l.links[0], "href")), w.Page.URL) {
			return false
		}
		if w.namesParent(l) {
			w.skip(l.nodes...)
			w.namedParent = true
			if w.ReplyTo == "" {
				w.ReplyTo = urls.PostIDInLink(w.t.Attr(l.links[0], "href"))
			}
			return true
		}
		direction := w.directionOf(l)
		if directions |= direction; direction != 0 {
			turns = append(turns, l)
		}
		return direction != 0
	}
	for len(lines) > 1 && take(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 1 && take(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	for _, l := range turns {
		// An author too may name the previous thread, but hardly the next as well.
		if directions == hints.SaysNext|hints.SaysPrevious || w.isButton(l) {
			w.skip(l.nodes...)
		}
	}
}

// lines returns the body's lines, or nil if it has no links. A quote or a box of code is one line without links.
func (w *walker) lines(end tree.Node) []line {
	t := w.t
	first := w.body
	for first < end && t.Tag(first) != atom.A {
		first++
	}
	if first == end {
		return nil
	}
	lines := make([]line, 1, 8)
	var blockEnds []tree.Node
	var linkEnd tree.Node
	for n := w.body + 1; n < end; n++ {
		breaks := t.Tag(n) == atom.Br || t.IsBlock(n) && t.Tag(n) != atom.Td
		for ; len(blockEnds) > 0 && blockEnds[len(blockEnds)-1] <= n; blockEnds = blockEnds[:len(blockEnds)-1] {
			breaks = true
		}
		if breaks && len(lines[len(lines)-1].nodes) > 0 {
			lines = append(lines, line{})
		}
		switch l, tag := &lines[len(lines)-1], t.Tag(n); {
		case w.isSkipped(n) || hints.IsMute(t, n):
			n = t.End(n) - 1
		case tag == atom.Blockquote || tag == atom.Pre:
			l.nodes, blockEnds, n = append(l.nodes, n), append(blockEnds, t.End(n)), t.End(n)-1
		case tag == atom.A && t.HasAttr(n, "href"):
			l.nodes, l.links, linkEnd = append(l.nodes, n), append(l.links, n), t.End(n)
		case t.IsBlock(n) && tag != atom.Td:
			blockEnds = append(blockEnds, t.End(n))
		case t.IsText(n) && n >= linkEnd && strings.TrimSpace(t.Data(n)) != "":
			if l.nodes = append(l.nodes, n); len(l.lead)+len(l.tail) > maxHeader {
				continue
			}
			if len(l.links) == 0 {
				l.lead += t.Data(n)
			} else {
				l.tail += " " + t.Data(n)
			}
		}
	}
	return slices.DeleteFunc(lines, func(l line) bool { return len(l.nodes) == 0 })
}

// namesParent reports "In reply to", a link, and at most who wrote that post and when.
func (w *walker) namesParent(l line) bool {
	const maxLeadWords, maxTailWords = 7, 12
	lead := l.lead
	if !hasLetter(lead) {
		lead = w.t.Text(l.links[0])
	}
	opening, tail := strings.Fields(lead), strings.Fields(strings.TrimLeftFunc(l.tail, isNoLetterOrDigit))
	if len(opening) > maxLeadWords || len(tail) > maxTailWords || !hints.OpensInReply(lead) {
		return false
	}
	if !hasLetter(l.tail) || hints.In(tail[0]).Has(hints.SaysBy|hints.SaysPosted) {
		return true
	}
	found := dates.Find(l.tail, w.Lang)
	return len(found) > 0 && !hasLetter(l.tail[found[0].End:])
}

// directionOf returns the ways that a line leads, if it has only links to other
// posts, labelled in or before them.
func (w *walker) directionOf(l line) (directions hints.Label) {
	const maxLabelWords = 4
	add := func(label string) {
		label = strings.TrimFunc(label, isNoLetterOrDigit)
		if first, _, _ := strings.Cut(label, " "); strings.Count(label, " ") < maxLabelWords {
			directions |= hints.In(first) & (hints.SaysNext | hints.SaysPrevious)
		}
	}
	for _, label := range [...]string{l.lead, l.tail} {
		if before := directions; hasLetter(label) {
			if add(label); directions == before || !strings.ContainsAny(label, ":：") {
				return 0
			}
		}
	}
	for _, link := range l.links {
		add(w.t.Text(link))
	}
	return directions
}

var postNouns = words.SetOf("navigation.posts")

// isButton reports a line of links that an arrow, a relation or a word for a post marks as the software's.
func (w *walker) isButton(l line) bool {
	text := w.t.Text(l.links[0])
	return !hasLetter(l.lead+l.tail) && (strings.ContainsAny(l.lead+text+l.tail, "«»‹›←→<>[") || w.t.Attr(l.links[0], "rel") == "next" || w.t.Attr(l.links[0], "rel") == "prev" ||
		strings.IndexFunc(text, unicode.IsUpper) == 0 && slices.ContainsFunc(strings.Fields(text), postNouns.HasFolded))
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isNoLetterOrDigit(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
