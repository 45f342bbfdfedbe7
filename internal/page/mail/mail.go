// Package mail reads the pages of mailing-list archives, which mostly show one
// message and so have no run of records to align.
//
// A page is broken into lines, as a browser shows it. A head is a block of
// labelled headers, or a name beside a date. The text starts at the first line
// under it that is not the archiver's, and ends with the box that holds that
// line. Its lines are then told apart as a mail program would: by quote marks,
// attributions and rules. Since anyone may paste a mail into a page, a head
// counts only beside the signs of an archive.
//
// Nothing here does I/O, and different pages may be read concurrently.
package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// Kind is the kind of a model of a mail archive.
const Kind = "mail"

// A Layout is what the rest of its site tells about a page.
type Layout struct {
	// Expected says that the page has the URL of a message, and needs no other sign.
	Expected bool
	// Boilerplate is lines that the archiver puts above or below every text.
	Boilerplate []string
	// Tags are what the lists put in brackets before every subject.
	Tags []string
}

// A Page is the messages that a page shows.
type Page struct {
	// Posts has an entry in Envelopes for each.
	Posts     []forum.Post
	Envelopes []Envelope
	// URL is the page's own, without what makes no difference.
	URL string
	// IsView marks the page of a thread, whose messages also have pages of their own.
	IsView bool
	// Place is that of the first message. List is the same, unless that lies outside its list's folder.
	Place, List Place
	Subject     Subject
	// Title is the subject without "Re:" and the list's tag.
	Title, ListName string
	// Rows is the outline of the thread, if the page has one.
	Rows []Row
	// Spans holds the nodes of each post, from the first up to the last.
	Spans []wrapper.Range
	// Edges holds the first and the last line of the first text, or "" for one that shares its element with the next.
	Edges [2]string
}

type reader struct {
	*tree.Page
	Layout
	lines                   []line
	site, self, lang, title string
	place                   Place
	isView                  bool
}

type message struct {
	*head
	// lead is the first line after the text of the message before.
	lead      int
	body      body
	post      forum.Post
	envelope  Envelope
	replyLink string
	parent    *message
	parentURL string
	// namesThread says that the page of its thread has its id.
	namesThread bool
}

// Read returns the messages on a page, or nil if it is no page of a mail archive.
func Read(p *tree.Page, layout Layout) *Page {
	if !layout.Expected && !mayHoldMail(p) {
		return nil
	}
	r := &reader{Page: p, Layout: layout, lines: linesOf(p.Tree), site: urls.Site(p.URL), self: Plain(p.URL), lang: p.Lang(), title: titleOf(p.Tree)}
	r.place = PlaceOf(r.self)
	marked := notesOf(p.OuterHTML(tree.Root))
	heads := r.heads(marked)
	if r.isView = len(heads) > 1; len(heads) == 0 {
		return nil
	} else if r.isView {
		marked = notes{}
	}
	var messages []*message
	for i, lead := 0, 0; i < len(heads); i++ {
		limit := len(r.lines)
		if i+1 < len(heads) {
			limit = heads[i+1].start
		}
		m := r.message(heads[i], limit, marked)
		if m.lead, lead = lead, m.body.end; m.post.Text != "" || len(m.post.Quotes) > 0 {
			messages = append(messages, m)
		}
	}
	if len(messages) == 0 {
		return nil
	}
	return r.page(messages)
}

// heads returns the heads of the page's messages, and none of those that their texts repeat.
func (r *reader) heads(marked notes) []*head {
	header := r.nextHeader(0)
	if header == nil || r.lines[header.start].from > marked.bodyFrom {
		if heads := r.signedBylines(marked); len(heads) > 0 && (header == nil || r.holds(heads[0], header, marked)) {
			return heads
		}
	}
	if header == nil || !r.Expected && !r.isArchived(header, marked) {
		return nil
	}
	heads := []*head{header}
	hasOwnPage := func(h *head) bool {
		r.isView = true
		_, last := r.nodes(h)
		return r.permalinkOf(h, last+1) != ""
	}
	for h := header; h != nil && hasOwnPage(header); {
		if h = r.nextHeader(h.end); h != nil && hasOwnPage(h) {
			heads = append(heads, h)
		}
	}
	return heads
}

// holds reports a block of headers that comes after the start of a byline's text.
func (r *reader) holds(byline, header *head, marked notes) bool {
	sentAt := func(h *head) time.Time {
		if at := h.date.Resolve(r.CapturedAt, dates.Unknown); at != nil {
			return at.Time.Truncate(time.Minute)
		}
		return time.Time{}
	}
	// A byline may only sum up the headers under it.
	if byline.end > header.start || senderName(byline.sender) == senderName(header.sender) && sentAt(byline).Equal(sentAt(header)) && header.values[messageID] != "" {
		return false
	}
	b := r.bodyAfter(byline, len(r.lines), marked)
	return b.start < header.start && (header.start < b.end || r.replyLink(r.lines[b.start].node, r.lines[header.start].node) != "")
}

// signedBylines returns the bylines that are a mail's: each with a link to answer it
// by mail, or one alone with the comments of an archiver or a date as a header has it.
func (r *reader) signedBylines(marked notes) []*head {
	isAnswerable := r.replyLink(tree.Root, tree.Node(r.Len())) != ""
	if !r.Expected && !isAnswerable && marked.bodyFrom == 0 && !r.hasTurns() && !linksToOwnRow(r.Page) {
		return nil
	}
	heads := r.bylines()
	if len(heads) == 0 {
		return nil
	}
	answerable := 0
	for i, h := range heads {
		if r.replyLink(r.lines[h.start].node, r.nodeOf(heads, i+1)) != "" {
			answerable++
		}
	}
	switch first := heads[0]; {
	case answerable > 1:
		return heads
	case marked.bodyFrom > 0 && r.lines[first.start].from > marked.bodyFrom && marked.bodyTo > 0 && !r.Expected:
	case isAnswerable, marked.bodyFrom > 0, r.Expected:
		return heads[:1]
	case len(heads) == 1 && first.date.HasZone && (strings.Contains(first.dateText, ",") && r.hasTurns() || linksToOwnRow(r.Page)):
		return heads
	}
	return nil
}

// nodeOf returns where one of the heads starts, or the end of the page.
func (r *reader) nodeOf(heads []*head, i int) tree.Node {
	if i == len(heads) {
		return tree.Node(r.Len())
	}
	return r.lines[heads[i].start].node
}

// The confidence of a message whose text the archiver marks, and of any other.
const markedConfidence, foundConfidence = 0.99, 0.95

func (r *reader) message(h *head, limit int, marked notes) *message {
	m := &message{head: h, body: r.bodyAfter(h, limit, marked)}
	if m.body.start == m.body.end {
		return m
	}
	start, end := r.lines[h.start].node, tree.Node(r.Len())
	if limit < len(r.lines) {
		end = r.lines[limit].node
	}
	p := &m.post
	p.Author, p.PostedAt, p.PostedAtText = senderName(h.sender), h.date.Resolve(r.CapturedAt, dates.Unknown), h.dateText
	p.HTML, p.Method, p.Confidence = r.OuterHTML(tree.Root)[m.body.from:m.body.to], "structure", foundConfidence
	if marked.bodyTo > 0 {
		p.Confidence = markedConfidence
	}
	p.Truncated = r.Truncated && m.body.end == len(r.lines)
	text := split(r.lines[m.body.start:m.body.end], r.lang)
	text.fill(p, r.Resolve)
	m.envelope.Cites = text.attributed

	if p.Permalink = r.permalinkOf(h, end); !r.isView {
		p.Permalink, start = cmp.Or(p.Permalink, r.self), tree.Root
	}
	if p.Permalink != "" {
		p.NativeID, m.envelope.Names = NativeID(p.Permalink), []string{urls.Key(p.Permalink)}
	}
	r.readReferences(m, marked)
	if m.replyLink = r.replyLink(start, end); !slices.ContainsFunc(m.envelope.Names, isID) {
		m.envelope.addID(mailtoField(m.replyLink, "in-reply-to"))
	}
	return m
}

func (r *reader) page(messages []*message) *Page {
	first := messages[0]
	subject := ParseSubject(r.subjectOf(first.head))
	first.envelope.HasRe = subject.IsReply
	page := &Page{URL: r.self, Subject: subject, Edges: r.edges(first.body), Place: PlaceOf(cmp.Or(first.post.Permalink, r.self))}
	page.IsView = r.isView || urls.Key(first.post.Permalink) != urls.Key(r.self)
	if page.IsView {
		r.nestReplies(messages)
		first.envelope.Relatives = append(first.envelope.Relatives, urls.Key(r.self))
	} else {
		r.readTurns(first)
		page.Rows = Rows(r.Page, r.isSibling, subject.Topic)
	}
	// Where only a name and a date are shown, "Re:" may be gone from the subject too.
	first.post.Opening = (first.labelled || page.IsView || first.namesThread) && !first.envelope.IsReply()
	page.List = r.listOf(first.head, page.Place, subject)
	listAddress, _, _ := strings.Cut(strings.TrimPrefix(first.replyLink, "mailto:"), "?")
	page.Title = subject.Title(append([]string{page.List.ListURL(), listAddress, first.values[list], first.values[recipient]}, r.Tags...)...)
	page.ListName = cmp.Or(listName(first.values[list], ".@> "), listName(page.List.ListName(), "@"))
	for _, m := range messages {
		if m.parent != nil {
			m.post.ReplyToNativeID = m.parent.post.NativeID
		} else if m.parentURL != "" {
			m.post.ReplyToNativeID = NativeID(m.parentURL)
		} else if m.envelope.IsExact() {
			m.post.ReplyToNativeID = m.envelope.Parents[0] // until the message with that name is found
		}
		page.Posts, page.Envelopes = append(page.Posts, m.post), append(page.Envelopes, m.envelope)
		page.Spans = append(page.Spans, wrapper.Range{Start: r.lines[m.start].node, End: r.lines[m.body.end-1].last + 1})
	}
	return page
}

// listOf returns the list of a message whose own URL names none: the one that a
// header links to, or a linked folder beside its route that is named as its subject's tag.
func (r *reader) listOf(h *head, own Place, s Subject) Place {
	for _, l := range h.links[list] {
		if to := Plain(r.target(l)); own.isUnlisted() && to != "" && IndexPlace(to).ListName() == l.text {
			return IndexPlace(to)
		}
	}
	for _, l := range r.Links() {
		if slices.ContainsFunc(s.Tags, func(tag string) bool { return strings.EqualFold(tag, l.Anchor) }) && urls.Site(l.URL) == r.site {
			if list := IndexPlace(Plain(l.URL)); own.isRouteBeside(list) && strings.EqualFold(list.ListName(), l.Anchor) {
				return list
			}
		}
	}
	return own
}

// listName returns the "bees" of a List-Id such as "Bee keeping <bees.example.org>".
func listName(header, ends string) string {
	name := header[strings.IndexByte(header, '<')+1:]
	if end := strings.IndexAny(name, ends); end >= 0 {
		return name[:end]
	}
	return name
}
