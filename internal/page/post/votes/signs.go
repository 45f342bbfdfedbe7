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
	badge // accepted, if it is all that a label says

	counted = votes | likes | up | down
)

type stem struct {
	text string
	sign sign
}

// stems are filed by the hash of their first bytes, so that a place in a text costs one look-up.
type stems [2048][]stem

const keyBytes = 3

func (s *stems) slot(text []byte) *[]stem {
	var key uint32
	for _, c := range text[:min(len(text), keyBytes)] {
		key = key<<8 | uint32(c)
	}
	return &s[key*0x9E3779B1>>21]
}

func stemsOf(meanings map[sign]string) *stems {
	all := new(stems)
	for text, sign := range words.Index(meanings) {
		slot := all.slot([]byte(text))
		*slot = append(*slot, stem{text, sign})
	}
	return all
}

// at returns the signs of the stems with which a text begins.
func (s *stems) at(text []byte) (found sign) {
	for _, stem := range *s.slot(text) {
		if len(text) >= len(stem.text) && string(text[:len(stem.text)]) == stem.text {
			found |= stem.sign
		}
	}
	return found
}

var (
	nameStems = sync.OnceValue(func() *stems {
		return stemsOf(map[sign]string{
			votes: "vote-name.votes", likes: "vote-name.likes", up: "vote-name.up", down: "vote-name.down", standing: "vote-name.standing",
			accepted: "vote-name.accepted", unaccepted: "vote-name.unaccepted",
			question: "vote-name.question", answer: "vote-name.answer", hidden: "vote-name.hidden",
		})
	})
	labelStems = sync.OnceValue(func() *stems {
		return stemsOf(map[sign]string{
			votes: "vote.votes", likes: "vote.likes", up: "vote.up", down: "vote.down", standing: "vote.standing",
			accepted: "vote.accepted", unaccepted: "vote.unaccepted", badge: "vote.badge",
		})
	})
)

// ofNames reads class names. A stem is found anywhere in one, as they are often
// written in one piece; spaces in the list stand for a name's ends.
func (r *reader) ofNames(names string) sign {
	if names == "" {
		return 0
	}
	found, known := r.names[names]
	if !known {
		joined, stems := append(r.buffer[:0], ' '), nameStems()
		for _, c := range []byte(names) {
			if c != '-' && c != '_' && c != '/' {
				joined = append(joined, max(c|0x20, ' '))
			}
		}
		r.buffer = append(joined, ' ')
		for i := range r.buffer {
			found |= stems.at(r.buffer[i:])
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
	if !known {
		found = r.searchLabel(label)
		r.labels[label] = found
	}
	return found
}

func (r *reader) searchLabel(label string) sign {
	text := r.buffer[:0]
	for _, c := range label {
		switch {
		case c > ' ' && c < utf8.RuneSelf && (c < 'A' || c > 'Z'):
			text = append(text, byte(c))
		case !unicode.IsSpace(c):
			text = utf8.AppendRune(text, unicode.ToLower(c))
		case len(text) > 0 && text[len(text)-1] != ' ':
			text = append(text, ' ')
		}
	}
	r.buffer = text
	var found sign
	stems, inWord := labelStems(), false
	for i, c := range string(text) {
		if !inWord {
			found |= stems.at(text[i:])
		}
		const lastSpaced = 0x52F // of the Latin, Greek and Cyrillic letters
		inWord = 'a' <= c && c <= 'z' || c >= utf8.RuneSelf && c <= lastSpaced && unicode.IsLetter(c)
	}
	if found&badge != 0 && badges.Has(strings.TrimFunc(string(text), func(c rune) bool { return !unicode.IsLetter(c) })) {
		found |= accepted
	}
	return found
}

var badges = words.SetOf("vote.badge")

// of reads an element's own attributes, or a text.
func (r *reader) of(n tree.Node) (found sign) {
	if r.t.IsText(n) {
		return r.ofLabel(r.t.Data(n))
	}
	for name, value := range r.t.Attrs(n) {
		found |= r.ofAttribute(name, value)
	}
	return found
}

func (r *reader) ofAttribute(name, value string) sign {
	switch name {
	case "class", "component", "data-role", "data-testid":
		return r.ofNames(value)
	case "title", "aria-label", "alt":
		return r.ofLabel(value)
	}
	return 0
}

// isControl reports a node in something to click, no further up than a label stands.
func isControl(t *tree.Tree, n tree.Node) bool {
	return slices.ContainsFunc([]tree.Node{n, t.Parent(n), t.Parent(t.Parent(n))}, func(n tree.Node) bool {
		return n != tree.None && (t.Tag(n) == atom.Button || t.Tag(n) == atom.Option)
	})
}
