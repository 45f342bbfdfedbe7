package mail

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// This file tells an archived mail from a forum's byline, a memo, and a mail pasted into a page.

// isArchived weighs a block of headers by what stands around it.
func (r *reader) isArchived(h *head, marked notes) bool {
	if marked.bodyFrom > 0 {
		return true
	}
	isIndented, hasSubject := r.lines[h.start].depth > 0, h.values[subject] != ""
	switch {
	case !h.isMail() && !h.hasRecipient():
		return false
	case !isIndented && (linksToOwnRow(r.Page) || h.isMail() && slices.ContainsFunc(h.links[subject], r.isOwn) && mailOffset.MatchString(h.values[date])):
		return true
	case hasSubject && !r.isHeadline(h):
		return false
	case !isIndented && (r.replyLink(tree.Root, tree.Node(r.Len())) != "" || r.hasTurns()):
		return true
	case !hasSubject && (isIndented || !r.standsUnderSubject(h)), !h.isMail() && !h.date.HasZone:
		return false
	case h.values[messageID] != "" && h.values[list] != "":
		return true
	}
	isDated := func(l line) bool {
		return len(l.text) < 4*maxLabel && len(dates.Find(l.text, r.lang)) > 0 && !r.isNavigation(&l)
	}
	return !slices.ContainsFunc(r.lines[:h.start], isDated) &&
		(h.values[messageID] != "" || slices.ContainsFunc(r.Links(), func(l tree.Link) bool { return r.isSibling(l.URL) || r.isOwnIndex(l.URL) }) ||
			!hasSubject && slices.ContainsFunc(r.lines[h.start-1].links, func(l link) bool { return Plain(r.target(l)) == r.self }))
}

// standsUnderSubject reports the only headers of their kind on a page, with an address, right under its title.
func (r *reader) standsUnderSubject(h *head) bool {
	if h.start == 0 || !hasAddress(h.sender) || !h.date.HasTime || !r.isInTitle(r.lines[h.start-1].text) {
		return false
	}
	next := r.nextHeader(h.end)
	return next == nil || r.markupOf(r.blockOf(&r.lines[next.start])) != r.markupOf(r.blockOf(&r.lines[h.start]))
}

// mailOffset is the zone as a Date header has it.
var mailOffset = regexp.MustCompile(`:\d\d [+-]\d{4}\b`)

// isMail reports headers that no forum's byline has.
func (h *head) isMail() bool {
	return h.values[messageID]+h.values[inReplyTo]+h.values[list] != "" || hasAddress(h.sender) ||
		h.values[subject] != "" && mailOffset.MatchString(h.values[date])
}

// hasRecipient also reports a label without a value, which a script may write.
func (h *head) hasRecipient() bool {
	_, has := h.values[recipient]
	return has
}

// hasTurns reports links such as "Next in thread".
func (r *reader) hasTurns() bool {
	return slices.ContainsFunc(r.lines, func(l line) bool { return saysTurn(l.text) && r.isNavigation(&l) })
}

// isOwnIndex reports the URL of an index by thread or of a month, in the page's own list.
func (r *reader) isOwnIndex(url string) bool {
	other, ok := r.place.Beside(url)
	return ok && other.ListURL() == r.place.ListURL() && (other.SaysThread() || other.HasPeriod() && other.LooksLikeIndex())
}

// linksToOwnRow reports a link from "msg012.html" to its place in an index beside it, such as "dates.html#12".
func linksToOwnRow(p *tree.Page) bool {
	name := strings.TrimSuffix(p.URL, path.Ext(p.URL))
	stem := strings.TrimRight(name, "0123456789")
	if name == p.URL || stem == name || strings.Contains(name, "?") {
		return false
	}
	number := strings.TrimLeft(name[len(stem):], "0")
	return slices.ContainsFunc(p.Links(), func(l tree.Link) bool {
		return l.Fragment != "" && strings.TrimLeft(l.Fragment, "0") == number &&
			urls.Directory(l.URL) == urls.Directory(p.URL) && PlaceOf(l.URL).Pattern() != PlaceOf(p.URL).Pattern()
	})
}
