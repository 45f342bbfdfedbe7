package mail

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A field is a set of headers.
type field uint16

const (
	from field = 1 << iota
	date
	subject
	recipient
	messageID
	inReplyTo
	references
	list
)

var fields = words.Index(map[field]string{
	from: "mail.from", date: "mail.date", subject: "mail.subject", recipient: "mail.to",
	messageID: "mail.message-id", inReplyTo: "mail.in-reply-to", references: "mail.references", list: "mail.list",
})

var fieldNames = words.SetOf("mail.from", "mail.date", "mail.subject", "mail.to", "mail.message-id", "mail.in-reply-to", "mail.references", "mail.list")

func fieldNamed(label string) field {
	label = strings.TrimSpace(label)
	if label == "" || label[0] < utf8.RuneSelf && !fieldNames.HasFolded(label) {
		return 0
	}
	return fields[strings.ToLower(label)]
}

// cutLabel splits a line such as "From: ann", or a row of two cells.
func cutLabel(text string) (label, value string, ok bool) {
	const maxLabelWords = 3
	text = strings.TrimSpace(text)
	at := strings.IndexAny(text[:min(len(text), maxLabel)], ":\t：")
	if at < 1 {
		return "", "", false
	}
	label = strings.TrimSpace(text[:at])
	return label, strings.TrimLeft(text[at:], ": \t："), hasLetter(label) && strings.Count(label, " ") < maxLabelWords && text[0] != '>'
}

// A head is the lines above a message that say who sent it and when.
type head struct {
	// start and end are places among the lines.
	start, end int
	labelled   bool
	values     map[field]string
	links      map[field][]link
	sender     string
	dateText   string
	date       dates.Match
}

// headerAt reads the block of labelled headers that begins at a line. It also
// returns where the block ends if it is none.
func (r *reader) headerAt(start int) (h *head, end int) {
	if label, _, ok := cutLabel(r.lines[start].text); !ok || fieldNamed(label) == 0 {
		return nil, start + 1
	}
	h = &head{start: start, labelled: true, values: map[field]string{}, links: map[field][]link{}}
	// last is the header before, or 0 if it is unknown. isOpen says that its value has yet to come.
	last, isOpen := field(0), false
	for h.end = start; h.end < len(r.lines); h.end++ {
		l := &r.lines[h.end]
		label, value, ok := cutLabel(l.text)
		name := fieldNamed(label)
		_, repeated := h.values[name]
		isComplete := h.values[from] != "" && (h.values[date] != "" || l.fixed)
		switch {
		case h.end > start && (l.ruled || l.gap && l.fixed && isComplete || l.depth != r.lines[start].depth):
		case ok && name != 0 && (!repeated || name == recipient) && (!l.gap || !isComplete || r.sharesBox(h, l)):
			last = h.set(name, value, l.links)
			isOpen = h.values[last] == ""
			continue
		case l.gap || repeated:
		case l.fixed && (l.text[0] == ' ' || l.text[0] == '\t'), isOpen && (last != 0 || !isComplete || r.sharesBox(h, l)):
			if isOpen = false; last != 0 {
				h.values[last], h.links[last] = strings.TrimSpace(h.values[last]+" "+strings.TrimSpace(l.text)), append(h.links[last], l.links...)
			}
			continue
		case ok && (!isComplete || r.sharesBox(h, l)):
			last, isOpen = 0, value == ""
			continue
		}
		break
	}
	if h.values[from] == "" || !r.findDate(h) {
		return nil, max(h.end, start+1)
	}
	return h, h.end
}

// set takes a header, and any others in the further cells of its row. It returns the last.
func (h *head) set(name field, value string, links []link) field {
	h.values[name], h.links[name] = value, links
	own, cells, _ := strings.Cut(value, "\t")
	if label, rest, ok := cutLabel(cells); ok && fieldNamed(label) != 0 && h.values[fieldNamed(label)] == "" {
		h.values[name] = own
		return h.set(fieldNamed(label), rest, links)
	}
	return name
}

// sharesBox reports whether a line stands in the element that holds the headers so far.
func (r *reader) sharesBox(h *head, l *line) bool {
	box := commonAncestor(r.Tree, r.lines[h.start].node, r.lines[h.end-1].last)
	return l.node < r.End(box) && l.fixed == r.lines[h.start].fixed && r.Tag(box) != atom.Body
}

// findDate reads the date from its own header, or from the end of the sender's.
func (r *reader) findDate(h *head) bool {
	text, own := h.values[date]
	if h.sender = h.values[from]; !own {
		text = h.sender
	}
	if len(text) > 4*maxLabel {
		return false
	}
	for _, m := range dates.Find(text, r.lang) {
		if m.HasYear && m.HasDay && (own || m.HasTime) {
			if h.date, h.dateText = m, text[m.Start:m.End]; !own {
				h.sender = strings.TrimRight(text[:m.Start], " @,-")
			}
			return true
		}
	}
	return false
}

// nextHeader returns the first block of headers from a line on, outside quotes, or nil.
func (r *reader) nextHeader(at int) *head {
	for at < len(r.lines) {
		h, end := r.headerAt(at)
		if h != nil {
			return h
		}
		at = end
	}
	return nil
}

// nodes returns the range of nodes that a head covers.
func (r *reader) nodes(h *head) (first, last tree.Node) {
	return r.lines[h.start].node, r.lines[h.end-1].last
}
