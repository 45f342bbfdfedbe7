package mail

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// An Envelope says how a message is tied to others. A name is a Message-ID after a "<", or the key of a URL.
type Envelope struct {
	// Names are its own.
	Names []string
	// Parents are names of the message that it answers, the surest first.
	Parents []string
	// Relatives are names of other messages of its thread.
	Relatives []string
	// HasRe says that its subject is a reply's, and Cites that it quotes someone by name.
	HasRe, Cites bool
}

func isID(name string) bool { return name[0] == '<' }

// IsExact reports a message that has a Message-ID and gives its parent's, so that no index knows better.
func (e *Envelope) IsExact() bool {
	return slices.ContainsFunc(e.Names, isID) && slices.ContainsFunc(e.Parents, isID)
}

// NamesThread reports a message whose references, or its link to the whole thread, leave nothing to its subject.
func (e *Envelope) NamesThread() bool {
	return slices.ContainsFunc(e.Names, isID) && len(e.Relatives) > 0
}

// IsReply reports any sign that the message answers another.
func (e *Envelope) IsReply() bool { return e.HasRe || e.Cites || len(e.Parents) > 0 }

// maxRelatives keeps the ends of a long chain of references: the root and the nearest.
const maxRelatives = 8

// readReferences reads the headers, and the comments that repeat them.
func (r *reader) readReferences(m *message, marked notes) {
	e := &m.envelope
	e.addID(marked.id)
	for _, name := range idNames(m.values[messageID]) {
		e.addID(name)
	}
	earlier := idNames(m.values[references])
	if len(marked.references) > 0 {
		earlier = earlier[:0]
		for _, id := range marked.references {
			earlier = append(earlier, idName(id))
		}
	}
	// An old In-Reply-To goes on with the address of the parent's author.
	if answered := idNames(m.values[inReplyTo]); len(answered) > 0 {
		e.Parents = answered[:1]
	}
	if len(earlier) > 0 {
		e.Parents = append(e.Parents, earlier[len(earlier)-1])
	}
	if len(earlier) > maxRelatives {
		earlier = slices.Delete(earlier, 1, len(earlier)-maxRelatives+1)
	}
	e.Relatives = earlier
	r.answer(m, m.links[inReplyTo])
}

func (e *Envelope) addID(id string) {
	if name := idName(id); name != "" && !slices.Contains(e.Names, name) {
		e.Names = append(e.Names, name)
	}
}

// answer takes the first of some links that leads to another message for the parent.
func (r *reader) answer(m *message, links []link) {
	for _, link := range links {
		if to := Plain(r.target(link)); m.parentURL == "" && r.isSibling(to) {
			m.parentURL = to
			m.envelope.Parents = append(m.envelope.Parents, urls.Key(to))
		}
	}
}

// isSibling reports the URL of another page like this one.
func (r *reader) isSibling(url string) bool {
	other, ok := r.place.Beside(url)
	return url != "" && ok && other.Pattern() == r.place.Pattern() && urls.Key(url) != urls.Key(r.self)
}

var parentLabels = words.SetOf("mail.parent")

func saysParent(label string) bool {
	return parentLabels.Has(strings.ToLower(strings.TrimFunc(label, isNoLetter)))
}

// readTurns looks outside the text of a page's only message for a link to its
// parent, and for one to its place on the page of the whole thread.
func (r *reader) readTurns(m *message) {
	for i := range r.lines {
		if m.body.start <= i && i < m.body.end {
			continue
		}
		l := &r.lines[i]
		if label, _, ok := cutLabel(l.text); ok && saysParent(label) && len(l.links) > 0 {
			r.answer(m, l.links)
		} else if saysParent(l.text) && len(l.links) == 0 && i+1 < len(r.lines) {
			r.answer(m, r.lines[i+1].links)
		}
		if label, value, _ := cutLabel(l.text); i >= m.end && value == "" && fieldNamed(label) == references && r.isItem(l) {
			r.readAncestors(m, r.blockOf(l))
		}
		for j, link := range l.links {
			if saysParent(link.text) {
				r.answer(m, l.links[j:j+1])
			}
			if page, fragment, _ := strings.Cut(r.target(link), "#"); fragment == m.post.NativeID && len(fragment) >= minAnchorBytes {
				m.envelope.Relatives = append(m.envelope.Relatives, urls.Key(Plain(page)))
				m.namesThread = m.namesThread || NativeID(Plain(page)) == fragment
			}
		}
	}
}

// readAncestors takes the last of the messages that are listed as references
// for the parent, unless the ids in the headers tell.
func (r *reader) readAncestors(m *message, item tree.Node) {
	var last []link
	for _, l := range r.Links() {
		if item < l.Node && l.Node < r.End(item) && r.isSibling(Plain(l.URL)) {
			last = []link{{href: l.URL}}
		}
	}
	if !m.envelope.IsExact() {
		r.answer(m, last)
	}
}

// minAnchorBytes is longer than any word that names a part of a page.
const minAnchorBytes = 16

var permalinkLabels = words.Of("mail.permalink")

// permalinkOf returns the URL of a message's own page, as a link beside it gives it, or "".
// The link says so, or has the Message-ID for its text, or ends in the id of the head's element.
func (r *reader) permalinkOf(h *head, end tree.Node) string {
	first, last := r.nodes(h)
	id := ""
	for n := commonAncestor(r.Tree, first, last); n > tree.Root && id == "" && r.End(n) <= end; n = r.Parent(n) {
		id = r.Attr(n, "id")
	}
	all := r.Links()
	start, _ := slices.BinarySearchFunc(all, first, func(l tree.Link, n tree.Node) int { return int(l.Node - n) })
	for _, l := range all[start:] {
		if l.Node >= end {
			break
		}
		isID := len(id) >= minAnchorBytes && strings.HasSuffix(strings.TrimSuffix(l.URL, "/"), "/"+id)
		isNamed := l.Node <= last && (saysAny(l.Anchor, permalinkLabels) || r.isView && l.Anchor != "" && l.Anchor == strings.Trim(h.values[messageID], "<>"))
		if (isID || isNamed) && urls.Site(l.URL) == r.site && l.Fragment == "" {
			return Plain(l.URL)
		}
	}
	return ""
}

var levelClass = regexp.MustCompile(`(?:level|depth|indent)[-_]?(\d+)`)

// nestReplies finds the parents on the page of a whole thread: by a link above
// the head to an earlier message's anchor, or by how far a reply is indented.
func (r *reader) nestReplies(messages []*message) {
	anchors := map[string]*message{}
	levels, isIndented := make([]int, len(messages)), r.offersDateOrder()
	for i, m := range messages {
		for _, l := range r.lines[m.lead:m.start] {
			if l.node < r.blockOf(&r.lines[m.start]) {
				continue // it ends the message before
			}
			for _, link := range l.links {
				if parent := anchors[link.href]; parent != nil && parent != m && m.parent == nil {
					m.parent = parent
				}
				if id := r.Attr(link.node, "id"); id != "" {
					anchors["#"+id] = m
				}
			}
		}
		levels[i] = r.levelOf(m, i)
		isIndented = isIndented || levels[i] > 1
	}
	// deepest is where archivers stop indenting, so that a reply looks like a sibling.
	const deepest = 6
	var above []int
	for i, m := range messages {
		for len(above) > 0 && levels[above[len(above)-1]] >= levels[i] {
			above = above[:len(above)-1]
		}
		if m.parent == nil && isIndented && len(above) > 0 && (levels[i] < deepest || levels[i-1] < levels[i]) {
			m.parent = messages[above[len(above)-1]]
		}
		above = append(above, i)
	}
}

// levelOf returns 0 for the first message, 1 for a reply with no level in a class name, and else more.
func (r *reader) levelOf(m *message, place int) int {
	if place == 0 {
		return 0
	}
	for n := r.lines[m.start].node; n > r.lines[m.start-1].last; n = r.Parent(n) {
		if found := levelClass.FindStringSubmatch(r.Attr(n, "class")); found != nil {
			level, _ := strconv.Atoi(found[1]) // on overflow it is the highest
			return 1 + min(level, len(r.lines))
		}
	}
	return 1
}

// offersDateOrder reports a link to this very page in the order of dates, which shows that it is in that of the tree.
func (r *reader) offersDateOrder() bool {
	return !strings.Contains(r.URL, "=date") && slices.ContainsFunc(r.Links(), func(l tree.Link) bool {
		return strings.HasSuffix(l.URL, "=date") && urls.Key(Plain(l.URL)) == urls.Key(r.self)
	})
}
