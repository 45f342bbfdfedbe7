package mail

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

var replyPrefixes = words.SetOf("mail.reply-prefix")

// A Subject is a subject line taken apart.
type Subject struct {
	// Tags are the words in brackets at its start, and Topic is the rest.
	Tags  []string
	Topic string
	// IsReply says that it had a "Re:".
	IsReply bool
}

// ParseSubject reads a line such as "Re: [list] AW: topic".
func ParseSubject(line string) (s Subject) {
	s.Topic = hints.Collapse(decoded(line))
	for {
		if tag, rest, found := strings.Cut(s.Topic, "]"); found && s.Topic[0] == '[' && hasLetter(rest) {
			s.Tags, s.Topic = append(s.Tags, tag[1:]), strings.TrimSpace(rest)
			continue
		}
		at := strings.IndexAny(s.Topic, ":：")
		if at < 0 || !replyPrefixes.Has(strings.ToLower(strings.TrimRight(s.Topic[:at], " []()^0123456789"))) {
			return s
		}
		s.IsReply, s.Topic = true, strings.TrimLeft(s.Topic[at:], ":： ")
	}
}

// Title returns the subject without "Re:", and without the tags that are a part of the list's names.
func (s Subject) Title(names ...string) string {
	var title strings.Builder
	listNames := strings.ToLower(strings.Join(names, " "))
	for _, tag := range s.Tags {
		name := strings.ToLower(strings.TrimRight(tag, " :0123456789"))
		if !strings.Contains(listNames, name) && !strings.Contains(title.String(), "["+tag+"]") {
			title.WriteString("[" + tag + "] ")
		}
	}
	return title.String() + s.Topic
}

// subjectOf returns a head's Subject, or else the last heading above it that is
// in the page's title, or else that title.
func (r *reader) subjectOf(h *head) string {
	if text := h.values[subject]; text != "" {
		return text
	}
	heading := r.title
	for n := range r.lines[h.start].node {
		if isHeading(r.Tag(n)) && r.isInTitle(r.Text(n)) {
			heading = r.Text(n)
		}
	}
	return heading
}

// isInTitle allows the page's title to cut a long subject short.
func (r *reader) isInTitle(line string) bool {
	const enough = 30
	topic := ParseSubject(line).Topic
	return topic != "" && strings.Contains(r.title, topic[:min(len(topic), enough)])
}

// isHeadline reports a subject that is the page's title, or a heading above the head.
func (r *reader) isHeadline(h *head) bool {
	text := hints.Collapse(h.values[subject])
	return r.isInTitle(text) || slices.ContainsFunc(r.lines[:h.start], func(l line) bool { return l.text == text && isHeading(r.Tag(r.blockOf(&l))) })
}

func isHeading(tag atom.Atom) bool {
	return tag == atom.H1 || tag == atom.H2 || tag == atom.H3 || tag == atom.H4
}

func titleOf(t *tree.Tree) string {
	for n := range tree.Node(t.Len()) {
		if t.Tag(n) == atom.Title {
			return t.Text(n)
		}
	}
	return ""
}
