package tree

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text returns the visible text of the subtree of n. Each run of white space,
// no-break spaces included, becomes one space, as does the edge of a block and
// a <br>; inline tags add none, and the ends are trimmed. Scripts, styles and
// templates inside n are left out; <noscript> is not.
func (t *Tree) Text(n Node) string {
	var w textWriter
	for i, end := n, t.nodes[n].end; i < end; i++ {
		nd := &t.nodes[i]
		if t.followsBlock(i) || nd.tag.is(block) || nd.tag == tagBr {
			w.gap = true
		}
		if nd.tag == tagText {
			w.write(t.Data(i))
		} else if nd.tag.is(hidden) && i != n {
			i = nd.end - 1
		}
	}
	return w.String()
}

// followsBlock reports whether a block ends just before n.
func (t *Tree) followsBlock(n Node) bool {
	if t.nodes[n].prev == None {
		return false
	}
	for last, parent := n-1, t.nodes[n].parent; last != parent; last = t.nodes[last].parent {
		if t.nodes[last].tag.is(block) {
			return true
		}
	}
	return false
}

// A textWriter joins pieces of text and collapses their white space. It copies
// nothing while the result is one stretch of the source.
type textWriter struct {
	first  string
	joined strings.Builder
	gap    bool // a space is due before the next word
}

func (w *textWriter) write(s string) {
	for s != "" {
		if size := spaceAt(s); size > 0 {
			w.gap, s = true, s[size:]
			continue
		}
		size := tidyPrefix(s)
		w.append(s[:size], len(s))
		s = s[size:]
	}
}

// append adds words; room is a guess at how many bytes are still to come.
func (w *textWriter) append(words string, room int) {
	if w.first == "" {
		w.first, w.gap = words, false
		return
	}
	if w.joined.Len() == 0 {
		w.joined.Grow(len(w.first) + len(" ") + room)
		w.joined.WriteString(w.first)
	}
	if w.gap {
		w.joined.WriteByte(' ')
	}
	w.joined.WriteString(words)
	w.gap = false
}

func (w *textWriter) String() string {
	if w.joined.Len() == 0 {
		return w.first
	}
	return w.joined.String()
}

// tidyPrefix returns the length of the words at the start of s that single
// spaces divide.
func tidyPrefix(s string) int {
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c > ' ' && c < utf8.RuneSelf:
		case c == ' ' && i+1 < len(s) && spaceAt(s[i+1:]) == 0:
		case spaceAt(s[i:]) > 0:
			return i
		}
	}
	return len(s)
}

// spaceAt returns the length of the white space or control character at the
// start of s, or 0.
func spaceAt(s string) int {
	switch c := s[0]; {
	case c <= ' ':
		return 1
	case c == 0xC2 || c >= 0xE1 && c <= 0xE3: // the first bytes of all other spaces
		if r, size := utf8.DecodeRuneInString(s); unicode.IsSpace(r) {
			return size
		}
	}
	return 0
}
