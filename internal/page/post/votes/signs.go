package votes

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A sign is a set of things that names or words say about votes.
type sign uint16

const (
	votes sign = 1 << iota
	likes
	up
	down
	standing // a figure of the author's, not of the post's
	accepted
	unaccepted // an offer to accept, or a pointer to the accepted post
	question
	answer
	hidden

	counted = votes | likes | up | down
)

type stem struct {
	text string
	sign sign
}

func stemsOf(meanings map[sign]string) (stems []stem) {
	for text, sign := range words.Index(meanings) {
		stems = append(stems, stem{text, sign})
	}
	return stems
}

var (
	nameStems = sync.OnceValue(func() []stem {
		return stemsOf(map[sign]string{
			votes: "vote-name.votes", likes: "vote-name.likes", up: "vote-name.up", down: "vote-name.down", standing: "vote-name.standing",
			accepted: "vote-name.accepted", unaccepted: "vote-name.unaccepted",
			question: "vote-name.question", answer: "vote-name.answer", hidden: "vote-name.hidden",
		})
	})
	labelStems = sync.OnceValue(func() []stem {
		return stemsOf(map[sign]string{
			votes: "vote.votes", likes: "vote.likes", up: "vote.up", down: "vote.down", standing: "vote.standing",
			accepted: "vote.accepted", unaccepted: "vote.unaccepted",
		})
	})
	badges = words.SetOf("vote.badge")
)

// ofNames reads class names. A stem is found anywhere in one, as they are often
// written in one piece; spaces in the list stand for a name's ends.
func (r *reader) ofNames(names string) sign {
	if names == "" {
		return 0
	}
	found, known := r.names[names]
	if !known {
		joined := " " + strings.Map(func(c rune) rune {
			if c == '-' || c == '_' || c == '/' {
				return -1
			}
			return unicode.ToLower(c)
		}, names) + " "
		for _, s := range nameStems() {
			if strings.Contains(joined, s.text) {
				found |= s.sign
			}
		}
		r.names[names] = found
	}
	return found
}

// maxLabel is the longest text, in bytes, that labels a count or a post.
const maxLabel = 80

// ofLabel reads what a reader sees. A stem is found at the start of a word.
func (r *reader) ofLabel(label string) sign {
	if label = strings.TrimSpace(label); label == "" || len(label) > maxLabel {
		return 0
	}
	found, known := r.labels[label]
	if known {
		return found
	}
	text := strings.ToLower(strings.Join(strings.Fields(label), " "))
	for _, s := range labelStems() {
		if before, _, has := strings.Cut(text, s.text); has {
			last, _ := utf8.DecodeLastRuneInString(before)
			if !unicode.In(last, unicode.Latin, unicode.Cyrillic, unicode.Greek) {
				found |= s.sign
			}
		}
	}
	if badges.Has(strings.TrimFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })) {
		found |= accepted
	}
	r.labels[label] = found
	return found
}

// of reads an element's own attributes, or a text.
func (r *reader) of(n tree.Node) (found sign) {
	if r.t.IsText(n) {
		return r.ofLabel(r.t.Data(n))
	}
	for name, value := range r.t.Attrs(n) {
		switch name {
		case "class", "component", "data-role", "data-testid":
			found |= r.ofNames(value)
		case "title", "aria-label", "alt":
			found |= r.ofLabel(value)
		}
	}
	return found
}

// isControl reports a node in something to click, no further up than a label stands.
func isControl(t *tree.Tree, n tree.Node) bool {
	return slices.ContainsFunc([]tree.Node{n, t.Parent(n), t.Parent(t.Parent(n))}, func(n tree.Node) bool {
		return n != tree.None && (t.Tag(n) == atom.Button || t.Tag(n) == atom.Option)
	})
}
