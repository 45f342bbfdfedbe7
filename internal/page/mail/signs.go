package mail

import (
	"html"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// This file knows what an archiver puts around a message: links to others, a
// link to answer it, and comments in the source.

// maxLabel is the longest text, in bytes, that is taken for a label.
const maxLabel = 64

var (
	turnPhrases = words.Of("mail.navigation")
	turns       = words.SetOf("mail.navigation")
)

// mayHoldMail spares nearly all other pages the breaking into lines.
func mayHoldMail(t *tree.Page) bool {
	var seen field
	for n := range tree.Node(t.Len()) {
		if t.Tag(n) == atom.A {
			if href := t.Attr(n, "href"); hasPrefixFold(href, "mailto:") && isReplyLink(href) {
				return true
			}
		}
		if !t.IsText(n) {
			continue
		}
		source := t.OuterHTML(n)
		if t.Tag(t.Parent(n)) == atom.Pre && (strings.HasPrefix(source, "From: ") || strings.Contains(source, "\nFrom: ")) {
			return true
		}
		label, _, _ := strings.Cut(strings.TrimSpace(source[:min(len(source), maxLabel)]), ":")
		if len(label) > maxLabel/2 {
			continue
		}
		name := fieldNamed(label)
		if seen |= name; seen&(from|date) == from|date || turns.HasFolded(label) || name == from && strings.Contains(source, "@") {
			return true
		}
	}
	return linksToOwnRow(t)
}

// isReplyLink reports a mailto link that answers a message.
func isReplyLink(href string) bool { return strings.Contains(strings.ToLower(href), "in-reply-to=") }

// mailtoField returns a header that a mailto link sets.
func mailtoField(href, name string) string {
	_, query, _ := strings.Cut(href, "?")
	for item := range strings.SplitSeq(query, "&") {
		if hasPrefixFold(item, name+"=") {
			if value, err := url.PathUnescape(item[len(name)+1:]); err == nil {
				return value
			}
		}
	}
	return ""
}

// replyLink returns the first link between two nodes that answers a message, or "".
func (r *reader) replyLink(start, end tree.Node) string {
	for n := start; n < end; n++ {
		if tag := r.Tag(n); tag == atom.A || tag == atom.Link {
			if href := r.Attr(n, "href"); hasPrefixFold(href, "mailto:") && isReplyLink(href) {
				return href
			}
		}
	}
	return ""
}

func saysTurn(text string) bool {
	text = strings.ToLower(text[:min(len(text), 2*maxLabel)])
	return slices.ContainsFunc(turnPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// isOwn reports a link that the archiver wrote. In a mail's text it only links URLs and addresses, as they stand.
func (r *reader) isOwn(l link) bool {
	if l.isMailto() {
		return strings.Contains(l.href, "?") && !hasAddress(l.text)
	}
	return !strings.Contains(l.text, "://") && !strings.HasPrefix(l.text, "www.") && r.target(l) != ""
}

// target returns where a link leads on the page's own site, with its fragment, or "".
func (r *reader) target(l link) string {
	if to := r.Resolve(l.href); to != "" && urls.Site(to) == r.site {
		return to
	}
	return ""
}

// isNavigation reports a line that is mostly the archiver's links, or a label and such a link.
func (r *reader) isNavigation(l *line) bool {
	linked, first := 0, ""
	for _, link := range l.links {
		if r.isOwn(link) {
			if linked += len(link.text); first == "" {
				first = link.text
			}
		}
	}
	if linked == 0 {
		return len(l.text) < 2*maxLabel && (l.text[0] == '[' || r.isItem(l)) && saysTurn(l.text)
	}
	lead, _, _ := strings.Cut(l.text, first)
	isLabelled := len(lead) < maxLabel && strings.HasSuffix(strings.TrimRight(lead, " \t[\""), ":")
	return l.text[0] != '>' && (3*linked >= len(l.text) || isLabelled || saysTurn(l.text))
}

func (r *reader) isItem(l *line) bool { return r.Tag(r.blockOf(l)) == atom.Li }

// notes is what the comments in a page's source say.
type notes struct {
	// bodyFrom and bodyTo are places in the source, or 0.
	bodyFrom, bodyTo int
	id               string
	references       []string
}

var (
	bodyStarts, bodyEnds  = words.SetOf("mail.comment-start"), words.SetOf("mail.comment-end")
	idNotes, earlierNotes = words.SetOf("mail.comment-id"), words.SetOf("mail.comment-reference")
)

func notesOf(source string) (n notes) {
	for at := 0; ; {
		start := strings.Index(source[at:], "<!--")
		if start < 0 {
			return n
		}
		comment, _, _ := strings.Cut(source[at+start+len("<!--"):], "-->")
		at += start + len("<!--") + len(comment)
		comment = strings.TrimSpace(comment)
		name, value := comment, ""
		if i := strings.IndexAny(comment, ":="); i > 0 {
			name, value = comment[:i], html.UnescapeString(strings.Trim(comment[i+1:], ` "`))
		}
		switch isID := value != "" && !strings.Contains(value, " "); {
		case n.bodyFrom == 0 && bodyStarts.HasFolded(comment):
			n.bodyFrom = at
		case n.bodyFrom > 0 && bodyEnds.HasFolded(comment):
			n.bodyTo = at
		case isID && n.id == "" && idNotes.HasFolded(name):
			n.id = value
		case isID && earlierNotes.HasFolded(name):
			n.references = append(n.references, value)
		}
	}
}
