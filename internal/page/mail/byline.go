package mail

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// Some archivers label no header, and show a name beside or above the date.

// bylines returns the first such head, and the later ones in the same markup.
func (r *reader) bylines() (heads []*head) {
	isText := func(n tree.Node) bool {
		return r.Tag(n) == atom.Pre || r.Tag(n) == atom.Blockquote || r.Tag(n) == atom.Head
	}
	markup, floor := "", 0
	for _, stamp := range byline.Stamps(r.Tree, r.lang, tree.Root, tree.Node(r.Len()), isText) {
		if best := stamp.Best(); !best.HasYear || !best.HasTime || markup != "" && r.markupOf(stamp.Node) != markup {
			continue
		}
		if h := r.bylineAt(&stamp, floor); h != nil {
			heads, markup, floor = append(heads, h), r.markupOf(stamp.Node), h.end
		}
	}
	return heads
}

// markupOf names an element by its tag and class, and those of its parent.
func (r *reader) markupOf(n tree.Node) string {
	parent := max(r.Parent(n), tree.Root)
	return r.Name(parent) + "." + r.Attr(parent, "class") + " " + r.Name(n) + "." + r.Attr(n, "class")
}

// bylineAt returns the head around a date, which begins no earlier than the line floor, or nil.
func (r *reader) bylineAt(stamp *byline.Stamp, floor int) *head {
	// maxDateLines is how many other forms of the date may stand between it and the name.
	const maxDateLines = 5
	at := sort.Search(len(r.lines), func(i int) bool { return r.lines[i].last >= stamp.Node })
	for at < len(r.lines) && r.lines[at].node < r.End(stamp.Node) && !strings.Contains(r.lines[at].text, stamp.Text) {
		at++
	}
	if at < floor || at == len(r.lines) || !strings.Contains(r.lines[at].text, stamp.Text) || len(r.lines[at].text) > 4*maxLabel {
		return nil
	}
	h := &head{start: at, end: at + 1, date: stamp.Best(), dateText: stamp.Text}
	if hints.In(r.lines[at].text).Has(hints.SaysWrote|hints.SaysEdited|hints.SaysLatest) && !r.standsApart(stamp) {
		return nil
	}
	// Under a line with an address, one word before the date is a weekday that was not known.
	before, _, _ := strings.Cut(r.lines[at].text, stamp.Text)
	isWeekday := at > floor && len(strings.Fields(before)) == 1 && hasAddress(r.lines[at-1].text) && r.Text(stamp.Node) == r.lines[at].text
	if stamp.Text != "" && hasLetter(before) && !r.isDateLine(before) && !isWeekday {
		h.sender = r.withoutMailto(before, r.lines[at].links)
	}
	for h.sender == "" && h.start > max(floor, at-maxDateLines) && !r.lines[h.start].ruled {
		if h.start--; !r.isDateLine(r.lines[h.start].text) {
			h.sender = r.withoutMailto(r.lines[h.start].text, r.lines[h.start].links)
		}
	}
	h.sender = strings.Trim(h.sender, " \t|·•,-–—")
	if name := senderName(h.sender); name == "" || !byline.IsName(name) && !hasAddress(r.lines[h.start].text) && strings.HasSuffix(name, ".") || strings.HasSuffix(h.sender, ":") {
		return nil
	}
	r.closeByline(h)
	return h
}

// standsApart reports a date that has an element to itself, as one in a sentence has not.
func (r *reader) standsApart(stamp *byline.Stamp) bool { return r.Text(stamp.Node) == stamp.Text }

func (r *reader) isDateLine(text string) bool {
	text = strings.Trim(text, " \t,")
	// A month may be cut too short to be known.
	if !hasLetter(text) || unicode.IsDigit(rune(text[0])) && 2*len(digits.FindAllString(text, -1)) > strings.Count(text, " ") && strings.Contains(text, " ") && !hasAddress(text) {
		return true
	}
	found := dates.Find(text, r.lang)
	return len(found) > 0 && 2*(found[len(found)-1].End-found[0].Start) > len(text)
}

// withoutMailto leaves out a linked address, however it is disguised, unless there is nothing else.
func (r *reader) withoutMailto(text string, links []link) string {
	if i := slices.IndexFunc(links, link.isMailto); i >= 0 {
		if before, _, found := strings.Cut(text, links[i].text); found && hasLetter(before) {
			return strings.TrimRight(before, " <([")
		}
	}
	return text
}

// closeByline gives a head the few other lines of a box that holds no text.
func (r *reader) closeByline(h *head) {
	const maxExtraLines = 4
	first, last := r.nodes(h)
	box, end := commonAncestor(r.Tree, first, last), h.end
	for ; end < len(r.lines) && r.lines[end].node < r.End(box); end++ {
		if l := &r.lines[end]; l.fixed || l.gap || end-h.end == maxExtraLines {
			return
		}
	}
	if end < len(r.lines) && r.Tag(box) != atom.Body && r.Tag(box) != atom.P {
		h.end = end
	}
}
