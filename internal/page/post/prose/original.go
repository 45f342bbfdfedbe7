package prose

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// This file finds the message that a mail program appends to a reply, under its
// headers and with no marks. Its subject, which is the thread's, tells it from a
// mail that an author pastes and then goes on to discuss.

var (
	headerLabels    = words.SetOf("mail.from", "mail.date", "mail.subject", "mail.to")
	senderLabels    = words.SetOf("mail.from")
	subjectLabels   = words.SetOf("mail.subject")
	originalBanners = words.Of("mail.original")
)

// minHeaders is a sender, a subject, and a date or a recipient.
const minHeaders = 3

// cutOriginal splits a reply from the message under it. It returns no quote if there is none.
func (r *Reader) cutOriginal(text string) (own string, original *forum.Quote) {
	if strings.Count(text, ":")+strings.Count(text, "：") < minHeaders {
		return text, nil
	}
	at := 0
	for line := range strings.Lines(text) {
		if label, sender := cutHeader(line); at > 0 && senderLabels.HasFolded(label) {
			// Only the first such block is tried, since any other lies within its message.
			subject, body := readHeaders(text[at:])
			if own = withoutBanner(text[:at]); own == "" || body == "" || !r.isThreadSubject(subject) {
				break
			}
			return own, &forum.Quote{Author: sourceIn(withoutMailto(sender), r.Lang), Text: body}
		}
		at += len(line)
	}
	return text, nil
}

// cutHeader splits a line such as "From: ann".
func cutHeader(line string) (label, value string) {
	const maxLabelBytes = 24
	at := strings.IndexAny(line[:min(len(line), maxLabelBytes)], ":：")
	if at < 0 {
		return "", ""
	}
	return strings.TrimSpace(line[:at]), strings.TrimSpace(strings.TrimLeft(line[at:], ":："))
}

// readHeaders returns the subject among the headers that begin a text, and what follows them.
func readHeaders(text string) (subject, body string) {
	headers, body := 0, text
	for line := range strings.Lines(text) {
		label, value := cutHeader(line)
		if headerLabels.HasFolded(label) {
			headers++
		} else if line != "\n" {
			break
		}
		if body = body[len(line):]; subjectLabels.HasFolded(label) {
			subject = value
		}
	}
	if headers < minHeaders {
		return "", ""
	}
	return subject, strings.TrimSpace(body)
}

// withoutBanner drops a last line that is drawn, or says "Original Message" between dashes.
func withoutBanner(text string) string {
	text = strings.TrimSpace(text)
	start := strings.LastIndexByte(text, '\n') + 1
	if rest := strings.Trim(text[start:], "-_= "); rest == "" || slices.Contains(originalBanners, strings.ToLower(rest)) {
		return strings.TrimSpace(text[:start])
	}
	return text
}

func withoutMailto(sender string) string {
	name, _, _ := strings.Cut(sender, "[mailto:")
	return strings.Trim(name, `" `)
}

// isThreadSubject reports whether the page's <title> holds a subject, less its "Re:" and the list's tag.
func (r *Reader) isThreadSubject(subject string) bool {
	const maxPrefixBytes, minSubjectBytes = 4, 4
	for {
		if prefix, rest, found := strings.Cut(subject, ":"); found && len(prefix) <= maxPrefixBytes {
			subject = strings.TrimSpace(rest)
		} else if _, rest, found := strings.Cut(subject, "]"); found && subject[0] == '[' {
			subject = strings.TrimSpace(rest)
		} else {
			break
		}
	}
	for n := tree.Root; n < tree.Node(r.Page.Len()) && r.Page.Tag(n) != atom.Div; n++ {
		if r.Page.Tag(n) == atom.Title {
			return len(subject) >= minSubjectBytes && strings.Contains(strings.ToLower(r.Page.Text(n)), strings.ToLower(subject))
		}
	}
	return false
}

// addOriginal adds an appended message to the quotes and the Markdown, and takes its links away.
func (b *Body) addOriginal(original forum.Quote) {
	var marks []markdown.Mark
	at, author := 0, original.Author
	for line := range strings.Lines(original.Text) {
		marks = append(marks, markdown.Mark{Kind: markdown.QuotedLine, At: at, N: 1, Value: author})
		at, author = at+len(line), ""
	}
	b.Quotes = append(b.Quotes, original)
	b.Markdown += "\n\n" + markdown.Document{Text: original.Text, Marks: marks}.String()
	b.Links = slices.DeleteFunc(b.Links, func(link string) bool {
		link = strings.TrimSuffix(link, "/")
		return strings.Contains(original.Text, link) && !strings.Contains(b.Text, link)
	})
}
